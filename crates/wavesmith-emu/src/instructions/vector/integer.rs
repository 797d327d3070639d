//! Integer arithmetic, logic and moves.

use super::{
    encoding::reads_high_half,
    lane_function::{Lane, LaneNumber},
    operation::{Operation, all_lanes, each_lane},
};
use crate::{
    bits::{first_bit_high, first_bit_low, first_bit_unlike_sign, join, next_random},
    op::Instruction,
    simd::all_ones_if,
};
use wavesmith_isa::{Alu, Extreme, Function, Logic, Role, Type::*};

pub fn operation(instruction: &Instruction, alu: Alu) -> Option<Operation> {
    let clamp = instruction.field(Role::Clamp) != 0;
    let saturating = if clamp { saturating(alu) } else { None };
    // The others that can have the modifier cannot overflow.
    saturating.or_else(|| wrapping(instruction, alu)).map(Operation::saturating)
}

fn wrapping(instruction: &Instruction, alu: Alu) -> Option<Operation> {
    // The count is a 16-bit operand. Reading its low half as a whole register is faster.
    let count_is_high = reads_high_half(instruction, Role::Src2);
    match (alu.function, alu.source) {
        (Function::Extreme(extreme), U16) => Some(extremes::<u16>(extreme)),
        (Function::Extreme(extreme), I16) => Some(extremes::<i16>(extreme)),
        (Function::Extreme(extreme), U32) => Some(extremes::<u32>(extreme)),
        (Function::Extreme(extreme), I32) => Some(extremes::<i32>(extreme)),
        (Function::AlignBits, B32) if count_is_high => {
            Some(all_lanes(|high, low, by: u16| funnel(high, low, u32::from(by) & 31)))
        }
        (Function::AlignBytes, B32) if count_is_high => {
            Some(all_lanes(|high, low, by: u16| funnel(high, low, 8 * (u32::from(by) & 3))))
        }
        _ => arithmetic(alu).or_else(|| bitwise(alu, instruction.field(Role::TruthTable))),
    }
}

fn arithmetic(alu: Alu) -> Option<Operation> {
    Some(match (alu.function, alu.result, alu.source) {
        (Function::Add, U32 | I32, _) => all_lanes(u32::wrapping_add),
        (Function::Subtract, U32 | I32, _) => all_lanes(u32::wrapping_sub),
        (Function::Add, U16 | I16, _) => all_lanes(u16::wrapping_add),
        (Function::Subtract, U16 | I16, _) => all_lanes(u16::wrapping_sub),
        (Function::AddGivingFlag, U32, _) => all_lanes(|a: u32, b: u32| (a.wrapping_add(b), a > !b)),
        (Function::SubtractGivingFlag, U32, _) => all_lanes(|a: u32, b: u32| (a.wrapping_sub(b), a < b)),
        (Function::AddWithCarry, U32, _) => all_lanes(|a: u32, b: u32, carry: bool| {
            (a.wrapping_add(b).wrapping_add(carry.into()), (a > !b) | (carry & (a == !b)))
        }),
        (Function::SubtractWithBorrow, U32, _) => all_lanes(|a: u32, b: u32, borrow: bool| {
            (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | (borrow & (a == b)))
        }),
        (Function::Add3, U32, _) => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        (Function::XorAdd, U32, _) => all_lanes(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        (Function::ShiftAdd, U32, _) => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        (Function::AddShift, U32, _) => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        (Function::ShiftAdd, U64, _) => all_lanes(|a: u64, b: u32, c: u64| (a << (b & 7)).wrapping_add(c)),
        (Function::Multiply, U16, _) => all_lanes(u16::wrapping_mul),
        (Function::Multiply, _, U32 | I32) => all_lanes(u32::wrapping_mul),
        (Function::MultiplyHigh, _, U32) => all_lanes(|a: u32, b: u32| (unsigned_product(a, b) >> 32) as u32),
        (Function::MultiplyHigh, _, I32) => all_lanes(|a: i32, b: i32| (signed_product(a, b) >> 32) as i32),
        (Function::Multiply, _, U24) => all_lanes(|a: u32, b: u32| u24(a).wrapping_mul(u24(b))),
        (Function::Multiply, _, I24) => all_lanes(|a: i32, b: i32| i24(a).wrapping_mul(i24(b))),
        (Function::MultiplyHigh, _, U24) => {
            all_lanes(|a: u32, b: u32| (unsigned_product(u24(a), u24(b)) >> 32) as u32)
        }
        (Function::MultiplyHigh, _, I24) => {
            all_lanes(|a: i32, b: i32| (signed_product(i24(a), i24(b)) >> 32) as i32)
        }
        (Function::MultiplyAdd, U16 | I16, _) => {
            all_lanes(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        (Function::MultiplyAdd, U32, U16) => {
            all_lanes(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c))
        }
        (Function::MultiplyAdd, I32, I16) => {
            all_lanes(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c))
        }
        (Function::MultiplyAdd, U32, U24) => {
            all_lanes(|a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c))
        }
        (Function::MultiplyAdd, I32, I24) => {
            all_lanes(|a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c))
        }
        (Function::MultiplyAdd, U64, U32) => all_lanes(|a: u32, b: u32, c: u64| {
            let sum = unsigned_product(a, b).wrapping_add(c);
            (sum, sum < c)
        }),
        // The flag is bit 64 of the sum.
        (Function::MultiplyAdd, I64, I32) => all_lanes(|a: i32, b: i32, c: i64| {
            let product = signed_product(a, b);
            let sum = product.wrapping_add(c);
            (sum, (product & c | (product | c) & sum) < 0)
        }),
        _ => return None,
    })
}

