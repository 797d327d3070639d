//! Chooses between the [direct](super::direct) way through an instruction and the general one.

use super::{
    direct::{Operands, RowOperands, Source, Uniform},
    lane_function::MOST_SOURCES,
    plan::{Plan, execute_in_lanes, indexed_by_mode},
    source::{Place, Select},
};
use crate::{
    float::Flush,
    op::{Handler, Scalar, Step, Translation},
    simd::ROW,
    state::{Machine, RowIndex, Sgpr, Vgpr, Wave},
};

/// The instruction that carries out one plan, or two that read their sources before either writes.
pub fn issue(machine: &Machine, plans: Vec<Plan>) -> Translation {
    let short_way = match &plans[..] {
        [only] => direct(machine, only),
        [first, second] if !overwrites(first, second) => in_turn(machine, [first, second], &plans),
        [first, second] if !overwrites(second, first) => in_turn(machine, [second, first], &plans),
        _ => None,
    };
    Ok(short_way.unwrap_or_else(|| general(plans)))
}

fn general(plans: Vec<Plan>) -> Handler {
    Box::new(move |_, wave| {
        if wave.indexing {
            execute_indexed(&plans, wave)
        } else {
            execute_in_lanes(&plans, wave, wave.exec())
        }
    })
}

#[cold]
fn execute_indexed(plans: &[Plan], wave: &mut Wave) -> Step {
    execute_in_lanes(&indexed_by_mode(plans, wave)?, wave, wave.exec())
}

/// Two of `plans`, in an order in which the first does not overwrite what the second reads.
fn in_turn(machine: &Machine, [first, second]: [&Plan; 2], plans: &[Plan]) -> Option<Handler> {
    let (first, second, plans) = (direct(machine, first)?, direct(machine, second)?, plans.to_vec());
    Some(Box::new(move |environment, wave| {
        // Indexing moves the registers, so that the order may no longer do.
        if wave.indexing {
            return execute_indexed(&plans, wave);
        }
        first(environment, wave)?;
        second(environment, wave)
    }))
}

/// `None` if the plan needs one of the rarer modifiers.
fn direct(machine: &Machine, plan: &Plan) -> Option<Handler> {
    let is_plain = plan.finish.is_none_or(|finish| !finish.clamp && !finish.narrow && finish.scale == 0)
        && plan.destination.is_none_or(|destination| destination.part.is_none())
        && plan.sources.iter().all(|source| source.select == Select::All)
        && plan.flag_destinations.len() < 2;
    let make_handler = plan.direct.as_ref().filter(|_| is_plain)?;
    let flushes = plan.sources.iter().map(|source| source.flush).chain(plan.finish.map(|it| it.flush));
    let operands = Operands {
        first_row: rows_from(0, machine, plan)?,
        flag_destination: plan.flag_destinations.first().copied().unwrap_or(Sgpr::DISCARD),
        flush: flushes.fold(Flush::NEVER, Flush::or),
    };
    make_handler(operands, general(vec![plan.clone()]))
}

fn rows_from(half: usize, machine: &Machine, plan: &Plan) -> Option<RowOperands> {
    let place = |register| RowIndex::new(machine, register, half);
    let mut sources = [Source::Uniform(Uniform::constant(0)); MOST_SOURCES];
    let mut signs = [[0; 2]; MOST_SOURCES];
    for (index, source) in plan.sources.iter().enumerate() {
        signs[index] = [source.abs, source.neg];
        sources[index] = match source.place {
            Place::Vector(register) => Source::Vector(place(register)),
            Place::Scalar(scalar) => Source::Uniform(uniform(scalar, 0)?),
            Place::Mask(scalar) => Source::Uniform(uniform(scalar, half)?),
            Place::LaneNumber => continue,
        };
    }
    let is_last = half + 1 == machine.halves;
    Some(RowOperands {
        exec: Sgpr::EXEC.plus(half),
        first_lane: (ROW * half) as u32,
        destination: place(plan.destination.map_or(Vgpr::STAGING, |destination| destination.register)),
        sources,
        signs: (signs != [[0; 2]; MOST_SOURCES]).then(|| Box::new(signs)),
        next_row: if is_last { None } else { Some(Box::new(rows_from(half + 1, machine, plan)?)) },
    })
}

/// A scalar's value from this dword on.
fn uniform(scalar: Scalar, dword: usize) -> Option<Uniform> {
    match scalar {
        Scalar::Register(first) => Some(Uniform::register(first.plus(dword))),
        Scalar::Constant(value) => Some(Uniform::constant(value >> (32 * dword))),
        Scalar::Condition(_) => None,
    }
}

/// Only operations on single registers are issued in pairs.
fn overwrites(writer: &Plan, reader: &Plan) -> bool {
    let is_written =
        |register| writer.destination.is_some_and(|destination| destination.register == register);
    reader
        .sources
        .iter()
        .any(|source| matches!(source.place, Place::Vector(register) if is_written(register)))
}
