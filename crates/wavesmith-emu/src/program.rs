//! A code object's instructions, and the loop that executes them.

use crate::{
    isa::{self, Op, World},
    memory::Slot,
    stop::Stop,
    wave::{Machine, Wave},
};
use std::sync::OnceLock;
use wavesmith_job::decode::{Decoded, Instruction, Opcode};

/// The decoded instructions, in the order of their addresses.
pub struct Code {
    decoded: Decoded,
    addresses: Vec<u64>,
}

impl Code {
    pub fn new(mut decoded: Decoded) -> Self {
        decoded.instructions.sort_by_key(|instruction| instruction.address);
        let addresses =
            decoded.instructions.iter().map(|instruction| Self::loaded(instruction.address)).collect();
        Self { decoded, addresses }
    }

    /// Where the kernel sees what the file has at `address`.
    pub fn loaded(address: u64) -> u64 {
        Slot::CodeObject.base().wrapping_add(address)
    }

    pub fn index_at(&self, loaded_address: u64) -> Option<usize> {
        self.addresses.binary_search(&loaded_address).ok()
    }

    pub fn instruction(&self, index: usize) -> Option<&Instruction> {
        self.decoded.instructions.get(index)
    }

    pub fn opcode(&self, index: usize) -> Option<&Opcode> {
        self.decoded.opcode(self.instruction(index)?)
    }
}

/// The code as one kernel runs it. Translation depends on the kernel's wave size and register grant.
pub struct Program {
    machine: Machine,
    /// One more than there are instructions, for a wave that runs off the end.
    ops: Vec<OnceLock<Op>>,
}

impl Program {
    pub fn new(code: &Code, machine: Machine) -> Self {
        Self { machine, ops: (0..=code.addresses.len()).map(|_| OnceLock::new()).collect() }
    }

    /// Executes until the wave has done `until` instructions in all, or stops at the one whose index is returned.
    pub fn run(&self, world: &World, wave: &mut Wave, until: u64) -> Option<(usize, Stop)> {
        while wave.executed < until {
            let index = wave.next;
            let op = self.ops[index].get_or_init(|| isa::translate(world.code, index, &self.machine));
            wave.next = index + 1;
            wave.executed += 1;
            if let Err(stop) = op(world, wave) {
                return Some((index, stop));
            }
        }
        None
    }
}
