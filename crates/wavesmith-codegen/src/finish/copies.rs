//! Turns the copies that remain into moves.

use crate::{
    context::Context,
    machine::{Instruction, Operand, Program, What},
    unsupported::Result,
};
use wavesmith_isa::{Register, Role};

pub fn lower(context: &Context<'_>, program: &mut Program) -> Result {
    for block in &mut program.blocks {
        block.instructions.retain(|it| match it.what {
            What::Copy => it.operands[0].1 != it.operands[1].1,
            what => !matches!(what, What::Define),
        });
        block.instructions.dedup_by(|second, first| widen(context, first, second));
        for copy in block.instructions.iter_mut().filter(|it| matches!(it.what, What::Copy)) {
            let (to, from) = (copy.operands[0].1.as_fixed().expect("it has a place"), copy.operands[1].1);
            let (name, role) =
                match (to.is_vector(), from.as_fixed().is_some_and(Register::is_vector), to.count) {
                    (true, _, 1) => ("V_MOV_B32", Role::Vdst),
                    (true, ..) => ("V_MOV_B64", Role::Vdst),
                    (false, true, _) => ("V_READFIRSTLANE_B32", Role::Vdst),
                    (false, false, 1) => ("S_MOV_B32", Role::Sdst),
                    (false, false, _) => ("S_MOV_B64", Role::Sdst),
                };
            (copy.what, copy.operands[0].0) = (What::Machine(context.table.get(name)?), role);
        }
    }
    Ok(())
}

/// Has `first` do the work of `second` too, if they copy the halves of an aligned pair.
fn widen(context: &Context<'_>, first: &mut Instruction, second: &Instruction) -> bool {
    if !matches!((first.what, second.what), (What::Copy, What::Copy)) {
        return false;
    }
    let pair = |index: usize| match (first.operands[index].1, second.operands[index].1) {
        (Operand::Fixed(low), Operand::Fixed(high)) if low.index % 2 == 0 && low.count == 1 => (high
            == Register { index: low.index + 1, ..low })
        .then_some(Operand::Fixed(Register { count: 2, ..low })),
        (Operand::Immediate(low @ -16..=64), Operand::Immediate(high)) if high == low >> 32 => {
            Some(Operand::Immediate(low))
        }
        _ => None,
    };
    let (Some(to), Some(from)) = (pair(0), pair(1)) else { return false };
    let is_vector = |operand: Operand| operand.as_fixed().is_some_and(Register::is_vector);
    let can_move = if is_vector(to) { context.table.has("V_MOV_B64") } else { !is_vector(from) };
    if can_move {
        (first.operands[0].1, first.operands[1].1) = (to, from);
    }
    can_move
}
