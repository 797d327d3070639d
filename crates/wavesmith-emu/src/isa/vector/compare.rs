//! Comparisons and the classification of floating-point values.

use super::kernel::{Denormals, Lane, Operation, all_lanes};
use crate::float::{Float, Half};

const LESS: u32 = 1;
const EQUAL: u32 = 2;
const GREATER: u32 = 4;
const UNORDERED: u32 = 8;
const ANY: u32 = 15;

/// The orderings for which a predicate holds: bits for less, equal, greater and unordered.
pub fn ordering_mask(predicate: &str) -> Option<u32> {
    Some(match predicate {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => ANY ^ UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => ANY,
        _ => ANY ^ ordering_mask(predicate.strip_prefix('n')?)?,
    })
}

pub fn operation(name: &str) -> Option<Operation> {
    let (predicate, of) = name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_"))?.split_once('_')?;
    Some(match (predicate, of) {
        ("class", "f16") => class::<Half, u16>(),
        ("class", "f32") => class::<f32, u32>(),
        ("class", "f64") => class::<f64, u32>(),
        (_, "f16") => compare::<Half>(predicate)?,
        (_, "f32") => compare::<f32>(predicate)?,
        (_, "f64") => compare::<f64>(predicate)?,
        (_, "i16") => compare::<i16>(predicate)?,
        (_, "u16") => compare::<u16>(predicate)?,
        (_, "i32") => compare::<i32>(predicate)?,
        (_, "u32") => compare::<u32>(predicate)?,
        (_, "i64") => compare::<i64>(predicate)?,
        (_, "u64") => compare::<u64>(predicate)?,
        _ => return None,
    })
}

fn compare<T: Lane + PartialOrd>(predicate: &str) -> Option<Operation> {
    let mask = ordering_mask(predicate)?;
    // A predicate that holds for unordered values is the opposite of one that does not.
    let opposite = mask & UNORDERED != 0;
    let [less, equal, greater] = [LESS, EQUAL, GREATER].map(|ordering| (mask & ordering != 0) != opposite);
    Some(all_lanes(move |a: T, b: T| (less & (a < b) | equal & (a == b) | greater & (a > b)) != opposite))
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