/// The forms with the `clamp` modifier.
fn saturating(alu: Alu) -> Option<Operation> {
    let signed = |wide: i64| wide.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let unsigned = |wide: u64| wide.min(u32::MAX.into()) as u32;
    Some(match (alu.function, alu.result, alu.source) {
        (Function::Add, U32, _) => each_lane(u32::saturating_add),
        (Function::Add, I32, _) => each_lane(i32::saturating_add),
        (Function::Add, U16, _) => each_lane(u16::saturating_add),
        (Function::Add, I16, _) => each_lane(i16::saturating_add),
        (Function::Subtract, U32, _) => each_lane(u32::saturating_sub),
        (Function::Subtract, I32, _) => each_lane(i32::saturating_sub),
        (Function::Subtract, U16, _) => each_lane(u16::saturating_sub),
        (Function::Subtract, I16, _) => each_lane(i16::saturating_sub),
        (Function::AddGivingFlag, U32, _) => each_lane(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        (Function::SubtractGivingFlag, U32, _) => each_lane(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        (Function::AddWithCarry, U32, _) => each_lane(move |a: u32, b: u32, carry: bool| {
            let sum = u64::from(a) + u64::from(b) + u64::from(carry);
            (unsigned(sum), sum >> 32 != 0)
        }),
        (Function::SubtractWithBorrow, U32, _) => each_lane(|a: u32, b: u32, borrow: bool| {
            let difference = i64::from(a) - i64::from(b) - i64::from(borrow);
            (difference.max(0) as u32, difference < 0)
        }),
        (Function::Multiply, U16, _) => each_lane(u16::saturating_mul),
        (Function::Multiply, _, U24) => each_lane(|a: u32, b: u32| u24(a).saturating_mul(u24(b))),
        (Function::Multiply, _, I24) => each_lane(|a: i32, b: i32| i24(a).saturating_mul(i24(b))),
        (Function::MultiplyAdd, U16, _) => {
            each_lane(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c))
        }
        (Function::MultiplyAdd, I16, _) => each_lane(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
        }),
        (Function::MultiplyAdd, U32, U16) => {
            each_lane(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).saturating_add(c))
        }
        (Function::MultiplyAdd, I32, I16) => {
            each_lane(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).saturating_add(c))
        }
        (Function::MultiplyAdd, U32, U24) => {
            each_lane(move |a, b, c: u32| unsigned(unsigned_product(u24(a), u24(b)) + u64::from(c)))
        }
        (Function::MultiplyAdd, I32, I24) => {
            each_lane(move |a, b, c: i32| signed(signed_product(i24(a), i24(b)) + i64::from(c)))
        }
        (Function::MultiplyAdd, U64, U32) => each_lane(|a: u32, b: u32, c: u64| {
            let product = unsigned_product(a, b);
            (product.saturating_add(c), product > !c)
        }),
        (Function::MultiplyAdd, I64, I32) => each_lane(|a: i32, b: i32, c: i64| {
            let sum = signed_product(a, b).saturating_add(c);
            (sum, sum < 0)
        }),
        _ => return None,
    })
}

