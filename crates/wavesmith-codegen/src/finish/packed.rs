//! Makes one instruction of two on floats in neighbouring registers, on the GPUs that have packed arithmetic for them.

use super::partners::join_partners;
use crate::{
    context::Context,
    ir::modifier::{ABSOLUTE, HIGH_FROM_HIGH, LOW_FROM_HIGH, NEGATE, NEGATE_HIGH},
    machine::{Instruction, Operand, Program, What},
    select::{MODIFIERS, SOURCES, is_inline_dword},
};
use wavesmith_isa::{Register, RegisterFile, Role};

/// How far ahead to look for a partner.
const WINDOW: usize = 24;

fn packed_name(instruction: &Instruction) -> Option<&'static str> {
    match instruction.name() {
        "V_ADD_F32" | "V_SUB_F32" => Some("V_PK_ADD_F32"),
        "V_MUL_F32" => Some("V_PK_MUL_F32"),
        "V_FMA_F32" => Some("V_PK_FMA_F32"),
        _ => None,
    }
}

pub fn pack(context: &Context<'_>, program: &mut Program) {
    if context.table.has("V_PK_FMA_F32") {
        let can_pack = |it: &Instruction| packed_name(it).is_some() && !it.feeds_next;
        join_partners(program, WINDOW, can_pack, |first, second| packed(context, first, second));
    }
    if let Some(wide_move) = context.table.find("V_MOV_B64") {
        let clears = |it: &Instruction| {
            it.name() == "V_MOV_B32" && it.operand(Role::Src0) == Some(Operand::Immediate(0))
        };
        join_partners(program, WINDOW, clears, |first, second| {
            let (both, _) = pair_with(first.operand(Role::Vdst)?, second.operand(Role::Vdst)?)?;
            Some(
                Instruction::new(What::Machine(wide_move))
                    .result(Role::Vdst, both)
                    .with(Role::Src0, Operand::Immediate(0)),
            )
        });
    }
}

/// A source, and whether it is negated.
fn source(instruction: &Instruction, index: usize) -> Option<(Operand, bool)> {
    let modifiers = match instruction.operand(MODIFIERS[index]) {
        Some(Operand::Immediate(bits)) => bits as u8,
        _ => 0,
    };
    let subtracts = index == 1 && instruction.name() == "V_SUB_F32";
    (modifiers & ABSOLUTE == 0)
        .then_some((instruction.operand(SOURCES[index])?, (modifiers & NEGATE != 0) != subtracts))
}

/// The aligned pair that has both registers, and the modifiers that give one to each lane.
fn pair_with(low: Operand, high: Operand) -> Option<(Operand, u8)> {
    match (low, high) {
        (Operand::Immediate(bits), _) => (low == high && is_inline_dword(bits)).then_some((low, 0)),
        (Operand::Fixed(low), Operand::Fixed(high))
            if matches!(low.file, RegisterFile::Vector | RegisterFile::Scalar)
                && (low.file, low.index / 2) == (high.file, high.index / 2) =>
        {
            let modifiers = LOW_FROM_HIGH * (low.index % 2) as u8 + HIGH_FROM_HIGH * (high.index % 2) as u8;
            Some((Operand::Fixed(Register::new(low.file, low.index & !1, 2)), modifiers))
        }
        _ => None,
    }
}

fn packed(context: &Context<'_>, first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let name = packed_name(first).filter(|&name| packed_name(second) == Some(name))?;
    let (result, order) = pair_with(first.operand(Role::Vdst)?, second.operand(Role::Vdst)?)?;
    let (low, high) = if order == HIGH_FROM_HIGH { (first, second) } else { (second, first) };
    let start = Instruction::new(What::Machine(context.table.find(name)?)).result(Role::Vdst, result);
    let count = if name == "V_PK_FMA_F32" { 3 } else { 2 };
    [[0, 1, 2], [1, 0, 2]].into_iter().find_map(|positions| {
        (0..count).try_fold(start.clone(), |both, index| {
            let ((low, negates_low), (high, negates_high)) =
                (source(low, index)?, source(high, positions[index])?);
            let (operand, choices) = pair_with(low, high)?;
            let modifiers = choices + NEGATE * u8::from(negates_low) + NEGATE_HIGH * u8::from(negates_high);
            Some(both.with(SOURCES[index], operand).field(MODIFIERS[index], modifiers))
        })
    })
}
