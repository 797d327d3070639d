//! The kinds of operation.

use super::{
    Action, Alu, Barrier, Cache, Control, Function, Hint, LaneOp, Matrix, Memory, Relative, SourceOrder,
    State, Wait,
};
use crate::{Access, Role};
use serde::{Deserialize, Serialize};

/// What an instruction does, whatever its encoding and its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// Arithmetic once for the whole wave. Its result is a scalar register, SCC, or both.
    Scalar(Alu),
    /// Arithmetic in each active lane.
    Vector(Alu),
    /// The same arithmetic on both halves of the operands.
    Packed(Alu),
    /// Two vector operations that are issued together. Both read their sources before either writes.
    Dual(Alu, Alu),
    /// A movement of values between lanes.
    Lanes(LaneOp),
    /// A product of matrices that are spread over the lanes.
    Matrix(Matrix),
    /// A load, a store or an atomic.
    Memory(Memory),
    /// A write-back or an invalidation.
    Cache(Cache),
    /// A change to where the wave goes next, or to whether it goes on.
    Control(Control),
    /// An access to hardware registers and modes.
    State(State),
    /// A wait for earlier instructions.
    Wait(Wait),
    /// Something that affects only timing.
    Hint(Hint),
    /// A barrier for one wave of each work-group of a cooperative launch.
    GridBarrier,
    /// Tells the hardware how many work-groups will meet at that barrier.
    GridBarrierSetUp,
    /// An access to an image that only graphics has a use for, such as one that compares depths. Others are [`Self::Memory`].
    Image,
    /// Part of ray tracing.
    RayTracing,
    /// Part of the graphics pipeline, or an access to the global data share, which only that sets up.
    Graphics,
    /// Something for a trap handler, a debugger or the driver.
    Privileged,
    /// A mnemonic that the model lacks. From gfx801 to gfx1201 there is none.
    Unknown,
}

impl Op {
    /// Whether the wave arrives at the work-group's barrier.
    pub fn signals_barrier(self) -> bool {
        matches!(
            self,
            Self::Control(Control::Barrier(
                Barrier::SignalAndWait | Barrier::Signal | Barrier::SignalIsFirst
            ))
        )
    }

    /// Whether the wave waits until all have arrived there.
    pub fn waits_at_barrier(self) -> bool {
        matches!(self, Self::Control(Control::Barrier(Barrier::SignalAndWait | Barrier::Wait)))
    }

    /// For a relative move, whose register numbers `m0` is added to.
    pub fn relative(self) -> Option<Relative> {
        match self {
            Self::Scalar(Alu { function: Function::MoveRelative(relative), .. })
            | Self::Vector(Alu { function: Function::MoveRelative(relative), .. }) => Some(relative),
            _ => None,
        }
    }

    /// What happens to the destination besides, where LLVM's tables have no operand to say so.
    pub(crate) fn use_of_destination(self) -> Option<(Role, Access)> {
        match self {
            Self::Scalar(Alu { function: Function::SetBit(_), .. }) => Some((Role::Sdst, Access::Read)),
            Self::Scalar(Alu { function: Function::MoveIfScc, .. }) => Some((Role::Sdst, Access::Keep)),
            Self::Packed(Alu { order: SourceOrder::Accumulates, .. }) => Some((Role::Vdst, Access::Read)),
            Self::Memory(Memory { action: Action::Load(element), .. }) if element.half.is_some() => {
                Some((Role::Vdst, Access::Keep))
            }
            Self::Memory(Memory { action: Action::LoadFormatted(components), .. })
                if components.half.is_some() && components.count % 2 == 1 =>
            {
                Some((Role::Vdata, Access::Keep))
            }
            Self::Vector(Alu { function: Function::Convert(_), order: SourceOrder::Accumulates, .. }) => {
                Some((Role::Vdst, Access::Read))
            }
            _ => None,
        }
    }

    /// What it does with the operand in `role`, which LLVM's tables count as a result or not.
    pub fn access_to(self, role: Role, is_result: bool) -> Access {
        let moves_destination = self.relative().is_some_and(|relative| relative != Relative::Source);
        let reads_destination = match self {
            Self::Memory(memory) => memory.action.is_atomic(),
            Self::Matrix(_) | Self::Lanes(LaneOp::SwapBlocks(_)) => true,
            _ => false,
        };
        match role {
            _ if is_result => Access::Write,
            Role::Vdst | Role::Sdst if moves_destination => Access::Write,
            Role::Previous if !reads_destination => Access::Keep,
            _ => Access::Read,
        }
    }
}
