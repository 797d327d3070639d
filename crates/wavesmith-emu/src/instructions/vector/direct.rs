//! The short way through the most common vector operations: whole registers in, a whole register out.
//!
//! A plan decides at run time what its operands are like. Here their types are known when the
//! emulator is compiled, so an operation is one straight run of the host's vector instructions.

use super::lane_function::{Inputs, LaneFunction, LaneType, MOST_SOURCES, Output};
use crate::{
    float::{Flush, Format},
    op::{Handler, common_op},
    simd::{ROW, Row, mask_where},
    state::{Outputs, RowIndex, Sgpr, Wave},
};
use std::sync::Arc;

/// Makes an instruction's handler from its operands, and from the general handler, which serves the rarer modes.
/// `None` if there is no short way with those operands, or on this host.
pub type DirectFunction = Arc<dyn Fn(Operands, Handler) -> Option<Handler> + Send + Sync>;

pub struct Operands {
    pub first_row: RowOperands,
    pub flag_destination: Sgpr,
    /// The modes in which the operation flushes denormals.
    pub flush: Flush,
}

/// Each row of a wave has its own, so that nothing is left to work out.
pub struct RowOperands {
    pub exec: Sgpr,
    pub first_lane: u32,
    pub destination: RowIndex,
    pub sources: [Source; MOST_SOURCES],
    /// For each source, the sign bit if `abs` clears it, and if `neg` then flips it. `None` if no source has either.
    pub signs: Option<Box<[[u32; 2]; MOST_SOURCES]>>,
    pub next_row: Option<Box<RowOperands>>,
}

#[derive(Clone, Copy)]
pub enum Source {
    Vector(RowIndex),
    Uniform(Uniform),
}

/// A scalar register or a constant, in a form that is read without a branch.
#[derive(Clone, Copy)]
pub struct Uniform {
    register: Sgpr,
    /// All ones for a register, and zero for a constant.
    kept: i8,
    /// The low and the high dword.
    constant: [u32; 2],
}

impl Uniform {
    pub fn constant(value: u64) -> Self {
        Self { register: Sgpr(0), kept: 0, constant: [value as u32, (value >> 32) as u32] }
    }

    pub fn register(register: Sgpr) -> Self {
        Self { register, kept: -1, constant: [0; 2] }
    }

    #[inline(always)]
    fn dword(&self, index: usize, wave: &Wave) -> u32 {
        wave.scalar(self.register.plus(index)) & self.kept as u32 | self.constant[index]
    }
}

/// Leaves out the operations on 16 bits, which mostly write half of a register.
pub fn function<A, F: LaneFunction<A> + Copy>(function: F) -> Option<DirectFunction> {
    if const { has_16_bits(F::SOURCES) || has_16_bits(&[F::Output::RESULT]) } {
        return None;
    }
    Some(Arc::new(move |operands: Operands, general: Handler| {
        if operands.first_row.signs.is_some() && !takes_signs(F::SOURCES) {
            return None;
        }
        common_op(
            #[inline(always)]
            move |environment, wave| {
                if wave.indexing || !wave.mode.rounds_plainly() || wave.mode.flushes(operands.flush) {
                    return general(environment, wave);
                }
                execute(&function, &operands, wave);
                Ok(())
            },
        )
    }))
}

const fn has_16_bits(types: &[LaneType]) -> bool {
    match types {
        [] => false,
        [first, rest @ ..] => {
            matches!(first, LaneType::Bits16 | LaneType::Float(Format::Half)) || has_16_bits(rest)
        }
    }
}

/// Whether `abs` and `neg` are common on an operation with these sources: one on floats, or a choice by a mask.
const fn takes_signs(types: &[LaneType]) -> bool {
    matches!(types, [LaneType::Float(_), ..] | [.., LaneType::Flag])
}

#[inline(always)]
fn execute<A, F: LaneFunction<A>>(function: &F, operands: &Operands, wave: &mut Wave) {
    let (mut row, mut flags) = (&operands.first_row, 0);
    loop {
        let lanes = wave.scalar(row.exec);
        if lanes != 0 {
            flags |= u64::from(execute_row(function, row, wave, lanes) & lanes) << row.first_lane;
        }
        let Some(next) = &row.next_row else { break };
        row = next;
    }
    if F::Output::GIVES_FLAG {
        wave.set_mask(operands.flag_destination, flags);
    }
}

