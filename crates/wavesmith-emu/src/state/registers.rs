//! Where a wave keeps each register.

use super::Machine;
use crate::simd::{ROW, Row, with_vectors};
use wavesmith_isa::RegisterFile;

/// A place in a wave's scalar file. The numbered SGPRs come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sgpr(pub u8);

impl Sgpr {
    pub const VCC: Self = Self(106);
    pub const TRAP_TEMPORARIES: Self = Self(108);
    pub const M0: Self = Self(124);
    pub const EXEC: Self = Self(126);
    pub const FLAT_SCRATCH: Self = Self(128);
    pub const XNACK_MASK: Self = Self(130);
    /// Takes what is written to `null`.
    pub const DISCARD: Self = Self(132);
    /// The wave's number in its work-group.
    pub const WAVE_NUMBER: Self = Self(160);
    /// The hardware registers that hold what is written to them, and have no effect here.
    pub const INERT: [Self; 4] = [Self(161), Self(162), Self(163), Self(164)];

    /// The first register of `file`, if that lies in the scalar file.
    pub fn file(file: RegisterFile) -> Option<Self> {
        Some(match file {
            RegisterFile::Scalar => Self(0),
            RegisterFile::TrapTemporary => Self::TRAP_TEMPORARIES,
            RegisterFile::Vcc => Self::VCC,
            RegisterFile::Exec => Self::EXEC,
            RegisterFile::M0 => Self::M0,
            RegisterFile::Null => Self::DISCARD,
            RegisterFile::FlatScratch => Self::FLAT_SCRATCH,
            RegisterFile::XnackMask => Self::XNACK_MASK,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count as u8))
    }
}

/// A place in a wave's vector file: the emulator's own registers, then the VGPRs, then the AGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vgpr(pub u16);

impl Vgpr {
    /// Two registers for each of four sources, for values that have to be prepared.
    pub const SOURCES: Self = Self(0);
    /// Four registers that carry values from one step of an instruction to the next.
    pub const STAGING: Self = Self(8);
    pub const V0: Self = Self(12);

    /// The first register of `file` and how many are granted, if that lies in the vector file.
    pub fn file(file: RegisterFile, machine: &Machine) -> Option<(Self, u16)> {
        match file {
            RegisterFile::Vector => Some((Self::V0, machine.vgprs)),
            RegisterFile::Accumulator => Some((Self::V0.plus(machine.vgprs.into()), machine.agprs)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u16)
    }
}

/// A row's place in a [`VectorFile`], worked out ahead.
#[derive(Clone, Copy)]
pub struct RowIndex(u32);

impl RowIndex {
    pub fn new(machine: &Machine, register: Vgpr, half: usize) -> Self {
        Self((half * rows_per_half(machine) + usize::from(register.0)) as u32)
    }

    /// The same lanes of the next register.
    #[inline(always)]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

fn rows_per_half(machine: &Machine) -> usize {
    // One more, so that the last register too can be seen as the start of a pair.
    usize::from(Vgpr::V0.0 + machine.vgprs + machine.agprs) + 1
}

/// The vector registers of a wave.
#[derive(Clone, PartialEq, Eq)]
pub struct VectorFile {
    rows: Vec<Row>,
    rows_per_half: usize,
}

impl VectorFile {
    pub fn new(machine: &Machine) -> Self {
        let rows_per_half = rows_per_half(machine);
        Self { rows: vec![Row::ZERO; rows_per_half * machine.halves], rows_per_half }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn fill(&mut self, value: u32) {
        with_vectors(
            &value,
            &mut self.rows,
            #[inline(always)]
            |value, rows| rows.fill(Row::splat(*value)),
        );
    }

    #[inline(always)]
    fn index(&self, register: Vgpr, half: usize) -> usize {
        half * self.rows_per_half + usize::from(register.0)
    }

    #[inline(always)]
    pub fn row(&self, register: Vgpr, half: usize) -> &Row {
        &self.rows[self.index(register, half)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, register: Vgpr, half: usize) -> &mut Row {
        let index = self.index(register, half);
        &mut self.rows[index]
    }

    /// A register and the next.
    #[inline(always)]
    pub fn pair(&self, register: Vgpr, half: usize) -> &[Row; 2] {
        let index = self.index(register, half);
        &self.rows[index..index + 2].as_chunks().0[0]
    }

    #[inline(always)]
    pub fn pair_mut(&mut self, register: Vgpr, half: usize) -> &mut [Row; 2] {
        self.run_mut(register, half)
    }

    /// A register and those after it.
    #[inline(always)]
    pub fn run_mut<const COUNT: usize>(&mut self, first: Vgpr, half: usize) -> &mut [Row; COUNT] {
        let index = self.index(first, half);
        &mut self.rows[index..index + COUNT].as_chunks_mut().0[0]
    }

    #[inline(always)]
    pub fn at(&self, index: RowIndex) -> &Row {
        &self.rows[index.0 as usize]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, index: RowIndex) -> &mut Row {
        &mut self.rows[index.0 as usize]
    }

    #[inline(always)]
    pub fn lane(&self, register: Vgpr, lane: usize) -> u32 {
        self.row(register, lane / ROW)[lane % ROW]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, register: Vgpr, lane: usize, value: u32) {
        self.row_mut(register, lane / ROW)[lane % ROW] = value;
    }
}
