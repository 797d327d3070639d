//! Comparisons and the classification of floating-point values.

use super::{
    lane_function::{Lane, LaneType},
    operation::{Denormals, Operation, all_lanes, each_lane},
};
use crate::float::{Float, Half};
use wavesmith_isa::{Orderings, Type};

pub fn comparison(holds: Orderings, of: Type) -> Option<Operation> {
    Some(match of {
        Type::F16 => compare::<Half>(holds),
        Type::F32 => compare::<f32>(holds),
        Type::F64 => compare::<f64>(holds),
        Type::I16 => compare::<i16>(holds),
        Type::U16 => compare::<u16>(holds),
        Type::I32 => compare_integers::<i32>(holds),
        Type::U32 => compare_integers::<u32>(holds),
        Type::I64 => compare_integers::<i64>(holds),
        Type::U64 => compare_integers::<u64>(holds),
        _ => return None,
    })
}

pub fn classification(of: Type) -> Option<Operation> {
    Some(match of {
        Type::F16 => class::<Half, u16>(),
        Type::F32 => class::<f32, u32>(),
        Type::F64 => class::<f64, u32>(),
        _ => return None,
    })
}

fn compare<T: Lane + PartialOrd>(holds: Orderings) -> Operation {
    // A comparison that holds for unordered values is the opposite of one that does not.
    let opposite = holds.unordered;
    let Orderings { less, equal, greater, .. } = if opposite { holds.opposite() } else { holds };
    all_lanes(move |a: T, b: T| (less & (a < b) | equal & (a == b) | greater & (a > b)) != opposite)
}

/// Any comparison of integers is one of three or its opposite, unless it always or never holds.
fn compare_integers<T: Lane + Ord>(holds: Orderings) -> Operation {
    let Orderings { less, equal, greater, .. } = holds;
    match (less == equal, equal == greater) {
        (false, true) => all_lanes(move |a: T, b: T| is_less(a, b) == less),
        (false, false) => all_lanes(move |a: T, b: T| (a == b) == equal),
        (true, false) => all_lanes(move |a: T, b: T| is_less(b, a) == greater),
        (true, true) => each_lane(move |_: T, _: T| equal),
    }
}

/// Takes 64 bits a dword at a time, since the two lie in different rows and are slow to bring together.
#[inline(always)]
fn is_less<T: Lane + Ord>(a: T, b: T) -> bool {
    if T::TYPE.bits() < 64 {
        return a < b;
    }
    let (a, b) = (a.to_lane(), b.to_lane());
    let (a_high, b_high) = ((a >> 32) as u32, (b >> 32) as u32);
    let is_signed = matches!(T::TYPE, LaneType::Signed64);
    let high_is_less = if is_signed { (a_high as i32) < b_high as i32 } else { a_high < b_high };
    high_is_less | (a_high == b_high) & ((a as u32) < b as u32)
}

fn class<T: Lane + Float, Classes: Lane>() -> Operation {
    all_lanes(|a: T, classes: Classes| classes.to_lane() as u32 >> class_number(a) & 1 != 0)
        .with_denormals(Denormals::Kept)
}

/// 0 and 1 for the two kinds of NaN, then from negative infinity at 2 to positive infinity at 9.
#[inline(always)]
fn class_number<T: Float>(value: T) -> u32 {
    let magnitude = value.wide().abs();
    let rank = u32::from(magnitude > 0.0)
        + u32::from(magnitude >= T::FORMAT.smallest_normal())
        + u32::from(magnitude == f64::INFINITY);
    let number = if value.is_negative() { 5 - rank } else { 6 + rank };
    if value.is_nan() { u32::from(!value.is_signalling()) } else { number }
}
