//! Integer arithmetic, logic and moves.

use super::kernel::{Lane, LaneNumber, Operation, all_lanes, each_lane};
use crate::{isa::Instruction, simd::all_ones_if};
use wavesmith_job::decode::Role;

pub fn operation(instruction: &Instruction, name: &str) -> Option<Operation> {
    // Before gfx9, every 32-bit addition gives a carry.
    let name = match name {
        "add_u32" if instruction.generation() == 8 => "add_co_u32",
        "sub_u32" | "subrev_u32" if instruction.generation() == 8 => "sub_co_u32",
        name => name,
    };
    let clamped = (instruction.field(Role::Clamp) != 0).then(|| saturating(name)).flatten();
    clamped
        .map(Operation::saturating)
        .or_else(|| arithmetic(name))
        .or_else(|| bitwise(name, instruction.field(Role::TruthTable)))
        .or_else(|| match name.rsplit_once('_')? {
            (stem, "u16") => ordering::<u16>(stem),
            (stem, "i16") => ordering::<i16>(stem),
            (stem, "u32") => ordering::<u32>(stem),
            (stem, "i32") => ordering::<i32>(stem),
            _ => None,
        })
}

fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u32" | "add_nc_u32" | "add_i32" | "add_nc_i32" => all_lanes(u32::wrapping_add),
        "sub_u32" | "sub_nc_u32" | "subrev_u32" | "subrev_nc_u32" | "sub_i32" | "sub_nc_i32" => {
            all_lanes(u32::wrapping_sub)
        }
        "add_u16" | "add_nc_u16" | "add_i16" | "add_nc_i16" => all_lanes(u16::wrapping_add),
        "sub_u16" | "sub_nc_u16" | "subrev_u16" | "sub_i16" | "sub_nc_i16" => all_lanes(u16::wrapping_sub),
        "add_co_u32" => all_lanes(|a: u32, b: u32| (a.wrapping_add(b), a > !b)),
        "sub_co_u32" | "subrev_co_u32" => all_lanes(|a: u32, b: u32| (a.wrapping_sub(b), a < b)),
        "addc_u32" | "addc_co_u32" | "add_co_ci_u32" => all_lanes(|a: u32, b: u32, carry: bool| {
            (a.wrapping_add(b).wrapping_add(carry.into()), (a > !b) | (carry & (a == !b)))
        }),
        "subb_u32" | "subbrev_u32" | "subb_co_u32" | "subbrev_co_u32" | "sub_co_ci_u32"
        | "subrev_co_ci_u32" => all_lanes(|a: u32, b: u32, borrow: bool| {
            (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | (borrow & (a == b)))
        }),
        "add3_u32" => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => all_lanes(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        "add_lshl_u32" => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        "lshl_add_u64" => all_lanes(|a: u64, b: u32, c: u64| (a << (b & 7)).wrapping_add(c)),
        "mul_lo_u16" => all_lanes(u16::wrapping_mul),
        "mul_lo_u32" | "mul_lo_i32" => all_lanes(u32::wrapping_mul),
        "mul_hi_u32" => all_lanes(|a: u32, b: u32| (unsigned_product(a, b) >> 32) as u32),
        "mul_hi_i32" => all_lanes(|a: i32, b: i32| (signed_product(a, b) >> 32) as i32),
        "mul_u32_u24" => all_lanes(|a: u32, b: u32| u24(a).wrapping_mul(u24(b))),
        "mul_i32_i24" => all_lanes(|a: i32, b: i32| i24(a).wrapping_mul(i24(b))),
        "mul_hi_u32_u24" => all_lanes(|a: u32, b: u32| (unsigned_product(u24(a), u24(b)) >> 32) as u32),
        "mul_hi_i32_i24" => all_lanes(|a: i32, b: i32| (signed_product(i24(a), i24(b)) >> 32) as i32),
        "mad_u16" | "mad_i16" | "mad_legacy_u16" | "mad_legacy_i16" => {
            all_lanes(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        "mad_u32_u16" => all_lanes(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c)),
        "mad_i32_i16" => all_lanes(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c)),
        "mad_u32_u24" => all_lanes(|a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c)),
        "mad_i32_i24" => all_lanes(|a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c)),
        "mad_u64_u32" | "mad_co_u64_u32" => all_lanes(|a: u32, b: u32, c: u64| {
            let sum = unsigned_product(a, b).wrapping_add(c);
            (sum, sum < c)
        }),
        // The flag is bit 64 of the sum.
        "mad_i64_i32" | "mad_co_i64_i32" => all_lanes(|a: i32, b: i32, c: i64| {
            let product = signed_product(a, b);
            let sum = product.wrapping_add(c);
            (sum, (product & c | (product | c) & sum) < 0)
        }),
        _ => return None,
    })
}

