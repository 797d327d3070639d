//! What an observer is told, and when.

use super::notes::{Actor, Notes};
use crate::{
    code::Code,
    load::{Executable, LoadedKernel},
    memory::Labels,
    memory::Slot,
    op::{Environment, Handler},
    state::Wave,
    variables::VariableMap,
};
use std::ops::Range;
use wavesmith_isa::Instruction;

/// The launch that is watched.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub executable: &'a Executable,
    pub kernel: &'a LoadedKernel,
    pub code: &'a Code,
    pub labels: &'a Labels,
    /// The index of the kernel's first instruction.
    pub entry: usize,
    pub kernargs: &'a [u8],
    pub lds_size: u32,
    pub scratch_size: u32,
    /// For each `local` argument: its number, and where it lies in LDS.
    pub locals: &'a [(usize, Range<u32>)],
    /// What another runtime has supplied, by the slots that the emulator's own buffers would have.
    pub runtime_buffers: &'a [(Slot, Range<u64>)],
}

impl<'a> Subject<'a> {
    /// What the memory at this address is for, unless it is an ordinary allocation.
    #[inline(always)]
    pub fn slot_around(&self, address: u64) -> Option<Slot> {
        let supplied = || self.runtime_buffers.iter().find(|(_, addresses)| addresses.contains(&address));
        Slot::around(address).or_else(|| Some(supplied()?.0))
    }

    pub fn variables(&self) -> VariableMap<'a> {
        VariableMap::new(self.executable, self.kernel, self.locals, self.lds_size)
    }
}

/// A check or a measurement, with what it keeps for the whole launch. Threads share it.
pub trait Watcher: Sync {
    /// When its observers want to hear of this instruction. It is asked once or a few times for each.
    fn attention(&self, instruction: Instruction) -> Attention;

    /// An observer for one work-group in flight.
    fn observer(&self) -> Box<dyn Observer + '_>;

    /// Whether it has to see all work-groups' instructions in one order.
    fn needs_one_thread(&self) -> bool {
        false
    }

    /// Whether it has missed something for lack of memory.
    fn ran_out_of_memory(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Default)]
pub struct Attention {
    pub before: bool,
    pub after: bool,
}

/// Follows one work-group at a time.
pub trait Observer {
    /// Forgets the last work-group.
    fn begin(&mut self, group: &GroupStart);

    fn before(&mut self, _step: &Step, _wave: &Wave, _notes: &mut Notes) {}

    /// The wave's log has the instruction's accesses. It is not called if the instruction faulted.
    fn after(&mut self, _step: &Step, _wave: &Wave, _notes: &mut Notes) {}

    /// Every wave has signalled the barrier or ended. `arrived` has a bit for each that has signalled it.
    fn complete_barrier(&mut self, _arrived: u64, _notes: &mut Notes) {}

    /// The work-group has ended or faulted.
    fn end(&mut self, _notes: &mut Notes) {}
}

pub struct GroupStart<'a> {
    pub index: u64,
    /// With the registers that they start with.
    pub waves: &'a [&'a Wave],
}

/// One instruction, as one wave executes it.
pub struct Step<'a> {
    pub index: usize,
    /// The work-group's index.
    pub group: u64,
    /// The wave's number in it.
    pub wave: usize,
    pub handler: &'a Handler,
    pub environment: &'a Environment<'a, 'a>,
}

impl Step<'_> {
    pub fn actor(&self, lane: usize) -> Actor {
        Actor { group: self.group, wave: self.wave as u32, lane: lane as u32 }
    }
}