fn bitwise(alu: Alu, truth_table: u32) -> Option<Operation> {
    Some(match (alu.function, alu.source) {
        (Function::Move, B16) => all_lanes(|a: u16| a),
        (Function::Move, B32) => all_lanes(|a: u32| a),
        (Function::Move, B64) => all_lanes(|a: u64| a),
        (Function::SelectByMask, B16) => all_lanes(|a: u16, b: u16, second: bool| if second { b } else { a }),
        (Function::SelectByMask, B32) => all_lanes(|a: u32, b: u32, second: bool| if second { b } else { a }),
        (Function::NextRandom, B32) => all_lanes(next_random),
        (Function::Not, B16) => all_lanes(|a: u16| !a),
        (Function::Not, B32) => all_lanes(|a: u32| !a),
        (Function::Logic(Logic::And), B16) => all_lanes(|a: u16, b: u16| a & b),
        (Function::Logic(Logic::And), B32) => all_lanes(|a: u32, b: u32| a & b),
        (Function::Logic(Logic::Or), B16) => all_lanes(|a: u16, b: u16| a | b),
        (Function::Logic(Logic::Or), B32) => all_lanes(|a: u32, b: u32| a | b),
        (Function::Logic(Logic::Xor), B16) => all_lanes(|a: u16, b: u16| a ^ b),
        (Function::Logic(Logic::Xor), B32) => all_lanes(|a: u32, b: u32| a ^ b),
        (Function::Logic(Logic::Xnor), B32) => all_lanes(|a: u32, b: u32| !(a ^ b)),
        (Function::Or3, B32) => all_lanes(|a: u32, b: u32, c: u32| a | b | c),
        (Function::Xor3, B32) => all_lanes(|a: u32, b: u32, c: u32| a ^ b ^ c),
        (Function::AndOr, B32) => all_lanes(|a: u32, b: u32, c: u32| a & b | c),
        (Function::ShiftOr, B32) => all_lanes(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        (Function::TruthTable, B16) => {
            all_lanes(move |a: u16, b: u16, c: u16| look_up(truth_table, a.into(), b.into(), c.into()) as u16)
        }
        (Function::TruthTable, B32) => all_lanes(move |a, b, c| look_up(truth_table, a, b, c)),
        (Function::ShiftLeft, B16) => all_lanes(|a: u16, b: u16| a << (b & 15)),
        (Function::ShiftRight, B16) => all_lanes(|a: u16, b: u16| a >> (b & 15)),
        (Function::ShiftRight, I16) => all_lanes(|a: i16, b: u16| a >> (b & 15)),
        (Function::ShiftLeft, B32) => all_lanes(u32::wrapping_shl),
        (Function::ShiftRight, B32) => all_lanes(u32::wrapping_shr),
        (Function::ShiftRight, I32) => all_lanes(i32::wrapping_shr),
        (Function::ShiftLeft, B64) => all_lanes(shift_pair_left),
        (Function::ShiftRight, B64) => all_lanes(u64::wrapping_shr),
        (Function::ShiftRight, I64) => all_lanes(i64::wrapping_shr),
        (Function::AlignBits, B32) => all_lanes(|high, low, by: u32| funnel(high, low, by & 31)),
        (Function::AlignBytes, B32) => all_lanes(|high, low, by: u32| funnel(high, low, 8 * (by & 3))),
        (Function::ExtractField, U32) => {
            all_lanes(|a: u32, at: u32, size: u32| a.wrapping_shr(at) & low_bits(size))
        }
        (Function::ExtractField, I32) => all_lanes(|a: i32, at: u32, size: u32| {
            let unused = size.wrapping_neg();
            if size & 31 == 0 { 0 } else { a.wrapping_shr(at).wrapping_shl(unused).wrapping_shr(unused) }
        }),
        (Function::InsertField, B32) => all_lanes(|mask: u32, a: u32, b: u32| mask & a | !mask & b),
        (Function::FieldMask, B32) => all_lanes(|size: u32, at: u32| low_bits(size).wrapping_shl(at)),
        (Function::ReverseBits, B32) => all_lanes(u32::reverse_bits),
        (Function::CountBits(true), B32) => all_lanes(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        (Function::CountLanesBelow { upper_half: false }, B32) => {
            all_lanes(|mask, b, LaneNumber(lane)| count_below(mask, lane.min(32), b))
        }
        (Function::CountLanesBelow { upper_half: true }, B32) => {
            all_lanes(|mask, b, LaneNumber(lane)| count_below(mask, lane.saturating_sub(32), b))
        }
        (Function::LeadingZeros, U32) => each_lane(|a: u32| first_bit_high(a.into(), 32)),
        (Function::FindLowest(true), B32) => each_lane(|a: u32| first_bit_low(a.into())),
        (Function::LeadingSignBits, I32) => each_lane(|a: i32| first_bit_unlike_sign(a.into(), 32)),
        (Function::PermuteBytes, B32) => all_lanes(permute_bytes),
        _ => return None,
    })
}

fn extremes<T: Lane + Ord>(extreme: Extreme) -> Operation {
    match extreme {
        Extreme::Min => all_lanes(T::min),
        Extreme::Max => all_lanes(T::max),
        Extreme::Min3 => all_lanes(|a: T, b: T, c: T| a.min(b).min(c)),
        Extreme::Max3 => all_lanes(|a: T, b: T, c: T| a.max(b).max(c)),
        Extreme::Median => all_lanes(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        Extreme::MinThenMax => all_lanes(|a: T, b: T, c: T| a.min(b).max(c)),
        Extreme::MaxThenMin => all_lanes(|a: T, b: T, c: T| a.max(b).min(c)),
    }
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

/// Works on the two dwords, which lie in different rows and are slow to bring together.
#[inline(always)]
fn shift_pair_left(value: u64, by: u32) -> u64 {
    let (low, high) = (value as u32, (value >> 32) as u32);
    let (low, high) = (low.wrapping_shl(by), high.wrapping_shl(by) | (low >> 1).wrapping_shr(!by));
    let within = all_ones_if(by & 32 == 0);
    join(low & within, high & within | low & !within)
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
