//! SGPRs that are read stale because the vector ALU read them before they were written.
//!
//! On gfx11 that concerns the lane masks of a wave64. On gfx12 it concerns every SGPR, for ever after one read.

use super::{
    hazard::{AluCounter, Hazard},
    issued::Issued,
};
use crate::RegisterSet;
use wavesmith_isa::{Access, Family, Hint, Memory, Op, Register, RegisterFile, Unit};
use wavesmith_target::{Processor, WaveSize};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Write {
    instruction: usize,
    register: Register,
    counter: AluCounter,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ScalarWrites {
    /// The registers of which the vector ALU may have kept a copy.
    copied: RegisterSet,
    /// Writes to those, which no wait has followed.
    unsettled: Vec<Write>,
    lds_nops_in_a_row: u32,
}

fn is_at_risk(register: &Register) -> bool {
    matches!(register.file, RegisterFile::Scalar | RegisterFile::TrapTemporary | RegisterFile::Vcc)
}

fn reads(now: &Issued) -> impl Iterator<Item = Register> {
    now.uses.iter().filter(|used| used.access == Access::Read).map(|used| used.register).filter(is_at_risk)
}

impl ScalarWrites {
    /// gfx11's rule.
    pub fn step_with_masks(&mut self, processor: Processor, now: &Issued) -> Option<Hazard> {
        let hazard = self.read(processor, now, "as a lane mask");
        self.write(now);
        now.writes().for_each(|register| self.copied.remove(register));
        if now.is_vector_alu() {
            let slots = &now.instruction.opcode.slots;
            let is_mask = |role| slots.iter().any(|slot| slot.role == role && slot.is_lane_mask);
            for used in now.uses.iter().filter(|used| used.access == Access::Read) {
                if is_at_risk(&used.register) && used.role.is_none_or(is_mask) {
                    self.copied.insert(used.register);
                }
            }
        }
        hazard
    }

    /// gfx12's rule.
    pub fn step_with_pairs(
        &mut self,
        processor: Processor,
        wave_size: WaveSize,
        now: &Issued,
    ) -> Option<Hazard> {
        let is_lds_nop = now.unit == Unit::Lds && now.op == Op::Hint(Hint::Nop);
        self.lds_nops_in_a_row = if is_lds_nop { self.lds_nops_in_a_row + 1 } else { 0 };
        if self.lds_nops_in_a_row >= wave_size.lanes() / 8 {
            self.copied = RegisterSet::default();
        }
        let has_resource = matches!(
            now.op,
            Op::Memory(Memory { family: Family::Buffer { .. } | Family::Image(_), .. })
                | Op::Image
                | Op::RayTracing
        );
        if has_resource || now.unit == Unit::ScalarMemory {
            self.unsettled.clear();
        }
        if now.unit == Unit::Scalar {
            // Before it reads one, the scalar ALU waits by itself for the vector ALU's writes.
            for register in reads(now) {
                let counter = vector_counter(register);
                self.unsettled.retain(|write| write.counter != counter);
            }
        }
        let hazard = self.read(processor, now, "earlier");
        if now.is_vector_alu() {
            for register in reads(now) {
                self.copied.insert(Register::new(register.file, register.index & !1, 2));
            }
        }
        // The two halves of VCC count as one.
        if now.writes().any(|register| register.file == RegisterFile::Vcc) {
            self.unsettled.retain(|write| write.register.file != RegisterFile::Vcc);
        }
        if !now.jumps_far() {
            self.write(now);
        }
        hazard
    }

    /// After code that is not known, any SGPR may have been read.
    pub fn assume_all_copied(&mut self) {
        self.copied.insert(Register::new(RegisterFile::Scalar, 0, 128));
        self.copied.insert(Register::new(RegisterFile::Vcc, 0, 2));
    }

    /// Adds what another path has left, and says whether any of it is new.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let before = (self.copied, self.unsettled.len());
        self.copied.add(&other.copied);
        for write in &other.unsettled {
            if !self
                .unsettled
                .iter()
                .any(|own| (own.register, own.counter) == (write.register, write.counter))
            {
                self.unsettled.push(*write);
            }
        }
        before != (self.copied, self.unsettled.len())
    }

    fn read(&mut self, processor: Processor, now: &Issued, how_copied: &str) -> Option<Hazard> {
        self.unsettled.retain(|write| !now.drains(write.counter));
        let is_read_stale = |write: &&Write| {
            (now.is_vector_alu() || (now.unit == Unit::Scalar && write.counter == AluCounter::ScalarWrites))
                && reads(now).any(|register| register.overlaps(write.register))
        };
        let stale: Vec<_> = self.unsettled.iter().filter(is_read_stale).copied().collect();
        let Write { instruction, register, .. } = *stale.last()?;
        let mut counters: Vec<_> = stale.iter().map(|write| write.counter).collect();
        counters.sort();
        counters.dedup();
        self.unsettled.retain(|write| !counters.contains(&write.counter));
        let message = format!(
            "{register} may be read with its old value, since the vector ALU read it {how_copied} and no wait follows the write"
        );
        Some(Hazard::undrained(now.index, instruction, message, &counters, processor))
    }

    fn write(&mut self, now: &Issued) {
        for register in
            now.writes().filter(|register| is_at_risk(register) && self.copied.has_part_of(*register))
        {
            let counter = match now.unit {
                Unit::Scalar => AluCounter::ScalarWrites,
                _ if now.is_vector_alu() => vector_counter(register),
                _ => continue,
            };
            self.unsettled.retain(|write| (write.register, write.counter) != (register, counter));
            self.unsettled.push(Write { instruction: now.index, register, counter });
        }
    }
}

fn vector_counter(register: Register) -> AluCounter {
    if register.file == RegisterFile::Vcc { AluCounter::VccWrites } else { AluCounter::SgprWrites }
}
