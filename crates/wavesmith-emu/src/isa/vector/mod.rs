//! The vector ALU.
//!
//! What an instruction computes is an [`Operation`], found by name in the file of its family. Where
//! the operands are, and how they are modified, comes from the encoding. The two make a [`Plan`].

mod compare;
mod convert;
mod direct;
mod division;
mod dot;
mod dpp;
mod encoding;
mod float;
mod integer;
mod kernel;
mod lanes;
mod packed;
mod plan;
mod small_float;
mod source;
mod transcendental;

use super::{Instruction, Translation, no_effect, op};
use crate::{
    stop::Cause,
    wave::{Sgpr, Vgpr},
};
pub use compare::ordering_mask;
use encoding::Roles;
pub use integer::{bit_field, first_bit_high, first_bit_low, first_bit_unlike_sign};
use kernel::{Operation, Type};
pub use lanes::{snapshot, write_active};
use plan::{Destination, Plan, execute_in_lanes};
use wavesmith_job::decode::{Role, Variant};

pub fn translate(instruction: &Instruction, name: &str) -> Translation {
    if let Some(translation) = lanes::translate(instruction, name) {
        return translation;
    }
    if let Some(name) = name.strip_prefix("s_") {
        return translate_scalar_float(instruction, name);
    }
    match name {
        "nop" | "pipeflush" | "clrexcp" => no_effect(),
        "movrels_b32" => move_relative(instruction, |m0| [m0, 0, 0, 0]),
        "movreld_b32" => move_relative(instruction, |m0| [0, 0, 0, m0]),
        "movrelsd_b32" => move_relative(instruction, |m0| [m0, 0, 0, m0]),
        "movrelsd_2_b32" => move_relative(instruction, |m0| [m0 & 0x3ff, 0, 0, m0 >> 16 & 0x3ff]),
        _ if dpp::is_used_by(instruction) => {
            let is_reversed = Roles::ORDINARY.for_operation(name).sources[0] != Role::Src0;
            dpp::issue(instruction, plans(instruction, name)?, is_reversed.into())
        }
        _ => plan::issue(plans(instruction, name)?),
    }
}

fn operation_named(instruction: &Instruction, name: &str) -> Result<Operation, Cause> {
    compare::operation(name)
        .or_else(|| integer::operation(instruction, name))
        .or_else(|| float::operation(instruction.machine, name))
        .or_else(|| convert::operation(name))
        .or_else(|| dot::operation(instruction, name))
        .or_else(|| small_float::operation(instruction, name))
        .ok_or(Cause::Unimplemented)
}

fn plan_named(instruction: &Instruction, name: &str, roles: Roles) -> Result<Plan, Cause> {
    encoding::plan(instruction, &operation_named(instruction, name)?, roles.for_operation(name))
}

fn plans(instruction: &Instruction, name: &str) -> Result<Vec<Plan>, Cause> {
    if let Variant::Dual(first, second) = &instruction.opcode.variant {
        if instruction.machine.halves != 1 {
            return Err(Cause::Undecodable);
        }
        let parts = [(first, Roles::ORDINARY), (second, Roles::SECOND_OF_DUAL)];
        return parts
            .iter()
            .map(|(name, roles)| plan_named(instruction, name.trim_start_matches("v_"), *roles))
            .collect();
    }
    if let Some(name) = name.strip_prefix("pk_") {
        return packed::pair(instruction, name);
    }
    if let Some(width) = name.strip_prefix("swap_") {
        let copy = |result, from| {
            plan_named(instruction, &format!("mov_{width}"), Roles { result, sources: [from; 3] })
        };
        return Ok(vec![copy(Role::Vdst, Role::Src0)?, copy(Role::Src0, Role::Vdst)?]);
    }
    let is_packed_dot = name.split_once('_').is_some_and(|(stem, types)| {
        matches!(stem, "dot2" | "dot4" | "dot8") && types.get(1..3) == Some("32")
    });
    Ok(vec![match name.split_once("_mix") {
        Some((stem, result)) => packed::mixed(instruction, stem, result)?,
        None if is_packed_dot => packed::dot_product(instruction, name)?,
        None => plan_named(instruction, name, Roles::ORDINARY)?,
    }])
}

/// `offsets` says, from `m0`, how far on the source and the destination are.
fn move_relative(instruction: &Instruction, offsets: fn(u32) -> [u32; 4]) -> Translation {
    if dpp::is_used_by(instruction) {
        return Err(Cause::Unimplemented);
    }
    let plan = plan_named(instruction, "mov_b32", Roles::ORDINARY)?;
    op(move |_, wave| {
        execute_in_lanes(&[plan.indexed(wave, offsets(wave.scalar(Sgpr::M0)))?], wave, wave.exec())
    })
}

/// Floating-point arithmetic on scalar registers is the vector operation, done for one lane.
pub fn translate_scalar_float(instruction: &Instruction, name: &str) -> Translation {
    let operation = operation_named(instruction, name)?;
    let result = if instruction.has(Role::Vdst) { Role::Vdst } else { Role::Sdst };
    let plan =
        encoding::plan(instruction, &operation, Roles { result, ..Roles::ORDINARY }.for_operation(name))?;
    let to = (operation.result != Type::Flag).then(|| instruction.sgpr(result)).transpose()?;
    let plans = [Plan {
        destination: Some(Destination { register: Vgpr::STAGING, wide: false, part: None }),
        flag_destinations: Vec::new(),
        ..plan
    }];
    op(move |_, wave| {
        execute_in_lanes(&plans, wave, 1)?;
        match to {
            Some(to) => wave.set_scalar(to, wave.vectors.lane(Vgpr::STAGING, 0)),
            None => wave.scc = wave.outputs[0].flag[0] != 0,
        }
        Ok(())
    })
}
