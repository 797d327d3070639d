//! The short way through the most common vector operations: whole registers in, a whole register out.
//!
//! A [`Plan`] decides at run time what its operands are like. Here their types are known when the
//! emulator is compiled, so an operation is one straight run of the host's vector instructions.

use super::{
    kernel::{Inputs, LaneFunction, MOST_SOURCES, Output, Type},
    plan::Plan,
    source::{Place, Select},
};
use crate::{
    float::{Flush, Format, Mode},
    isa::operands::Scalar,
    simd::{ROW, Row, Shared, mask_where, shared_with_vectors},
    wave::{Outputs, Sgpr, Vgpr, Wave, halves_of},
};

pub type DirectKernel = Shared<Operands, Wave>;

pub struct Operands {
    sources: [Source; MOST_SOURCES],
    destination: Vgpr,
    flag_destination: Sgpr,
}

#[derive(Clone, Copy)]
struct Source {
    /// Where the value is or, if it is `scalar`, where it is spread over the lanes.
    register: Vgpr,
    scalar: Option<Scalar>,
    abs: u32,
    neg: u32,
}

/// A plan that needs none of the rarer modifiers.
pub struct Direct {
    kernel: DirectKernel,
    operands: Operands,
    flush: Flush,
}

impl Direct {
    /// The plans of one instruction, in an order in which none overwrites what a later one reads.
    pub fn all(plans: &[Plan]) -> Option<Vec<Self>> {
        let in_order = |plans: &[&Plan]| plans.iter().map(|plan| Self::new(plan)).collect();
        match plans {
            [only] => in_order(&[only]),
            [first, second] if !overwrites(first, second) => in_order(&[first, second]),
            [first, second] if !overwrites(second, first) => in_order(&[second, first]),
            _ => None,
        }
    }

    fn new(plan: &Plan) -> Option<Self> {
        let is_plain = plan.finish.is_none_or(|finish| !finish.clamp && !finish.narrow && finish.scale == 0)
            && plan.destination.is_none_or(|destination| destination.part.is_none())
            && plan.sources.iter().all(|source| source.select == Select::All)
            && plan.flag_destinations.len() < 2;
        let mut sources = [Source { register: Vgpr::SOURCES, scalar: None, abs: 0, neg: 0 }; MOST_SOURCES];
        for (index, source) in plan.sources.iter().enumerate() {
            let (register, scalar) = match source.place {
                Place::Vector(register) => (register, None),
                Place::Scalar(scalar) | Place::Mask(scalar) => (spare(index), Some(scalar)),
                Place::LaneNumber => return None,
            };
            sources[index] = Source { register, scalar, abs: source.abs, neg: source.neg };
        }
        let flushes = plan.sources.iter().map(|source| source.flush).chain(plan.finish.map(|it| it.flush));
        Some(Self {
            kernel: plan.direct.clone().filter(|_| is_plain)?,
            operands: Operands {
                sources,
                destination: plan.destination.map_or(Vgpr::STAGING, |destination| destination.register),
                flag_destination: plan.flag_destinations.first().copied().unwrap_or(Sgpr::DISCARD),
            },
            flush: flushes.fold(Flush::NEVER, Flush::or),
        })
    }

    #[inline(always)]
    pub fn serves(&self, mode: Mode) -> bool {
        mode.rounds_to_nearest() && !mode.flushes(self.flush)
    }

    #[inline(always)]
    pub fn execute(&self, wave: &mut Wave) {
        (self.kernel)(&self.operands, wave);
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

#[inline(always)]
fn spare(index: usize) -> Vgpr {
    Vgpr::SOURCES.plus(2 * index)
}

/// Leaves out the operations on 16 bits, which mostly write half of a register.
pub fn kernel<A, F: LaneFunction<A>>(function: F) -> Option<DirectKernel> {
    if const { has_16_bits(F::SOURCES) || has_16_bits(&[F::Output::RESULT]) } {
        return None;
    }
    shared_with_vectors(
        #[inline(always)]
        move |operands: &Operands, wave: &mut Wave| execute(&function, operands, wave),
    )
}

const fn has_16_bits(types: &[Type]) -> bool {
    match types {
        [] => false,
        [first, rest @ ..] => matches!(first, Type::Bits16 | Type::Float(Format::Half)) || has_16_bits(rest),
    }
}

#[inline(always)]
fn execute<A, F: LaneFunction<A>>(function: &F, operands: &Operands, wave: &mut Wave) {
    let mut flags = 0;
    for (half, lanes) in halves_of(wave.exec()) {
        let registers = [
            fetch::<A, F, 0>(operands, wave, half),
            fetch::<A, F, 1>(operands, wave, half),
            fetch::<A, F, 2>(operands, wave, half),
            fetch::<A, F, 3>(operands, wave, half),
        ];
        let pair = |index: usize| wave.vectors.pair(registers[index.min(F::SOURCES.len() - 1)], half);
        let inputs = Inputs { sources: [pair(0), pair(1), pair(2), pair(3)], lanes, mode: wave.mode };
        let mut outputs = Outputs { value: [Row::ZERO; 2], flag: Row::ZERO };
        for lane in 0..ROW {
            function.call(&inputs, lane).put(&mut outputs, lane, inputs.mode);
        }
        if const { !matches!(F::Output::RESULT, Type::Flag) } {
            wave.vectors.row_mut(operands.destination, half).blend(&outputs.value[0], lanes);
        }
        if const { F::Output::RESULT.bits() == 64 } {
            wave.vectors.row_mut(operands.destination.plus(1), half).blend(&outputs.value[1], lanes);
        }
        if F::Output::GIVES_FLAG {
            flags |= u64::from(mask_where(|lane| (outputs.flag[lane] as i32) < 0) & lanes) << (ROW * half);
        }
    }
    if F::Output::GIVES_FLAG {
        wave.set_mask(operands.flag_destination, flags);
    }
}

/// The register that holds source number `INDEX`.
#[inline(always)]
fn fetch<A, F: LaneFunction<A>, const INDEX: usize>(
    operands: &Operands,
    wave: &mut Wave,
    half: usize,
) -> Vgpr {
    let Source { register, scalar, abs, neg } = operands.sources[INDEX];
    if const { INDEX >= F::SOURCES.len() } {
        return register;
    }
    let (kind, is_modified) = (F::SOURCES[INDEX], abs | neg != 0);
    match scalar {
        None => {}
        Some(mask) if kind == Type::Flag => {
            *wave.vectors.row_mut(register, half) = Row::from_mask((mask.read(wave) >> (ROW * half)) as u32);
        }
        Some(scalar) if kind.bits() == 64 => {
            let value = scalar.read(wave);
            *wave.vectors.pair_mut(register, half) =
                [Row::splat(value as u32), Row::splat((value >> 32) as u32)];
        }
        Some(scalar) => *wave.vectors.row_mut(register, half) = Row::splat(scalar.read_dword(wave)),
    }
    if !is_modified {
        return register;
    }
    let top = usize::from(kind.bits() == 64);
    if top == 1 {
        *wave.vectors.row_mut(spare(INDEX), half) = *wave.vectors.row(register, half);
    }
    let mut row = *wave.vectors.row(register.plus(top), half);
    row.update(|value| value & !abs ^ neg);
    *wave.vectors.row_mut(spare(INDEX).plus(top), half) = row;
    spare(INDEX)
}
