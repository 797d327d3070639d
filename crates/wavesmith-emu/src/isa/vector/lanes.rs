//! Instructions that move values between the lanes of a wave.

use super::encoding::Modifiers;
use crate::{
    isa::{Instruction, Translation, operands::Scalar, register_op},
    simd::lanes_of,
    stop::Cause,
    wave::{Vgpr, Wave, join},
};
use wavesmith_job::decode::Role;

/// `None` if `name` is of another family.
pub fn translate(instruction: &Instruction, name: &str) -> Option<Translation> {
    Some(match name {
        "readlane_b32" | "readfirstlane_b32" => read_lane(instruction),
        "writelane_b32" => write_lane(instruction),
        "permlane16_b32" | "permlane16_var_b32" => permute_rows(instruction, 0),
        "permlanex16_b32" | "permlanex16_var_b32" => permute_rows(instruction, 16),
        "permlane64_b32" => exchange_halves(instruction),
        "permlane16_swap_b32" => swap_blocks(instruction, 16),
        "permlane32_swap_b32" => swap_blocks(instruction, 32),
        _ => return None,
    })
}

/// A copy of a register, so that a destination may be its own source.
pub fn snapshot(wave: &Wave, register: Vgpr) -> [u32; 64] {
    let mut values = [0; 64];
    for (half, row) in values.as_chunks_mut().0.iter_mut().enumerate().take(wave.machine.halves) {
        *row = wave.vectors.row(register, half).0;
    }
    values
}

/// Gives each active lane the value that `value` has for it, if any.
pub fn write_active(wave: &mut Wave, register: Vgpr, value: impl Fn(usize) -> Option<u32>) {
    for lane in lanes_of(wave.exec()) {
        if let Some(value) = value(lane) {
            wave.vectors.set_lane(register, lane, value);
        }
    }
}

fn chosen_lane(wave: &Wave, selector: Scalar) -> usize {
    selector.read_dword(wave) as usize & (wave.machine.lanes() - 1)
}

fn read_lane(instruction: &Instruction) -> Translation {
    let (to, from) = (instruction.sgpr(Role::Vdst)?, instruction.vgpr(Role::Src0)?);
    let selector = instruction.has(Role::Src1).then(|| instruction.scalar(Role::Src1)).transpose()?;
    register_op(move |wave| {
        let lane = selector.map_or(wave.first_lane(), |selector| chosen_lane(wave, selector));
        wave.set_scalar(to, wave.vectors.lane(from, lane));
    })
}

fn write_lane(instruction: &Instruction) -> Translation {
    let to = instruction.vgpr(Role::Vdst)?;
    let (value, selector) = (instruction.scalar(Role::Src0)?, instruction.scalar(Role::Src1)?);
    register_op(move |wave| wave.vectors.set_lane(to, chosen_lane(wave, selector), value.read_dword(wave)))
}

/// Each lane reads any lane of its own row of 16 or, with `across` = 16, of the neighbouring row.
fn permute_rows(instruction: &Instruction, across: usize) -> Translation {
    enum Selectors {
        Nibbles(Scalar, Scalar),
        PerLane(Vgpr),
    }
    let (to, from) = (instruction.vgpr(Role::Vdst)?, instruction.vgpr(Role::Src0)?);
    let selectors = if instruction.has(Role::Src2) {
        Selectors::Nibbles(instruction.scalar(Role::Src1)?, instruction.scalar(Role::Src2)?)
    } else {
        Selectors::PerLane(instruction.vgpr(Role::Src1)?)
    };
    let [fetches_inactive, reads_zero] =
        [Role::Src0, Role::Src1].map(|role| Modifiers::of(instruction, role).has(Modifiers::OP_SEL));
    register_op(move |wave| {
        let (values, exec) = (snapshot(wave, from), wave.exec());
        let columns = match selectors {
            Selectors::PerLane(register) => snapshot(wave, register),
            Selectors::Nibbles(low, high) => {
                let nibbles = join(low.read_dword(wave), high.read_dword(wave));
                std::array::from_fn(|lane| (nibbles >> (4 * (lane % 16))) as u32)
            }
        };
        write_active(wave, to, |lane| {
            let origin = (lane & !15 ^ across) | columns[lane] as usize & 15;
            if fetches_inactive || exec >> origin & 1 != 0 {
                Some(values[origin])
            } else {
                reads_zero.then_some(0)
            }
        });
    })
}

fn exchange_halves(instruction: &Instruction) -> Translation {
    let (to, from) = (instruction.vgpr(Role::Vdst)?, instruction.vgpr(Role::Src0)?);
    register_op(move |wave| {
        let (values, is_wave64) = (snapshot(wave, from), wave.machine.halves == 2);
        write_active(wave, to, |lane| is_wave64.then(|| values[lane ^ 32]));
    })
}

/// Swaps the odd blocks of `size` lanes in one register with the even blocks in another.
fn swap_blocks(instruction: &Instruction, size: usize) -> Translation {
    let (first, second) = (instruction.vgpr(Role::Vdst)?, instruction.vgpr(Role::Src0)?);
    if instruction.machine.lanes() < 2 * size {
        return Err(Cause::Unimplemented);
    }
    register_op(move |wave| {
        let (firsts, seconds) = (snapshot(wave, first), snapshot(wave, second));
        write_active(wave, first, |lane| (lane & size != 0).then(|| seconds[lane ^ size]));
        write_active(wave, second, |lane| (lane & size == 0).then(|| firsts[lane ^ size]));
    })
}
