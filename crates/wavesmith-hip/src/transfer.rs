//! Copies and fills, in up to three dimensions.
#![allow(unsafe_code)]

use crate::{
    abi::{
        Address, BY_ADDRESSES, CopyParameters, CopySide, Extent, FillParameters, Pitched,
        WITHOUT_COMPUTE_UNITS,
    },
    allocation::Allocation,
    error::{Error, Result, require, valid},
    memory::Memory,
};
use std::{ops::Range, ptr, sync::Arc};
use wavesmith_emu::{AccessKind, TouchedBytes};

/// Rows of bytes, in layers.
#[derive(Clone, Copy)]
struct Region {
    start: Address,
    extent: [u64; 3],
    pitch: u64,
    layer_pitch: u64,
    /// From the first byte to the last.
    span: u64,
}

impl Region {
    fn new(memory: Pitched, Extent([x, y, z]): Extent, Extent(extent): Extent) -> Result<Self> {
        let ([width, height, depth], pitch) = (extent, memory.pitch);
        if extent.contains(&0) {
            return Ok(Self { start: memory.address, extent: [0; 3], pitch, layer_pitch: 0, span: 0 });
        }
        valid(memory.address != 0)?;
        require(memory.width <= pitch, Error::InvalidPitchValue)?;
        valid(x.saturating_add(width) <= pitch || (height, depth, pitch) == (1, 1, 0))?;
        valid(depth == 1 || y.saturating_add(height) <= memory.height)?;
        let lay_out = || {
            let layer_pitch = pitch.checked_mul(memory.height)?;
            let offset = |x: u64, y: u64, z: u64| {
                x.checked_add(y.checked_mul(pitch)?)?.checked_add(z.checked_mul(layer_pitch)?)
            };
            let (start, span) =
                (memory.address.checked_add(offset(x, y, z)?)?, offset(width, height - 1, depth - 1)?);
            start.checked_add(span).map(|_| Self { start, extent, pitch, layer_pitch, span })
        };
        lay_out().ok_or(Error::InvalidValue)
    }

    fn rows(self) -> impl Iterator<Item = Range<Address>> {
        let [width, height, depth] = self.extent;
        let starts =
            (0..depth).flat_map(move |z| (0..height).map(move |y| z * self.layer_pitch + y * self.pitch));
        starts.map(move |offset| self.start + offset..self.start + offset + width)
    }

    /// While the result lives, the bytes exist.
    fn hold(self, memory: &Memory, touch: AccessKind, function: &str) -> Result<Option<Arc<Allocation>>> {
        if self.span == 0 { Ok(None) } else { memory.check_access(self.start, self.span, touch, function) }
    }

    fn note_writes(self, memory: &Memory) {
        self.rows().for_each(|row| memory.device.note_write(row.start, (row.end - row.start) as usize));
    }
}

fn pointer(address: Address) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// The memory that a transfer uses, which decides whether the host waits for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Device,
    /// Pinned or managed memory too, or an array.
    Shared,
    /// Memory that only the host can use, too.
    Pageable,
}

impl Reach {
    fn of(allocation: Option<Arc<Allocation>>) -> Self {
        allocation
            .map_or(Self::Pageable, |it| if it.kind.is_on_device() { Self::Device } else { Self::Shared })
    }
}

