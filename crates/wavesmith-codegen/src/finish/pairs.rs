//! Issues two simple vector instructions as one, on the GPUs that can.

use super::shorten::{exchange_sources, is_vgpr};
use crate::{
    context::Context,
    machine::{Instruction, Operand, Program, What},
    select::{commuted, is_inline_dword},
};
use smallvec::SmallVec;
use wavesmith_isa::{Register, Role, Unit};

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

fn writes_part_of(writer: &Instruction, operands: impl Iterator<Item = Operand>) -> bool {
    operands
        .filter_map(Operand::as_fixed)
        .any(|it| writer.results().filter_map(Operand::as_fixed).any(|own| own.overlaps(it)))
}

fn depends_on(later: &Instruction, earlier: &Instruction) -> bool {
    writes_part_of(earlier, later.sources().chain(later.results()))
        || writes_part_of(later, earlier.sources())
}

pub fn pair(context: &Context<'_>, program: &mut Program) {
    let processor = context.processor();
    if !processor.has_dual_issue() {
        return;
    }
    let generation = if processor.has_split_counters() { "gfx12" } else { "gfx11" };
    for block in &mut program.blocks {
        let (instructions, mut index) = (&mut block.instructions, 0);
        let (mut is_candidate, mut is_gone): (Vec<_>, _) =
            (instructions.iter().map(can_pair).collect(), vec![false; instructions.len()]);
        // The VGPRs that a load has written, and that nothing has read since.
        let mut is_pending = [false; 256];
        while index < instructions.len() {
            let is_load = matches!(instructions[index].unit(), Some(Unit::VectorMemory | Unit::Lds));
            note_loads(&mut is_pending, &instructions[index], is_load);
            let mut passed = SmallVec::<[usize; WINDOW]>::new();
            for later in (index + 1..instructions.len()).filter(|&later| !is_gone[later]).take(WINDOW) {
                let (first, second) = (&instructions[index], &instructions[later]);
                if !is_candidate[index]
                    || second.writes_exec()
                    || (second.result_count == 0 && second.unit() == Some(Unit::Scalar))
                {
                    break;
                }
                // A partner that is not ready would hold the first instruction up.
                let must_wait =
                    later > index + 4 && vgprs(second).any(|number| is_pending[usize::from(number)]);
                if is_candidate[later]
                    && !must_wait
                    && !writes_part_of(first, second.sources().chain(second.results()))
                    && !passed.iter().any(|&between| depends_on(second, &instructions[between]))
                    && let Some(both) = joined(context, generation, first, second)
                {
                    (instructions[index], is_gone[later], is_candidate[later]) = (both, true, false);
                    break;
                }
                passed.push(later);
            }
            index += 1;
        }
        let mut is_gone = is_gone.into_iter();
        instructions.retain(|_| is_gone.next() == Some(false));
    }
}

fn vgprs(instruction: &Instruction) -> impl Iterator<Item = u16> {
    instruction
        .sources()
        .filter_map(Operand::as_fixed)
        .filter(|it| it.is_vector())
        .flat_map(Register::indices)
}

fn note_loads(is_pending: &mut [bool; 256], instruction: &Instruction, is_load: bool) {
    vgprs(instruction).for_each(|number| is_pending[usize::from(number)] = false);
    let results = instruction.results().filter_map(Operand::as_fixed).filter(|it| it.is_vector());
    results.flat_map(Register::indices).for_each(|number| is_pending[usize::from(number)] = is_load);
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
