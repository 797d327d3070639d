//! Gives vector instructions their short encodings where the operands allow.

use crate::{
    context::Context,
    machine::{Instruction, Operand, Program, VCC, What},
    select::{commuted, is_inline_dword},
};
use wavesmith_isa::Role;

/// From gfx11 on, the short encodings of 16-bit instructions use the highest bit of a register to choose its half.
const HALF_REGISTERS: u16 = 128;

pub fn shorten(context: &Context<'_>, program: &mut Program) {
    for instruction in program.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let is_plain = |&(role, operand): &(Role, Operand)| match role {
            Role::Vdst | Role::Src0 | Role::Src1 | Role::Src2 => true,
            _ => role == Role::Sdst && operand.is_in(VCC),
        };
        if instruction.name().starts_with("V_") && instruction.operands.iter().all(is_plain) {
            shorten_plain(context, instruction);
        }
    }
}

pub fn is_vgpr(operand: Option<Operand>) -> bool {
    operand.and_then(Operand::as_fixed).is_some_and(|register| register.is_vector())
}

pub fn exchange_sources(instruction: &mut Instruction) {
    for (role, _) in &mut instruction.operands {
        *role = match *role {
            Role::Src0 => Role::Src1,
            Role::Src1 => Role::Src0,
            other => other,
        };
    }
}

fn shorten_plain(context: &Context<'_>, instruction: &mut Instruction) {
    let [result, first, second, third] =
        [Role::Vdst, Role::Src0, Role::Src1, Role::Src2].map(|role| instruction.operand(role));
    let name = match instruction.name() {
        "V_FMA_F32" if result == third => "V_FMAC_F32",
        "V_FMA_F32" => return with_constant(context, instruction),
        "V_FMA_F16" if result == third => "V_FMAC_F16",
        "V_FMA_F64" if result == third => "V_FMAC_F64",
        _ if third.is_some_and(|mask| !mask.is_in(VCC)) => return,
        name => name,
    };
    let is_high = |(_, operand): &(Role, Operand)| {
        operand.as_fixed().is_some_and(|it| it.is_vector() && it.index >= HALF_REGISTERS)
    };
    if context.processor().has_half_registers()
        && name.contains("16")
        && instruction.operands.iter().any(is_high)
    {
        return;
    }
    let exchanges = second.is_some() && !is_vgpr(second);
    let mnemonic = match exchanges {
        true => commuted(name).filter(|_| is_vgpr(first)).and_then(|name| context.table.find(&name)),
        false if name == instruction.name() => instruction.mnemonic(),
        false => context.table.find(name),
    };
    if let Some(mnemonic) = mnemonic.filter(|mnemonic| mnemonic.short.is_some()) {
        (instruction.what, instruction.is_short) = (What::Machine(mnemonic), true);
        if exchanges {
            exchange_sources(instruction);
        }
    }
}

/// A fused product with a literal has two encodings of its own.
fn with_constant(context: &Context<'_>, instruction: &mut Instruction) {
    let [Some(result), Some(a), Some(b), Some(c)] =
        [Role::Vdst, Role::Src0, Role::Src1, Role::Src2].map(|role| instruction.operand(role))
    else {
        return;
    };
    let is_literal = |operand| matches!(operand, Operand::Immediate(bits) if !is_inline_dword(bits));
    let (name, first, second, literal) = match () {
        _ if is_literal(c) && is_vgpr(Some(b)) => ("V_FMAAK_F32", a, b, c),
        _ if is_literal(c) && is_vgpr(Some(a)) => ("V_FMAAK_F32", b, a, c),
        _ if is_literal(b) && is_vgpr(Some(c)) => ("V_FMAMK_F32", a, c, b),
        _ => return,
    };
    if let Some(mnemonic) = context.table.find(name) {
        let shorter = Instruction::new(What::Machine(mnemonic)).result(Role::Vdst, result);
        *instruction = shorter.with(Role::Src0, first).with(Role::Src1, second).with(Role::Literal, literal);
    }
}
