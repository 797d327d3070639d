//! Makes the plans of a vector instruction, and the handler that carries them out.

use super::{
    differences,
    dpp::Dpp,
    encoding::{self, Roles},
    families,
    issue::issue,
    lane_function::LaneType,
    packed,
    plan::{Destination, Plan, execute_in_lanes},
    relative, scaled, small_float,
};
use crate::{
    op::{Cause, Instruction, Translation, op},
    state::Vgpr,
};
use wavesmith_isa::{Alu, Conversion, Function, Role, SourceOrder};

pub fn single(instruction: &Instruction, alu: Alu) -> Translation {
    let copy = |result, from| {
        plan(instruction, Alu { function: Function::Move, ..alu }, Roles { result, sources: [from; 3] })
    };
    let swap = || Ok::<_, Cause>([copy(Role::Vdst, Role::Src0)?, copy(Role::Src0, Role::Vdst)?]);
    let plans = match alu.function {
        Function::MoveRelative(offsets) => {
            return relative::copy(instruction, copy(Role::Vdst, Role::Src0)?, offsets);
        }
        Function::SwapRelative => return relative::swap(swap()?),
        Function::Convert(Conversion::Scaled { .. }) => return scaled::translate(instruction, alu),
        Function::Convert(Conversion::Stochastic) if alu.result.bits() == 8 => {
            vec![small_float::into_byte(instruction, alu)?]
        }
        Function::Swap => swap()?.into(),
        Function::FourSumsOfDifferences { masked } if alu.result.bits() == 32 => {
            differences::four_wide_sums(instruction, alu, masked)?
        }
        Function::MixedMultiplyAdd { fused, to_high_half } => {
            vec![packed::mixed(instruction, alu, fused, to_high_half)?]
        }
        Function::Dot if alu.order == SourceOrder::AsWritten && alu.result.bits() == 32 => {
            vec![packed::dot_product(instruction, alu)?]
        }
        _ => vec![plan(instruction, alu, Roles::ORDINARY)?],
    };
    issue_with_dpp(instruction, plans)
}

pub fn on_halves(instruction: &Instruction, alu: Alu) -> Translation {
    issue_with_dpp(instruction, packed::pair(instruction, alu)?)
}

pub fn dual(instruction: &Instruction, first: Alu, second: Alu) -> Translation {
    if instruction.machine.halves != 1 {
        return Err(Cause::Undecodable);
    }
    issue(
        instruction.machine,
        vec![plan(instruction, first, Roles::ORDINARY)?, plan(instruction, second, Roles::SECOND_OF_DUAL)?],
    )
}

fn plan(instruction: &Instruction, alu: Alu, roles: Roles) -> Result<Plan, Cause> {
    encoding::plan(instruction, &families::operation(instruction, alu)?, roles.in_order(alu.order))
}

fn issue_with_dpp(instruction: &Instruction, plans: Vec<Plan>) -> Translation {
    match Dpp::of(instruction)? {
        Some(dpp) => dpp.issue(plans),
        None => issue(instruction.machine, plans),
    }
}

/// Floating-point arithmetic on scalar registers is the vector operation, done for one lane.
pub fn for_one_lane(instruction: &Instruction, alu: Alu) -> Translation {
    let operation = families::operation(instruction, alu)?;
    let result = if instruction.has(Role::Vdst) { Role::Vdst } else { Role::Sdst };
    let plan =
        encoding::plan(instruction, &operation, Roles { result, ..Roles::ORDINARY }.in_order(alu.order))?;
    let to = (operation.result != LaneType::Flag).then(|| instruction.sgpr(result)).transpose()?;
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
