//! The four scalar registers that describe a buffer.

use crate::{
    op::Cause,
    pixel_format::PixelFormat,
    state::{Machine, Sgpr, Wave},
};
use wavesmith_target::Generation;

/// A buffer resource, or V#.
#[derive(Clone, Copy)]
pub struct Resource {
    pub base: u64,
    stride: u32,
    /// Zero for a buffer that is not swizzled. From gfx11 on, it also gives the size of an element.
    swizzle: u32,
    records: u32,
    flags: u32,
}

/// Where a resource's records lie, and how many there are, for one kind of access.
pub struct Records {
    count: u32,
    stride: u32,
    /// The bytes in an element, and how many records have their elements side by side.
    swizzle: Option<(u32, u32)>,
    check: RangeCheck,
}

/// What has to be within bounds.
#[derive(Clone, Copy)]
enum RangeCheck {
    Nothing,
    /// Nothing, unless there are no records at all.
    NotEmpty,
    /// The offset, and the records are bytes.
    Offset,
    /// The index times the stride plus the offset, and the records are bytes.
    Position,
    Index,
    /// The index, and the first byte within its record.
    IndexAndStart,
    /// The index, and the last byte within its record.
    IndexAndEnd,
}

const SWIZZLE: u64 = 1 << 63;
const FORMAT_SHIFT: u32 = 12;
const INDEX_STRIDE_SHIFT: u32 = 21;
const ADD_LANE_TO_INDEX: u32 = 1 << 23;
/// Always set on gfx10.
const RESOURCE_LEVEL: u32 = 1 << 24;
const SELECTOR_SHIFTS: [u32; 4] = [0, 3, 6, 9];
const RANGE_CHECK_SHIFT: u32 = 28;

impl Resource {
    #[inline(always)]
    pub fn read(wave: &Wave, first: Sgpr) -> Self {
        let low = wave.scalar_pair(first);
        Self {
            base: low << 16 >> 16,
            stride: (low >> 48) as u32 & 0x3fff,
            swizzle: (low >> if wave.machine.processor.generation() >= Generation::Gfx11 { 62 } else { 63 })
                as u32,
            records: wave.scalar(first.plus(2)),
            flags: wave.scalar(first.plus(3)),
        }
    }

    /// The resource that a runtime gives a kernel for its scratch.
    pub fn for_scratch(machine: &Machine, base: u64) -> [u32; 4] {
        let low = base | SWIZZLE;
        [low as u32, (low >> 32) as u32, u32::MAX, Self::scratch_flags(machine)]
    }

    /// The resource of `count` pixels. `None` if buffers do not have the format.
    pub fn for_pixels(
        generation: Generation,
        base: u64,
        count: u32,
        format: PixelFormat,
        selectors: [u32; 4],
    ) -> Option<[u32; 4]> {
        let code = format.code(generation)?;
        let mut flags = match generation {
            Generation::Gfx8 | Generation::Gfx9 => ((code & 15) << 3 | code >> 4) << FORMAT_SHIFT,
            Generation::Gfx10 => code << FORMAT_SHIFT | RESOURCE_LEVEL,
            _ => code << FORMAT_SHIFT,
        };
        for (selector, shift) in selectors.into_iter().zip(SELECTOR_SHIFTS) {
            flags |= selector << shift;
        }
        Some([base as u32, (base >> 32) as u32 | format.size() << 16, count, flags])
    }

    /// Each lane is a record, and the records' dwords are interleaved across the wave.
    #[inline(always)]
    fn scratch_flags(machine: &Machine) -> u32 {
        ADD_LANE_TO_INDEX | (1 + machine.halves as u32) << INDEX_STRIDE_SHIFT
    }

    #[inline(always)]
    pub fn has_scratch_layout(&self, machine: &Machine) -> bool {
        let layout = self.flags & (ADD_LANE_TO_INDEX | 3 << INDEX_STRIDE_SHIFT);
        self.is_swizzled() && layout == Self::scratch_flags(machine)
    }

    #[inline(always)]
    pub fn is_swizzled(&self) -> bool {
        self.swizzle != 0
    }

    pub fn adds_lane_to_index(&self) -> bool {
        self.flags & ADD_LANE_TO_INDEX != 0
    }

