//! Buffer instructions, which reach memory through a resource in four scalar registers.

use super::{
    Name,
    flat::for_each_row,
    transfer::{Lanes, Transfer},
};
use crate::{
    isa::{Instruction, Translation, World, operands::Scalar},
    memory::Slot,
    simd::{ROW, Row, mask_where},
    stop::{Cause, Step},
    wave::{Machine, Sgpr, Vgpr, Wave},
};
use wavesmith_job::decode::{Role, Variant};

/// A buffer resource, or V#.
#[derive(Clone, Copy)]
pub struct Resource {
    pub base: u64,
    stride: u32,
    swizzled: bool,
    records: u32,
    flags: u32,
}

const SWIZZLE: u64 = 1 << 63;
const INDEX_STRIDE_SHIFT: u32 = 21;
const ADD_LANE_TO_INDEX: u32 = 1 << 23;
const RANGE_CHECK_SHIFT: u32 = 28;

impl Resource {
    #[inline(always)]
    pub fn read(wave: &Wave, first: Sgpr) -> Self {
        let low = wave.scalar_pair(first);
        Self {
            base: low << 16 >> 16,
            stride: (low >> 48) as u32 & 0x3fff,
            swizzled: low & SWIZZLE != 0 || (wave.machine.generation() >= 11 && low >> 62 != 0),
            records: wave.scalar(first.plus(2)),
            flags: wave.scalar(first.plus(3)),
        }
    }

    /// The resource that a runtime gives a kernel for its scratch.
    pub fn for_scratch(machine: &Machine, base: u64) -> [u32; 4] {
        let low = base | SWIZZLE;
        [low as u32, (low >> 32) as u32, u32::MAX, Self::scratch_flags(machine)]
    }

    /// Each lane is a record, and the records' dwords are interleaved across the wave.
    #[inline(always)]
    fn scratch_flags(machine: &Machine) -> u32 {
        ADD_LANE_TO_INDEX | (1 + machine.halves as u32) << INDEX_STRIDE_SHIFT
    }

    pub fn size_for_scalars(&self) -> u64 {
        u64::from(self.stride.max(1)) * u64::from(self.records)
    }

    /// Whether the range check lets `size` bytes through.
    fn admits(&self, generation: u8, indexed: bool, index: u32, offset: u32, size: u32) -> bool {
        let within = |start: u64| start + u64::from(size) <= self.records.into();
        match (generation, self.flags >> RANGE_CHECK_SHIFT & 3) {
            (8, _) => within(u64::from(index) * u64::from(self.stride) + u64::from(offset)),
            (9, _) if indexed && self.stride != 0 => index < self.records,
            (9, _) | (_, 3) => within(offset.into()),
            (_, 0) => index < self.records && offset < self.stride,
            (_, 1) => index < self.records,
            _ => self.records != 0,
        }
    }
}

struct Access {
    transfer: Transfer,
    resource: Sgpr,
    index: Option<Vgpr>,
    lane_offset: Option<Vgpr>,
    offset: u32,
    /// Added after the range check and the swizzle.
    scalar_offset: Scalar,
}

pub fn translate(instruction: &Instruction, name: Name) -> Translation {
    const RETURNS: u32 = 1;
    let Variant::Buffer { indexed, offset, to_lds, status: false } = instruction.opcode.variant else {
        return Err(Cause::Unimplemented);
    };
    let returns = match name.0.first() {
        Some(&"atomic") => instruction.field(Role::CachePolicy) & RETURNS != 0,
        _ => !to_lds,
    };
    let address = |position: bool| instruction.vgpr(Role::Vaddr).map(|first| first.plus(position.into()));
    let access = Access {
        transfer: Transfer::new(instruction, name, returns.then_some(Role::Vdata))?,
        resource: instruction.sgpr(Role::Resource)?,
        index: indexed.then(|| address(false)).transpose()?,
        lane_offset: offset.then(|| address(indexed)).transpose()?,
        offset: instruction.field(Role::Offset),
        scalar_offset: instruction.scalar(Role::Soffset)?,
    };
    for_each_row(
        #[inline(always)]
        move |world, wave, lanes| {
            let resource = Resource::read(wave, access.resource);
            let mut offsets =
                access.lane_offset.map_or(Row::ZERO, |register| *wave.vectors.row(register, lanes.half));
            offsets.update(|offset| offset.wrapping_add(access.offset));
            if resource.base >> 32 == Slot::Scratch.base() >> 32 {
                let frame = access.scratch_frame(wave, &resource)?;
                offsets.update(|offset| offset.wrapping_add(frame));
                access.transfer.in_scratch(wave, lanes, &offsets)?;
            } else {
                access.in_global(world, wave, lanes, &resource, &offsets)?;
            }
            if to_lds { access.transfer.forward_to_lds(world, wave, lanes, access.offset) } else { Ok(()) }
        },
    )
}

impl Access {
    /// Where in each lane's scratch the offsets count from. The scalar parts count bytes of the whole wave.
    #[inline(always)]
    fn scratch_frame(&self, wave: &Wave, resource: &Resource) -> Result<u32, Cause> {
        let layout = resource.flags & (ADD_LANE_TO_INDEX | 3 << INDEX_STRIDE_SHIFT);
        if !resource.swizzled || layout != Resource::scratch_flags(&wave.machine) || self.index.is_some() {
            return Err(Cause::ScratchSetup(
                "the scratch resource does not have the layout that the runtime gave it",
            ));
        }
        let start = resource.base + u64::from(self.scalar_offset.read_dword(wave));
        let distance = start.wrapping_sub(wave.scratch.base());
        let lane_bits = wave.machine.lanes().trailing_zeros();
        if start < wave.scratch.base() || distance.trailing_zeros() < lane_bits + 2 {
            return Err(Cause::ScratchSetup(
                "the scratch resource and offset do not point into the wave's scratch",
            ));
        }
        Ok((distance >> lane_bits) as u32)
    }

    #[inline(never)]
    fn in_global(
        &self,
        world: &World,
        wave: &mut Wave,
        lanes: Lanes,
        resource: &Resource,
        offsets: &Row,
    ) -> Step {
        // Poison has the swizzle bit set, but also an address that deserves the plainer report.
        if resource.swizzled && world.global.window(resource.base, &mut None).is_some() {
            return Err(Cause::Unimplemented.into());
        }
        let own_indices = self.index.map_or(Row::ZERO, |register| *wave.vectors.row(register, lanes.half));
        let adds_lane = u32::from(resource.flags & ADD_LANE_TO_INDEX != 0);
        let indices =
            Row::from_fn(|lane| own_indices[lane].wrapping_add(adds_lane * (ROW * lanes.half + lane) as u32));
        let base = resource.base + u64::from(self.scalar_offset.read_dword(wave));
        // The range check passes or stops each dword on its own.
        let part_size = self.transfer.dword(0).size();
        for part in 0..self.transfer.size() / part_size {
            let transfer = self.transfer.dword(part as usize);
            let offset = |lane: usize| offsets[lane].saturating_add(4 * part);
            let admitted = mask_where(|lane| {
                resource.admits(
                    wave.machine.generation(),
                    self.index.is_some(),
                    indices[lane],
                    offset(lane),
                    part_size,
                )
            });
            let address = |lane: usize| {
                base + u64::from(indices[lane]) * u64::from(resource.stride) + u64::from(offset(lane))
            };
            let address = [0, 32].map(|shift| Row::from_fn(|lane| (address(lane) >> shift) as u32));
            transfer.in_global(world, wave, lanes.within(admitted), &address)?;
            transfer.skip(wave, lanes.within(!admitted));
        }
        Ok(())
    }
}