/// The forms with the `clamp` modifier.
fn saturating(name: &str) -> Option<Operation> {
    let signed = |wide: i64| wide.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let unsigned = |wide: u64| wide.min(u32::MAX.into()) as u32;
    Some(match name {
        "add_u32" | "add_nc_u32" => each_lane(u32::saturating_add),
        "add_i32" | "add_nc_i32" => each_lane(i32::saturating_add),
        "add_u16" | "add_nc_u16" => each_lane(u16::saturating_add),
        "add_i16" | "add_nc_i16" => each_lane(i16::saturating_add),
        "sub_u32" | "sub_nc_u32" | "subrev_u32" | "subrev_nc_u32" => each_lane(u32::saturating_sub),
        "sub_i32" | "sub_nc_i32" => each_lane(i32::saturating_sub),
        "sub_u16" | "sub_nc_u16" | "subrev_u16" => each_lane(u16::saturating_sub),
        "sub_i16" | "sub_nc_i16" => each_lane(i16::saturating_sub),
        "add_co_u32" => each_lane(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        "sub_co_u32" | "subrev_co_u32" => each_lane(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        "mul_u32_u24" => each_lane(|a: u32, b: u32| u24(a).saturating_mul(u24(b))),
        "mul_i32_i24" => each_lane(|a: i32, b: i32| i24(a).saturating_mul(i24(b))),
        "mad_u16" | "mad_legacy_u16" => {
            each_lane(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c))
        }
        "mad_i16" | "mad_legacy_i16" => each_lane(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        }),
        "mad_u32_u16" => each_lane(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).saturating_add(c)),
        "mad_i32_i16" => each_lane(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).saturating_add(c)),
        "mad_u32_u24" => {
            each_lane(move |a, b, c: u32| unsigned(unsigned_product(u24(a), u24(b)) + u64::from(c)))
        }
        "mad_i32_i24" => each_lane(move |a, b, c: i32| signed(signed_product(i24(a), i24(b)) + i64::from(c))),
        _ => return None,
    })
}