#[derive(Clone, Copy)]
pub enum Source {
    Memory(CopyParameters),
    /// The low bytes of `value`, again and again.
    Element {
        value: u32,
        size: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Transfer {
    to: Region,
    from: Option<Region>,
    pub source: Source,
    /// What reports call it.
    pub function: &'static str,
}

pub fn flat(address: Address, pitch: u64, [width, height]: [u64; 2]) -> CopySide {
    CopySide { memory: Pitched { address, pitch, width, height }, ..CopySide::default() }
}

impl Transfer {
    /// As in AMD's runtime, the addresses decide which way a copy goes, whatever its kind says. Arrays are
    /// for [`crate::array_copy`] to replace.
    pub fn copy(parameters: CopyParameters, function: &'static str) -> Result<Self> {
        let CopyParameters { from, to, extent, kind } = parameters;
        require(kind <= BY_ADDRESSES || kind == WITHOUT_COMPUTE_UNITS, Error::InvalidMemcpyDirection)?;
        let [to, from] = [to, from].map(|side| Region::new(side.memory, side.position, extent));
        Ok(Self { to: to?, from: Some(from?), source: Source::Memory(parameters), function })
    }

    pub fn copy_1d(to: Address, from: Address, size: u64, kind: u32, function: &'static str) -> Result<Self> {
        Self::copy_2d([to, size], [from, size], [size, 1], kind, function)
    }

    /// Each side is an address and a pitch.
    pub fn copy_2d(
        to: [u64; 2],
        from: [u64; 2],
        [width, height]: [u64; 2],
        kind: u32,
        function: &'static str,
    ) -> Result<Self> {
        let [to, from] = [to, from].map(|[address, pitch]| flat(address, pitch, [width, height]));
        Self::copy(CopyParameters { from, to, extent: Extent([width, height, 1]), kind }, function)
    }

    pub fn fill_3d(to: Pitched, value: u8, extent: Extent, function: &'static str) -> Result<Self> {
        let to = Region::new(Pitched { width: 0, ..to }, Extent::default(), extent)?;
        Ok(Self { to, from: None, source: Source::Element { value: value.into(), size: 1 }, function })
    }

    pub fn fill(parameters: FillParameters, function: &'static str) -> Result<Self> {
        let FillParameters { to, element_size: size, height, pitch, value, width } = parameters;
        valid(matches!(size, 1 | 2 | 4))?;
        let width = width.checked_mul(size.into()).ok_or(Error::InvalidValue)?;
        // One row may have any pitch.
        let memory = flat(to, if height == 1 { pitch.max(width) } else { pitch }, [width, height]).memory;
        let filled = Self::fill_3d(memory, 0, Extent([width, height, 1]), function)?;
        Ok(Self { to: Region { pitch, ..filled.to }, source: Source::Element { value, size }, ..filled })
    }

    /// `None` for a copy.
    pub fn fill_parameters(&self) -> Option<FillParameters> {
        let Source::Element { value, size } = self.source else { return None };
        let Region { start, extent: [width, height, _], pitch, .. } = self.to;
        Some(FillParameters {
            to: start,
            element_size: size,
            height,
            pitch,
            value,
            width: width / u64::from(size),
        })
    }

    /// Reports bytes that are outside their allocation.
    pub fn check(&self, memory: &Memory) -> Result<Reach> {
        if self.to.span == 0 {
            return Ok(Reach::Device);
        }
        let to = Reach::of(self.to.hold(memory, AccessKind::Write, self.function)?);
        match self.from {
            Some(from) => {
                let from = Reach::of(from.hold(memory, AccessKind::Read, self.function)?);
                let has_array =
                    matches!(self.source, Source::Memory(it) if it.from.array != 0 || it.to.array != 0);
                Ok(to.max(from).max(if has_array { Reach::Shared } else { Reach::Device }))
            }
            None => valid(to != Reach::Pageable).map(|()| to),
        }
    }

    /// Checks again, since the memory may have been freed while this waited in its stream or graph.
    pub fn carry_out(&self, memory: &Memory, mut footprint: Option<&mut TouchedBytes>) -> Result {
        let written = self.to.hold(memory, AccessKind::Write, self.function)?;
        let read =
            self.from.map(|from| from.hold(memory, AccessKind::Read, self.function)).transpose()?.flatten();
        let width = self.to.extent[0] as usize;
        match (self.from, self.source) {
            (Some(from), _) => {
                for (to, from) in self.to.rows().zip(from.rows()) {
                    // SAFETY: each side lies in an allocation that is held, or is the program's own memory.
                    unsafe { ptr::copy(pointer(from.start), pointer(to.start), width) };
                }
            }
            (None, Source::Element { value, size }) => {
                let pattern = value.to_le_bytes()[..size as usize].repeat(width.min(4096) / size as usize);
                for address in
                    self.to.rows().flat_map(|row| row.clone().step_by(4096).map(move |at| at..row.end))
                {
                    let count = pattern.len().min((address.end - address.start) as usize);
                    // SAFETY: the row lies in an allocation that is held.
                    unsafe { ptr::copy_nonoverlapping(pattern.as_ptr(), pointer(address.start), count) };
                }
            }
            (None, Source::Memory(_)) => {}
        }
        if written.is_some() {
            self.to.note_writes(memory);
        }
        for (region, allocation, touch) in
            [(Some(self.to), written, AccessKind::Write), (self.from, read, AccessKind::Read)]
        {
            if let (Some(region), Some(_), Some(footprint)) = (region, allocation, &mut footprint) {
                region.rows().for_each(|row| footprint.add(row, touch, 0));
            }
        }
        Ok(())
    }
}

/// A word that a stream writes, or waits for.
#[derive(Clone, Copy)]
pub struct Word {
    pub address: Address,
    pub size: u64,
}

impl Word {
    pub fn check(self, memory: &Memory, function: &str) -> Result<Arc<Allocation>> {
        valid(self.address.is_multiple_of(self.size))?;
        memory.check_access(self.address, self.size, AccessKind::Write, function)?.ok_or(Error::InvalidValue)
    }

    pub fn read(self, memory: &Memory) -> Result<u64> {
        let _held = self.check(memory, "hipStreamWaitValue")?;
        let at = pointer(self.address);
        // SAFETY: the word is aligned, and lies in an allocation that is held.
        Ok(unsafe {
            if self.size == 4 {
                at.cast::<u32>().read_volatile().into()
            } else {
                at.cast::<u64>().read_volatile()
            }
        })
    }

    pub fn write(self, memory: &Memory, value: u64) -> Result {
        let _held = self.check(memory, "hipStreamWriteValue")?;
        let at = pointer(self.address);
        // SAFETY: as in `read`.
        unsafe {
            if self.size == 4 {
                at.cast::<u32>().write_volatile(value as u32)
            } else {
                at.cast::<u64>().write_volatile(value)
            }
        }
        memory.device.note_write(self.address, self.size as usize);
        Ok(())
    }
}