    pub fn size_for_scalars(&self) -> u64 {
        u64::from(self.stride.max(1)) * u64::from(self.records)
    }

    /// `None` for the format that marks a resource as unbound.
    pub fn format(&self, generation: Generation) -> Result<Option<PixelFormat>, Cause> {
        let field = self.flags >> FORMAT_SHIFT;
        let code = match generation {
            // An instruction has the two parts in the other order.
            Generation::Gfx8 | Generation::Gfx9 => (field & 7) << 4 | field >> 3 & 15,
            Generation::Gfx10 => field & 127,
            _ => field & 63,
        };
        PixelFormat::from_code(code, generation)
    }

    /// What each of a formatted access's four components is: 0 or 1 for that number, and from 4 on a channel.
    pub fn selectors(&self) -> [u32; 4] {
        SELECTOR_SHIFTS.map(|shift| self.flags >> shift & 7)
    }

    pub fn records(&self, generation: Generation, is_indexed: bool, is_formatted: bool) -> Records {
        let stride = match generation {
            // The bits of the format then make the stride wider.
            Generation::Gfx8 | Generation::Gfx9 if self.adds_lane_to_index() && !is_formatted => {
                self.stride | (self.flags >> 15 & 15) << 14
            }
            Generation::Gfx12 => self.stride * [1, 4, 8, 32][self.flags as usize >> 18 & 3],
            _ => self.stride,
        };
        let element_size = match generation {
            Generation::Gfx8 => 2 << (self.flags >> 19 & 3),
            Generation::Gfx9 | Generation::Gfx10 => 4,
            _ => 2 << self.swizzle,
        };
        let swizzle =
            self.is_swizzled().then_some((element_size, 8 << (self.flags >> INDEX_STRIDE_SHIFT & 3)));
        let has_swizzled_records = self.is_swizzled() && stride != 0;
        let check = match (generation, self.flags >> RANGE_CHECK_SHIFT & 3) {
            (Generation::Gfx8, _) if has_swizzled_records => RangeCheck::Index,
            (Generation::Gfx8, _) => RangeCheck::Position,
            (Generation::Gfx9, _) if is_indexed && stride != 0 => RangeCheck::Index,
            (Generation::Gfx9, _) if !is_indexed && self.adds_lane_to_index() => RangeCheck::Nothing,
            (Generation::Gfx9, _) => RangeCheck::Offset,
            (Generation::Gfx10, 0) => RangeCheck::IndexAndStart,
            (_, 0) => RangeCheck::IndexAndEnd,
            (_, 1) => RangeCheck::Index,
            (_, 2) => RangeCheck::NotEmpty,
            _ if has_swizzled_records => RangeCheck::IndexAndEnd,
            _ => RangeCheck::Offset,
        };
        Records { count: self.records, stride, swizzle, check }
    }
}

impl Records {
    /// The distance of a record's byte from the start of the buffer.
    #[inline(always)]
    pub fn position(&self, index: u32, offset: u32) -> u64 {
        let (index, offset, stride) = (u64::from(index), u64::from(offset), u64::from(self.stride));
        let Some((element_size, side_by_side)) = self.swizzle else { return index * stride + offset };
        let (element_size, side_by_side) = (u64::from(element_size), u64::from(side_by_side));
        let block = (index / side_by_side * stride + offset / element_size * element_size) * side_by_side;
        block + index % side_by_side * element_size + offset % element_size
    }

    /// Whether the range check lets `size` bytes through.
    #[inline(always)]
    pub fn admits(&self, index: u32, offset: u32, size: u32) -> bool {
        let end = u64::from(offset) + u64::from(size);
        match self.check {
            RangeCheck::Nothing => true,
            RangeCheck::NotEmpty => self.count != 0,
            RangeCheck::Offset => end <= self.count.into(),
            RangeCheck::Position => u64::from(index) * u64::from(self.stride) + end <= self.count.into(),
            RangeCheck::Index => index < self.count,
            RangeCheck::IndexAndStart => index < self.count && offset < self.stride,
            RangeCheck::IndexAndEnd => index < self.count && end <= self.stride.into(),
        }
    }
}
