//! The instructions that use a barrier. The work-group keeps its counts.

use crate::{
    op::{BarrierQuestion, BarrierUse, Cause, Instruction, Stop, Translation, op},
    state::Sgpr,
};
use wavesmith_isa::{Barrier, Role};

// The numbers by which gfx12 names barriers.
const NONE: i16 = 0;
const WORK_GROUP: i16 = -1;
/// To any other code than a trap handler, this is the same as none.
const TRAP_HANDLER: i16 = -2;

pub fn translate(instruction: &Instruction, barrier: Barrier) -> Translation {
    let used = match barrier {
        Barrier::SignalAndWait => {
            return op(|_, _| Err(Stop::Barrier(BarrierUse::SIGNAL.and(BarrierUse::WAIT))));
        }
        Barrier::Signal => BarrierUse::SIGNAL,
        Barrier::SignalIsFirst => BarrierUse::SIGNAL.and(BarrierUse::asking(BarrierQuestion::IsFirst)),
        Barrier::Wait => BarrierUse::WAIT,
        Barrier::GetState => BarrierUse::asking(BarrierQuestion::State(instruction.sgpr(Role::Sdst)?)),
        Barrier::Named => return Err(Cause::LeftOut("named barriers came with gfx1250")),
    };
    let operand = [Role::Src0, Role::Simm16].into_iter().find(|&role| instruction.has(role));
    let constant = operand.map(|role| instruction.field(role) as i16);
    op(move |_, wave| match constant.unwrap_or((wave.scalar(Sgpr::M0) & 31) as i16) {
        WORK_GROUP => Err(Stop::Barrier(used)),
        NONE | TRAP_HANDLER if used.has(BarrierUse::SIGNAL) => {
            wave.scc &= used.question().is_none();
            Ok(())
        }
        _ => Err(Cause::NoSuch("barrier").into()),
    })
}
