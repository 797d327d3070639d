//! The state of one wave.

use super::{AccessLog, Direction, Machine, Sgpr, VectorFile, Vgpr};
use crate::{
    bits::{POISON, join},
    float::Mode,
    memory::Scratch,
    simd::{Row, lanes_of},
};

/// What a vector operation has computed for one row and not yet written.
#[derive(Clone)]
pub struct Outputs {
    /// The low and the high 32 bits.
    pub value: [Row; 2],
    /// All ones where a comparison held or a carry came out.
    pub flag: Row,
}

/// An access beyond an allocation that was let pass.
#[derive(Clone, Copy)]
pub struct Overrun {
    /// The instruction's index.
    pub instruction: usize,
    pub address: u64,
    pub size: u32,
    pub direction: Direction,
    /// `None` for a scalar instruction.
    pub lane: Option<u32>,
}

/// Something for each of the two kinds of [`Overrun`]. They are kept apart, since a read must not hide a write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadAndWrite<T> {
    /// For a load.
    pub read: T,
    /// For a store or an atomic.
    pub write: T,
}

pub struct Wave {
    pub machine: Machine,
    scalars: [u32; 256],
    pub scc: bool,
    pub vectors: VectorFile,
    /// One for each operation of a dual issue.
    pub outputs: [Outputs; 2],
    pub mode: Mode,
    /// Whether `s_set_gpr_idx_on` is in force.
    pub indexing: bool,
    pub scratch: Scratch,
    /// The index of the next instruction.
    pub next: usize,
    /// The instructions executed so far, which is also what the wave's clocks show.
    pub executed: u64,
    /// A wave that looks at a clock may be waiting for it, so it never counts as being in the same state again.
    pub clock_reads: u64,
    /// The round of the grid's barrier whose end it is waiting for.
    pub grid_round: Option<u32>,
    pub first_overruns: ReadAndWrite<Option<Overrun>>,
    pub log: AccessLog,
}

impl Wave {
    pub fn new(machine: Machine) -> Self {
        Self {
            machine,
            scalars: [0; 256],
            scc: false,
            vectors: VectorFile::new(&machine),
            outputs: [(); 2].map(|()| Outputs { value: [Row::ZERO; 2], flag: Row::ZERO }),
            mode: Mode(0),
            indexing: false,
            scratch: Scratch::new(machine.halves),
            next: 0,
            executed: 0,
            clock_reads: 0,
            grid_round: None,
            first_overruns: ReadAndWrite::default(),
            log: AccessLog::default(),
        }
    }

    /// `None` if the host has too little memory.
    pub fn try_clone(&self) -> Option<Self> {
        let (vectors, outputs) = (self.vectors.clone(), self.outputs.clone());
        Some(Self {
            vectors,
            outputs,
            scratch: self.scratch.try_clone()?,
            log: AccessLog::default(),
            ..*self
        })
    }

    /// The rows that its vector registers and its scratch take up.
    pub fn rows(&self) -> usize {
        self.vectors.rows() + self.scratch.rows_in_use()
    }

    /// Whether the two agree in all that decides what a wave does next, apart from memory and scratch.
    pub fn has_same_registers(&self, other: &Self) -> bool {
        // No `..`, so that a new field has to be thought of here.
        let Self {
            next,
            scc,
            mode,
            indexing,
            clock_reads,
            grid_round,
            scalars,
            vectors,
            machine: _,
            outputs: _,
            scratch: _,
            executed: _,
            first_overruns: _,
            log: _,
        } = self;
        (*next, *scc, mode.0, *indexing, *clock_reads)
            == (other.next, other.scc, other.mode.0, other.indexing, other.clock_reads)
            && *grid_round == other.grid_round
            && *scalars == other.scalars
            && *vectors == other.vectors
    }

    /// Takes all that an instruction on registers can read of `other`, except its vector registers.
    pub fn copy_scalar_state(&mut self, other: &Self) {
        (self.scalars, self.scc) = (other.scalars, other.scc);
        (self.mode, self.indexing) = (other.mode, other.indexing);
    }

    pub fn note_overrun(&mut self, address: u64, size: u32, direction: Direction, lane: Option<u32>) {
        let ReadAndWrite { read, write } = &mut self.first_overruns;
        let first = if direction == Direction::Read { read } else { write };
        first.get_or_insert(Overrun { instruction: self.next - 1, address, size, direction, lane });
    }

    /// Forgets everything that the last wave in this place left behind.
    pub fn poison(&mut self) {
        self.scalars.fill(POISON);
        self.vectors.fill(POISON);
        self.scc = true;
        self.indexing = false;
        (self.grid_round, self.first_overruns) = (None, ReadAndWrite::default());
        self.executed = 0;
    }

    #[inline(always)]
    pub fn scalar(&self, register: Sgpr) -> u32 {
        self.scalars[usize::from(register.0)]
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, register: Sgpr, value: u32) {
        self.scalars[usize::from(register.0)] = value;
    }

    #[inline(always)]
    pub fn scalar_pair(&self, register: Sgpr) -> u64 {
        join(self.scalar(register), self.scalar(register.plus(1)))
    }

    #[inline(always)]
    pub fn set_scalar_pair(&mut self, register: Sgpr, value: u64) {
        self.set_scalar(register, value as u32);
        self.set_scalar(register.plus(1), (value >> 32) as u32);
    }

    /// A lane mask, which is as wide as the wave.
    #[inline(always)]
    pub fn mask(&self, register: Sgpr) -> u64 {
        if self.machine.halves == 1 { self.scalar(register).into() } else { self.scalar_pair(register) }
    }

    #[inline(always)]
    pub fn set_mask(&mut self, register: Sgpr, mask: u64) {
        if self.machine.halves == 1 {
            self.set_scalar(register, mask as u32);
        } else {
            self.set_scalar_pair(register, mask);
        }
    }

    /// The active lanes.
    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.mask(Sgpr::EXEC)
    }

    /// A copy of a register, so that a destination may be its own source.
    pub fn snapshot(&self, register: Vgpr) -> [u32; 64] {
        let mut values = [0; 64];
        for (half, row) in values.as_chunks_mut().0.iter_mut().enumerate().take(self.machine.halves) {
            *row = self.vectors.row(register, half).0;
        }
        values
    }

    /// Gives each active lane the value that `value` has for it, if any.
    pub fn write_active(&mut self, register: Vgpr, value: impl Fn(usize) -> Option<u32>) {
        for lane in lanes_of(self.exec()) {
            if let Some(value) = value(lane) {
                self.vectors.set_lane(register, lane, value);
            }
        }
    }

    /// The lowest active lane, or lane 0 if there is none.
    pub fn first_lane(&self) -> usize {
        self.exec().trailing_zeros() as usize % 64
    }
}
