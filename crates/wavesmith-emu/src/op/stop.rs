//! Why a wave does not simply go on to its next instruction.

pub use crate::state::Direction;
use crate::{memory::Space, state::Sgpr};

/// The result of executing one instruction.
pub type Step = Result<(), Stop>;

/// No variant holds more than one word, so that a [`Step`] is returned in the host's registers.
pub enum Stop {
    /// It is waiting for someone else: other waves, or the host.
    Sleep,
    /// It has reached the work-group's barrier, waits for the barrier, or both.
    Barrier(BarrierUse),
    End,
    Fault(Box<Cause>),
}

/// Flags, and above them the register of a question.
#[derive(Clone, Copy)]
pub struct BarrierUse(usize);

impl BarrierUse {
    pub const SIGNAL: Self = Self(1);
    pub const WAIT: Self = Self(2);
    const ASK_IF_FIRST: Self = Self(4);
    const ASK_FOR_STATE: Self = Self(8);

    pub fn asking(question: BarrierQuestion) -> Self {
        match question {
            BarrierQuestion::IsFirst => Self::ASK_IF_FIRST,
            BarrierQuestion::State(to) => Self::ASK_FOR_STATE.and(Self(usize::from(to.0) << 8)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, part: Self) -> bool {
        self.0 & part.0 != 0
    }

    /// What the wave learns of the barrier as it was before.
    pub fn question(self) -> Option<BarrierQuestion> {
        if self.has(Self::ASK_FOR_STATE) {
            return Some(BarrierQuestion::State(Sgpr((self.0 >> 8) as u8)));
        }
        self.has(Self::ASK_IF_FIRST).then_some(BarrierQuestion::IsFirst)
    }
}

#[derive(Clone, Copy)]
pub enum BarrierQuestion {
    /// SCC says whether no wave has arrived.
    IsFirst,
    /// This register receives the counts of waves.
    State(Sgpr),
}

/// What went wrong, as far as an instruction knows it.
#[derive(Clone, Debug)]
pub enum Cause {
    Access(BadAccess),
    /// A register beyond the descriptor's grant: its letter, its number and how many are granted.
    Register(char, u32, u16),
    /// Scratch is reached through registers that do not point to it.
    ScratchSetup(&'static str),
    Trap(u8),
    Halt,
    Jump(u64),
    RanOffTheEnd,
    Undecodable,
    /// An operand names something that the GPU does not have, such as "barrier".
    NoSuch(&'static str),
    /// An image instruction was given this, which makes no sense.
    Descriptor(&'static str),
    Unimplemented,
    /// Not implemented on purpose, for this reason.
    LeftOut(&'static str),
    /// Every wave that is left waits at a barrier.
    Deadlock,
    /// The instruction limit ran out while this wave was waiting at a barrier for that other one.
    Starved {
        running_wave: u32,
    },
    Limit,
    /// Every wave in flight waits for memory to change, and no other work-group can begin.
    Stalled,
    /// The kernel has printed more than this many bytes.
    OutputLimit(u64),
    /// The host could not do what the kernel asked, or read what it printed.
    Service(wavesmith_printf::Error),
}

#[derive(Clone, Copy, Debug)]
pub struct BadAccess {
    pub space: Space,
    pub address: u64,
    pub size: u32,
    pub direction: Direction,
    pub problem: Problem,
    /// `None` for a scalar instruction.
    pub lane: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Outside,
    ReadOnly,
    Misaligned,
    /// Before gfx9, `m0` limits LDS addresses.
    BeyondM0,
    /// Hardware drops 64-bit atomics on scratch.
    WideAtomic,
}

impl From<Cause> for Stop {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self::Fault(Box::new(cause))
    }
}

impl From<BadAccess> for Stop {
    #[cold]
    fn from(access: BadAccess) -> Self {
        Cause::Access(access).into()
    }
}
