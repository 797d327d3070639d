//! The memory that a wave's latest instruction touched, for observers.

use super::Vgpr;
use crate::{
    bits::join,
    memory::Space,
    simd::{ROW, Row, lanes_of},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
    Atomic,
}

/// One access by some lanes of a row. An instruction may make several.
#[derive(Clone)]
pub struct RowAccess {
    pub space: Space,
    pub direction: Direction,
    /// The bytes at each address.
    pub size: u32,
    /// Which row of the wave.
    pub half: usize,
    /// The lanes of that row. An access that is made once for the wave has only the first.
    pub lanes: u32,
    /// The low and the high 32 bits.
    pub address: [Row; 2],
    pub data: AccessData,
}

/// The registers that an access's bytes go to or come from.
#[derive(Clone, Copy)]
pub enum AccessData {
    /// From this bit of this register on. For an atomic, its first operand.
    Vector { first: Vgpr, shift: u8 },
    /// Those that the instruction names, once for the wave.
    Scalar,
}

impl RowAccess {
    /// An access that is made once for the wave.
    pub fn scalar(space: Space, direction: Direction, address: u64, size: u32) -> Self {
        let address = [Row::splat(address as u32), Row::splat((address >> 32) as u32)];
        Self { space, direction, size, half: 0, lanes: 1, address, data: AccessData::Scalar }
    }

    /// Each lane that takes part, counted in the wave, with its address.
    #[inline(always)]
    pub fn by_lane(&self) -> impl Iterator<Item = (usize, u64)> {
        lanes_of(self.lanes)
            .map(|lane| (ROW * self.half + lane, join(self.address[0][lane], self.address[1][lane])))
    }
}

#[derive(Default)]
pub struct AccessLog {
    is_on: bool,
    accesses: Vec<RowAccess>,
    /// The bits of each data register that the latest formatted store made its pixels of.
    pub converted_bits: [u32; 4],
}

impl AccessLog {
    pub fn turn_on(&mut self) {
        self.is_on = true;
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    #[inline(never)]
    pub fn push(&mut self, access: RowAccess) {
        self.accesses.push(access);
    }

    pub fn clear(&mut self) {
        self.accesses.clear();
    }

    pub fn accesses(&self) -> &[RowAccess] {
        &self.accesses
    }
}
