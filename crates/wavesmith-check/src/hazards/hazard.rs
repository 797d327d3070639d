//! What the rules report, and the waits that cure it.

use crate::FindingKind;
use wavesmith_isa::{Instruction, Op, Role, Wait};
use wavesmith_target::Processor;

/// Two instructions that hardware does not carry out as written.
#[derive(Clone, Debug)]
pub struct Hazard {
    /// A hazard proper, or another rule of the machine.
    pub kind: FindingKind,
    /// The index of the instruction at which it shows.
    pub later: usize,
    /// The index of the instruction that causes it. It may be the same.
    pub earlier: usize,
    /// What is wrong, in a clause.
    pub message: String,
    /// What mends it.
    pub cure: String,
    /// The same for a compiler.
    pub remedy: Remedy,
}

/// What to put before the instruction at which a hazard shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// So many more wait states.
    WaitStates(u8),
    /// An `s_waitcnt_depctr` in which these bits are zero.
    Drain(u16),
    /// A `v_nop`.
    VectorNop,
    /// Only the cure says.
    Other,
}

impl Hazard {
    /// The instructions that take part, each after its role in a finding.
    pub fn sites(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let earlier = (self.earlier != self.later).then_some(("earlier instruction", self.earlier));
        [("instruction", self.later)].into_iter().chain(earlier)
    }

    /// One that is cured by putting the instruction `remedy` in front of `later`.
    pub(super) fn new(later: usize, earlier: usize, message: String, remedy: &str) -> Self {
        let cure = format!("put `{remedy}` before it");
        Self { kind: FindingKind::Hazard, later, earlier, message, cure, remedy: Remedy::Other }
    }

    /// One that is cured by waiting until all of `counters` are zero.
    pub(super) fn undrained(
        later: usize,
        earlier: usize,
        message: String,
        counters: &[AluCounter],
        processor: Processor,
    ) -> Self {
        let remedy = Remedy::Drain(counters.iter().fold(0, |all, counter| all | counter.bits() as u16));
        Self { remedy, ..Self::new(later, earlier, message, &AluCounter::wait(counters, processor)) }
    }

    /// One that is cured by `count` more wait states.
    pub(super) fn too_close(later: usize, earlier: usize, message: String, count: u8) -> Self {
        let remedy = match count {
            ..=16 => format!("s_nop {}", count - 1),
            _ => format!("s_nop 15` and `s_nop {}", count - 17),
        };
        Self { remedy: Remedy::WaitStates(count), ..Self::new(later, earlier, message, &remedy) }
    }
}

/// A field of `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AluCounter {
    /// The scalar ALU's writes.
    ScalarWrites,
    /// The vector ALU's writes to VCC.
    VccWrites,
    /// The vector ALU's writes to other SGPRs.
    SgprWrites,
    /// The vector ALU's writes to VGPRs.
    VgprWrites,
    /// Memory instructions that have yet to read their operands.
    MemoryReads,
}

impl AluCounter {
    /// Every one.
    pub const ALL: [Self; 5] =
        [Self::ScalarWrites, Self::VccWrites, Self::SgprWrites, Self::VgprWrites, Self::MemoryReads];

    /// Whether `instruction` waits until it is zero.
    pub fn is_drained_by(self, instruction: Instruction) -> bool {
        match instruction.op() {
            Op::Wait(Wait::Alu) => instruction.field(Role::Simm16) & self.bits() == 0,
            op => op == Op::Wait(Wait::Idle),
        }
    }

    /// Its field in the instruction that waits.
    pub fn bits(self) -> u32 {
        match self {
            Self::ScalarWrites => 1,
            Self::VccWrites => 1 << 1,
            Self::MemoryReads => 7 << 2,
            Self::SgprWrites => 7 << 9,
            Self::VgprWrites => 15 << 12,
        }
    }

    /// The instruction that waits until all of `counters` are zero.
    pub fn wait(counters: &[Self], processor: Processor) -> String {
        let mut text =
            if processor.has_split_counters() { "s_wait_alu" } else { "s_waitcnt_depctr" }.to_owned();
        for counter in counters {
            text += match counter {
                Self::ScalarWrites => " depctr_sa_sdst(0)",
                Self::VccWrites => " depctr_va_vcc(0)",
                Self::SgprWrites => " depctr_va_sdst(0)",
                Self::VgprWrites => " depctr_va_vdst(0)",
                Self::MemoryReads => " depctr_vm_vsrc(0)",
            };
        }
        text
    }
}