/// Returns the lanes whose flag is set.
#[inline(always)]
fn execute_row<A, F: LaneFunction<A>>(function: &F, row: &RowOperands, wave: &mut Wave, lanes: u32) -> u32 {
    // The compiler keeps these in the host's registers.
    let mut sources = [
        fetch::<A, F, 0>(row, wave),
        fetch::<A, F, 1>(row, wave),
        fetch::<A, F, 2>(row, wave),
        fetch::<A, F, 3>(row, wave),
    ];
    if const { takes_signs(F::SOURCES) }
        && let Some(signs) = &row.signs
    {
        change_sign::<A, F, 0>(&mut sources, signs);
        change_sign::<A, F, 1>(&mut sources, signs);
        change_sign::<A, F, 2>(&mut sources, signs);
    }
    let [a, b, c, d] = &sources;
    let inputs = Inputs { sources: [a, b, c, d], lanes, mode: wave.mode };
    let mut outputs = Outputs { value: [Row::ZERO; 2], flag: Row::ZERO };
    for lane in 0..ROW {
        function.call(&inputs, lane).put(&mut outputs, lane, inputs.mode);
    }
    let flags = if F::Output::GIVES_FLAG { mask_where(|lane| (outputs.flag[lane] as i32) < 0) } else { 0 };
    if const { !matches!(F::Output::RESULT, LaneType::Flag) } {
        wave.vectors.at_mut(row.destination).blend(&outputs.value[0], lanes);
    }
    if const { F::Output::RESULT.bits() == 64 } {
        wave.vectors.at_mut(row.destination.next()).blend(&outputs.value[1], lanes);
    }
    flags
}

/// The low and the high dwords of source number `INDEX`.
#[inline(always)]
fn fetch<A, F: LaneFunction<A>, const INDEX: usize>(row: &RowOperands, wave: &Wave) -> [Row; 2] {
    if const { INDEX >= F::SOURCES.len() } {
        return [Row::ZERO; 2];
    }
    if const { matches!(source_type(F::SOURCES, INDEX), LaneType::LaneNumber) } {
        return [Row::from_fn(|lane| row.first_lane + lane as u32), Row::ZERO];
    }
    if const { matches!(source_type(F::SOURCES, INDEX), LaneType::Flag) } {
        let mask = if let Source::Uniform(mask) = &row.sources[INDEX] { mask.dword(0, wave) } else { 0 };
        return [Row::from_mask(mask), Row::ZERO];
    }
    if const { source_type(F::SOURCES, INDEX).bits() == 64 } {
        return match &row.sources[INDEX] {
            Source::Vector(index) => [*wave.vectors.at(*index), *wave.vectors.at(index.next())],
            Source::Uniform(uniform) => {
                [Row::splat(uniform.dword(0, wave)), Row::splat(uniform.dword(1, wave))]
            }
        };
    }
    let low = match &row.sources[INDEX] {
        Source::Vector(index) => *wave.vectors.at(*index),
        Source::Uniform(uniform) => Row::splat(uniform.dword(0, wave)),
    };
    [low, Row::ZERO]
}

#[inline(always)]
fn change_sign<A, F: LaneFunction<A>, const INDEX: usize>(
    sources: &mut [[Row; 2]; MOST_SOURCES],
    signs: &[[u32; 2]; MOST_SOURCES],
) {
    if const { !matches!(source_type(F::SOURCES, INDEX), LaneType::Flag) } {
        let ([abs, neg], top) =
            (signs[INDEX], const { (source_type(F::SOURCES, INDEX).bits() / 64) as usize });
        sources[INDEX][top].update(|value| value & !abs ^ neg);
    }
}

/// A source that the operation lacks counts as a flag, which has no sign.
const fn source_type(types: &[LaneType], index: usize) -> LaneType {
    if index < types.len() { types[index] } else { LaneType::Flag }
}