/// The shifts here take the value first; `Roles::for_operation` has turned their operands round.
fn bitwise(name: &str, truth_table: u32) -> Option<Operation> {
    Some(match name {
        "mov_b16" => all_lanes(|a: u16| a),
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => all_lanes(|a: u32| a),
        "mov_b64" => all_lanes(|a: u64| a),
        "cndmask_b16" => all_lanes(|a: u16, b: u16, second: bool| if second { b } else { a }),
        "cndmask_b32" => all_lanes(|a: u32, b: u32, second: bool| if second { b } else { a }),
        "not_b16" => all_lanes(|a: u16| !a),
        "not_b32" => all_lanes(|a: u32| !a),
        "and_b16" => all_lanes(|a: u16, b: u16| a & b),
        "and_b32" => all_lanes(|a: u32, b: u32| a & b),
        "or_b16" => all_lanes(|a: u16, b: u16| a | b),
        "or_b32" => all_lanes(|a: u32, b: u32| a | b),
        "xor_b16" => all_lanes(|a: u16, b: u16| a ^ b),
        "xor_b32" => all_lanes(|a: u32, b: u32| a ^ b),
        "xnor_b32" => all_lanes(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => all_lanes(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => all_lanes(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => all_lanes(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        "bitop3_b16" => {
            all_lanes(move |a: u16, b: u16, c: u16| look_up(truth_table, a.into(), b.into(), c.into()) as u16)
        }
        "bitop3_b32" => all_lanes(move |a, b, c| look_up(truth_table, a, b, c)),
        "lshlrev_b16" => all_lanes(|a: u16, b: u16| a << (b & 15)),
        "lshrrev_b16" => all_lanes(|a: u16, b: u16| a >> (b & 15)),
        "ashrrev_i16" => all_lanes(|a: i16, b: u16| a >> (b & 15)),
        "lshlrev_b32" => all_lanes(u32::wrapping_shl),
        "lshrrev_b32" => all_lanes(u32::wrapping_shr),
        "ashrrev_i32" => all_lanes(i32::wrapping_shr),
        "lshlrev_b64" => all_lanes(u64::wrapping_shl),
        "lshrrev_b64" => all_lanes(u64::wrapping_shr),
        "ashrrev_i64" => all_lanes(i64::wrapping_shr),
        "alignbit_b32" => all_lanes(|high, low, by: u32| funnel(high, low, by & 31)),
        "alignbyte_b32" => all_lanes(|high, low, by: u32| funnel(high, low, 8 * (by & 3))),
        "bfe_u32" => all_lanes(|a: u32, at: u32, size: u32| a.wrapping_shr(at) & low_bits(size)),
        "bfe_i32" => all_lanes(|a: i32, at: u32, size: u32| {
            let unused = size.wrapping_neg();
            if size & 31 == 0 { 0 } else { a.wrapping_shr(at).wrapping_shl(unused).wrapping_shr(unused) }
        }),
        "bfi_b32" => all_lanes(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        "bfm_b32" => all_lanes(|size: u32, at: u32| low_bits(size).wrapping_shl(at)),
        "bfrev_b32" => all_lanes(u32::reverse_bits),
        "bcnt_u32_b32" => all_lanes(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        "mbcnt_lo_u32_b32" => all_lanes(|mask, b, LaneNumber(lane)| count_below(mask, lane.min(32), b)),
        "mbcnt_hi_u32_b32" => {
            all_lanes(|mask, b, LaneNumber(lane)| count_below(mask, lane.saturating_sub(32), b))
        }
        "ffbh_u32" | "clz_i32_u32" => each_lane(|a: u32| first_bit_high(a.into(), 32)),
        "ffbl_b32" | "ctz_i32_b32" => each_lane(|a: u32| first_bit_low(a.into())),
        "ffbh_i32" | "cls_i32" => each_lane(|a: i32| first_bit_unlike_sign(a.into(), 32)),
        "perm_b32" => all_lanes(permute_bytes),
        _ => return None,
    })
}

fn ordering<T: Lane + Ord>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => all_lanes(T::min),
        "max" => all_lanes(T::max),
        "min3" => all_lanes(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => all_lanes(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => all_lanes(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        "minmax" => all_lanes(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => all_lanes(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => return None,
    })
}

#[inline(always)]
fn unsigned_product(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

#[inline(always)]
fn signed_product(a: i32, b: i32) -> i64 {
    i64::from(a) * i64::from(b)
}

#[inline(always)]
fn u24(value: u32) -> u32 {
    value & 0xff_ffff
}

#[inline(always)]
fn i24(value: i32) -> i32 {
    value << 8 >> 8
}

#[inline(always)]
fn low_bits(count: u32) -> u32 {
    !u32::MAX.wrapping_shl(count)
}

#[inline(always)]
fn funnel(high: u32, low: u32, by: u32) -> u32 {
    low >> by | high << 1 << (31 - by)
}

#[inline(always)]
fn count_below(mask: u32, bit: u32, addend: u32) -> u32 {
    (mask & (low_bits(bit) | all_ones_if(bit == 32))).count_ones().wrapping_add(addend)
}

#[inline(always)]
fn look_up(table: u32, a: u32, b: u32, c: u32) -> u32 {
    let choose = |by: u32, clear: u32, set: u32| !by & clear | by & set;
    let pair = |row: u32| choose(c, all_ones_if(table >> row & 1 != 0), all_ones_if(table >> row & 2 != 0));
    choose(a, choose(b, pair(0), pair(2)), choose(b, pair(4), pair(6)))
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let byte = |index: u32| (if index & 4 == 0 { low } else { high }) >> (8 * (index & 3)) & 0xff;
    let select = |at: u32| {
        let selector = selectors >> at & 0xff;
        let sign = (byte(2 * selector + 1) >> 7) * 0xff;
        let constant = if selector == 12 { 0 } else { 0xff };
        let beyond_bytes = if selector < 12 { sign } else { constant };
        (if selector < 8 { byte(selector) } else { beyond_bytes }) << at
    };
    select(0) | select(8) | select(16) | select(24)
}

/// The `size` bits of `value` from bit `at` on. A signed value must already be extended to 64 bits.
pub fn bit_field(value: u64, at: u32, size: u32, signed: bool) -> u64 {
    let unused = 64 - size.min(64);
    match (size, signed) {
        (0, _) => 0,
        (_, true) => (value as i64 >> at << unused >> unused) as u64,
        (_, false) => value >> at << unused >> unused,
    }
}

/// The distance of the first set bit from the top of a value of `bits` bits; -1 if there is none.
pub fn first_bit_high(value: u64, bits: u32) -> u32 {
    if value == 0 { u32::MAX } else { value.leading_zeros() - (64 - bits) }
}

pub fn first_bit_low(value: u64) -> u32 {
    if value == 0 { u32::MAX } else { value.trailing_zeros() }
}

pub fn first_bit_unlike_sign(value: i64, bits: u32) -> u32 {
    first_bit_high((value ^ value >> 63) as u64, bits)
}
