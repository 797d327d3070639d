//! Dot products and sums of differences over the parts of a dword.

use super::{
    bit_field,
    encoding::Modifiers,
    kernel::{Operation, each_lane},
    small_float::SmallFloat,
};
use crate::{
    float::{Float, Format, Half},
    isa::Instruction,
};
use wavesmith_job::decode::Role;

pub fn operation(instruction: &Instruction, name: &str) -> Option<Operation> {
    let clamp = instruction.field(Role::Clamp) != 0;
    // The forms that take either kind of integer say which with the `neg` modifier.
    let chosen = [Role::Src0, Role::Src1].map(|role| Modifiers::of(instruction, role).has(Modifiers::NEG));
    let differences = move |bits: u32, shift: u32, masked: bool| {
        each_lane(move |a: u32, b: u32, c: u32| {
            let sum = sum_of_differences(a, b, bits, masked) << shift;
            if clamp { sum.saturating_add(c) } else { sum.wrapping_add(c) }
        })
        .saturating()
    };
    Some(match name {
        "dot2_f32_f16" | "dot2c_f32_f16" | "dot2acc_f32_f16" => {
            each_lane(|a: u32, b: u32, c: f32| (halves(a, b, Format::Half) + c.wide()) as f32)
        }
        "dot2_f32_bf16" | "dot2c_f32_bf16" => {
            each_lane(|a: u32, b: u32, c: f32| (halves(a, b, Format::Brain) + c.wide()) as f32)
        }
        "dot2_f16_f16" => {
            each_lane(|a: u32, b: u32, c: Half| Half::narrow(halves(a, b, Format::Half) + c.wide()))
        }
        "dot2_bf16_bf16" => each_lane(|a: u32, b: u32, c: u16| {
            Format::Brain.nearest(halves(a, b, Format::Brain) + Format::Brain.value(c.into())) as u16
        }),
        "dot2_i32_i16" | "dot2c_i32_i16" => integers(16, [true; 2], true, clamp),
        "dot2_u32_u16" => integers(16, [false; 2], false, clamp),
        "dot4_i32_i8" | "dot4c_i32_i8" => integers(8, [true; 2], true, clamp),
        "dot4_u32_u8" => integers(8, [false; 2], false, clamp),
        "dot4_i32_iu8" => integers(8, chosen, true, clamp),
        "dot8_i32_i4" | "dot8c_i32_i4" => integers(4, [true; 2], true, clamp),
        "dot8_u32_u4" => integers(4, [false; 2], false, clamp),
        "dot8_i32_iu4" => integers(4, chosen, true, clamp),
        "sad_u8" => differences(8, 0, false),
        "sad_hi_u8" => differences(8, 16, false),
        "sad_u16" => differences(16, 0, false),
        "sad_u32" => differences(32, 0, false),
        "msad_u8" => differences(8, 0, true),
        "qsad_pk_u16_u8" | "mqsad_pk_u16_u8" => {
            let masked = name.starts_with('m');
            each_lane(move |a: u64, b: u32, c: u64| {
                let sum = |at: u32| u64::from(sum_of_differences((a >> (8 * at)) as u32, b, 8, masked));
                (0..4).map(|at| (sum(at).wrapping_add(c >> (16 * at)) & 0xffff) << (16 * at)).sum::<u64>()
            })
        }
        "lerp_u8" => each_lane(|a: u32, b: u32, c: u32| {
            let [a, b, c] = [a, b, c].map(|bytes| bytes.to_le_bytes().map(u32::from));
            u32::from_le_bytes([0, 1, 2, 3].map(|at| ((a[at] + b[at] + (c[at] & 1)) >> 1) as u8))
        }),
        _ => {
            let (first, second) = name.strip_prefix("dot4_f32_")?.split_once('_')?;
            let (first, second) =
                (SmallFloat::named(instruction, first)?, SmallFloat::named(instruction, second)?);
            each_lane(move |a: u32, b: u32, c: f32| {
                let products = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
                products.fold(c.wide(), |sum, (a, b)| sum + first.value(a) * second.value(b)) as f32
            })
        }
    })
}

fn halves(a: u32, b: u32, format: Format) -> f64 {
    let product = |shift: u32| format.value((a >> shift).into()) * format.value((b >> shift).into());
    product(0) + product(16)
}

fn integers(bits: u32, signed: [bool; 2], signed_sum: bool, clamp: bool) -> Operation {
    each_lane(move |a: u32, b: u32, c: u32| {
        let part = |value: u32, at: u32, signed| bit_field(value.into(), at * bits, bits, signed) as i64;
        let products: i64 = (0..32 / bits).map(|at| part(a, at, signed[0]) * part(b, at, signed[1])).sum();
        let sum = products + bit_field(c.into(), 0, 32, signed_sum) as i64;
        let (least, most) =
            if signed_sum { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
        (if clamp { sum.clamp(least, most) } else { sum }) as u32
    })
    .saturating()
}

/// If `masked`, the parts in which `reference` is zero do not count.
fn sum_of_differences(value: u32, reference: u32, bits: u32, masked: bool) -> u32 {
    let parts =
        (0..32 / bits).map(|at| [value, reference].map(|all| bit_field(all.into(), at * bits, bits, false)));
    parts.filter(|[_, reference]| !masked || *reference != 0).map(|[a, b]| a.abs_diff(b) as u32).sum()
}
