//! Issues two simple vector instructions as one, on the GPUs that can.

use super::{
    partners::{join_partners, writes_part_of},
    shorten::{exchange_sources, is_vgpr},
};
use crate::{
    context::Context,
    machine::{Instruction, Operand, Program, What},
    select::{commuted, is_inline_dword},
};
use smallvec::SmallVec;
use wavesmith_isa::Role;

/// How far ahead to look for a partner.
const WINDOW: usize = 12;

/// Those that can be either half, and those that can only be the second.
const EITHER: [&str; 11] = [
    "V_FMAC_F32",
    "V_FMAAK_F32",
    "V_FMAMK_F32",
    "V_MUL_F32",
    "V_ADD_F32",
    "V_SUB_F32",
    "V_SUBREV_F32",
    "V_MOV_B32",
    "V_CNDMASK_B32",
    "V_MAX_F32",
    "V_MIN_F32",
];
const SECOND: [&str; 3] = ["V_ADD_U32", "V_LSHLREV_B32", "V_AND_B32"];

fn can_pair(instruction: &Instruction) -> bool {
    let name = instruction.name();
    (instruction.is_short || instruction.operand(Role::Literal).is_some())
        && (EITHER.contains(&name) || SECOND.contains(&name))
}

pub fn pair(context: &Context<'_>, program: &mut Program) {
    let processor = context.processor();
    if processor.has_dual_issue() {
        let generation = if processor.has_split_counters() { "gfx12" } else { "gfx11" };
        join_partners(program, WINDOW, can_pair, |first, second| joined(context, generation, first, second));
    }
}

/// The VGPR that an instruction reads through each of the three ports, and the one that it writes.
fn ports(instruction: &Instruction) -> [Option<u16>; 4] {
    let number = |role| instruction.operand(role)?.as_fixed().filter(|it| it.is_vector()).map(|it| it.index);
    let [first, second, third, result] = [Role::Src0, Role::Src1, Role::Src2, Role::Vdst].map(number);
    if instruction.name() == "V_FMAMK_F32" {
        [first, None, second, result]
    } else {
        [first, second, third, result]
    }
}

fn have_separate_banks(x: &Instruction, y: &Instruction) -> bool {
    let banks = ports(x).into_iter().zip(ports(y)).zip([4, 4, 2, 2]);
    banks
        .into_iter()
        .all(|((one, other), count)| one.zip(other).is_none_or(|(one, other)| one % count != other % count))
}

fn fit_the_bus(x: &Instruction, y: &Instruction) -> bool {
    let mut scalars = SmallVec::<[Operand; 6]>::new();
    for &(role, operand) in x.operands.iter().chain(&y.operands) {
        let is_free = is_vgpr(Some(operand))
            || matches!(operand, Operand::Immediate(bits) if role != Role::Literal && is_inline_dword(bits));
        if !is_free && !scalars.contains(&operand) {
            scalars.push(operand);
        }
    }
    scalars.len() <= 2 && scalars.iter().filter(|it| matches!(it, Operand::Immediate(_))).count() <= 1
}

fn exchanged(context: &Context<'_>, instruction: &Instruction) -> Option<Instruction> {
    let name = commuted(instruction.name()).filter(|_| is_vgpr(instruction.operand(Role::Src0)))?;
    let mut exchanged =
        Instruction { what: What::Machine(context.table.find(&name)?), ..instruction.clone() };
    exchange_sources(&mut exchanged);
    Some(exchanged)
}

/// Both halves read their sources before either writes.
fn joined(
    context: &Context<'_>,
    generation: &str,
    first: &Instruction,
    second: &Instruction,
) -> Option<Instruction> {
    let (x, y) = if SECOND.contains(&first.name()) { (second, first) } else { (first, second) };
    let [.., Some(x_result)] = ports(x) else { return None };
    let [.., Some(y_result)] = ports(y) else { return None };
    if SECOND.contains(&x.name())
        || x_result % 2 == y_result % 2
        || writes_part_of(second, first.sources())
        || !fit_the_bus(x, y)
    {
        return None;
    }
    let (x, y) = if have_separate_banks(x, y) {
        (x.clone(), y.clone())
    } else if let Some(y) = exchanged(context, y).filter(|y| have_separate_banks(x, y)) {
        (x.clone(), y)
    } else {
        (exchanged(context, x).filter(|x| have_separate_banks(x, y))?, y.clone())
    };
    let [x_name, y_name] =
        [&x, &y].map(|half| [&half.name()[2..], if half.is_short { "_e32" } else { "" }].concat());
    let mut both = Instruction {
        what: What::Machine(context.table.find(&format!("V_DUAL_{x_name}_X_{y_name}_{generation}"))?),
        ..x
    };
    for &(role, operand) in &y.operands {
        both = match role {
            Role::Vdst => both.result(Role::VdstY, operand),
            Role::Src0 => both.with(Role::Src0Y, operand),
            Role::Src1 => both.with(Role::Src1Y, operand),
            Role::Src2 => both.with(Role::Src2Y, operand),
            _ => both.with(role, operand),
        };
    }
    Some(Instruction { is_short: false, ..both })
}
