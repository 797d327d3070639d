//! Branches, calls and traps.

use super::{barrier, fork, message};
use crate::{
    op::{Cause, Instruction, Scalar, Stop, Translation, holds, no_effect, op, register_op},
    state::Sgpr,
};
use wavesmith_isa::{Condition, Control, Role};

/// The trap that a debugger handles. Without one, the wave goes on.
const DEBUG_TRAP: u8 = 3;

pub fn translate(instruction: &Instruction, control: Control) -> Translation {
    let simm16 = instruction.field(Role::Simm16) & 0xffff;
    match control {
        Control::Branch => branch(instruction, None),
        Control::BranchIf(condition, wanted) => branch(instruction, Some((condition, wanted))),
        // No debugger is attached.
        Control::BranchIfDebugged => no_effect(),
        Control::GetPc => {
            let (to, next_address) = (instruction.sgpr(Role::Sdst)?, instruction.next_address());
            register_op(move |wave| wave.set_scalar_pair(to, next_address))
        }
        Control::SetPc => jump(instruction, instruction.scalar(Role::Src0)?, Sgpr::DISCARD),
        Control::SwapPc => jump(instruction, instruction.scalar(Role::Src0)?, instruction.sgpr(Role::Sdst)?),
        Control::Call => {
            jump(instruction, Scalar::Constant(instruction.branch_target()?), instruction.sgpr(Role::Sdst)?)
        }
        Control::End => op(|_, _| Err(Stop::End)),
        Control::CodeEnd => Err(Cause::RanOffTheEnd),
        Control::Illegal => Err(Cause::Undecodable),
        Control::Trap if simm16 as u8 == DEBUG_TRAP => no_effect(),
        Control::Trap => Err(Cause::Trap(simm16 as u8)),
        Control::SetHalt if simm16 & 1 == 0 => no_effect(),
        Control::SetHalt | Control::MessageAndHalt => Err(Cause::Halt),
        Control::Sleep => op(|_, _| Err(Stop::Sleep)),
        Control::Message => message::send(instruction),
        Control::MessageWithAnswer => message::ask(instruction),
        Control::Barrier(barrier) => barrier::translate(instruction, barrier),
        Control::ForkOrJoin => fork::fork_or_join(instruction),
        Control::SubvectorLoop { ends } => fork::subvector_loop(instruction, ends),
    }
}

fn branch(instruction: &Instruction, condition: Option<(Condition, bool)>) -> Translation {
    let address = instruction.branch_target()?;
    let target = instruction.code.index_at(address);
    op(move |_, wave| {
        if condition.is_none_or(|(condition, wanted)| holds(condition, wave) == wanted) {
            let Some(target) = target else { return Err(Cause::Jump(address).into()) };
            wave.next = target;
        }
        Ok(())
    })
}

/// `link` receives the address of the next instruction.
fn jump(instruction: &Instruction, target: Scalar, link: Sgpr) -> Translation {
    let next_address = instruction.next_address();
    op(move |environment, wave| {
        let address = target.read(wave);
        wave.next = environment.code.index_at(address).ok_or(Cause::Jump(address))?;
        wave.set_scalar_pair(link, next_address);
        Ok(())
    })
}
