//! What the atomic instructions of every memory family compute.

use crate::float::{Float, Format};

/// From the value in memory and up to two operands to the new value.
pub type Update = fn(u64, u64, u64) -> u64;

#[derive(Clone, Copy)]
pub struct Atomic {
    pub update: Update,
    pub wide: bool,
    pub has_second_operand: bool,
}

impl Atomic {
    /// `words` are those of the mnemonic after `atomic` or `ds`, without `rtn`.
    pub fn named(words: &[&str]) -> Option<Self> {
        let (stem, of) = match words {
            [stem @ .., "num", of] => (stem.join("_"), *of),
            [stem @ .., of] if of.ends_with(|last: char| last.is_ascii_digit()) => (stem.join("_"), *of),
            stem => (stem.join("_"), ""),
        };
        let wide = of == "x2" || of.ends_with("64");
        // Older names have the type in front of the operation.
        let (stem, letter) = match stem.as_str() {
            "smin" | "smax" => (&stem[1..], 'i'),
            "umin" | "umax" => (&stem[1..], 'u'),
            "fmin" | "fmax" | "fcmpswap" => (&stem[1..], 'f'),
            stem => (stem, of.chars().next().unwrap_or('u')),
        };
        let update: Update = match (stem, letter, wide) {
            ("pk_add", 'f', _) => |old, data, _| add_halves(old, data, Format::Half),
            ("pk_add", _, _) => |old, data, _| add_halves(old, data, Format::Brain),
            (_, 'f', false) => float::<f32>(stem)?,
            (_, 'f', true) => float::<f64>(stem)?,
            ("min", 'i', false) => |old, data, _| (old as i32).min(data as i32) as u64,
            ("max", 'i', false) => |old, data, _| (old as i32).max(data as i32) as u64,
            ("min", 'i', true) => |old, data, _| (old as i64).min(data as i64) as u64,
            ("max", 'i', true) => |old, data, _| (old as i64).max(data as i64) as u64,
            _ => unsigned(stem)?,
        };
        let has_second_operand = stem.starts_with("cmp") || matches!(stem, "mskor" | "wrap");
        Some(Self { update, wide, has_second_operand })
    }
}

/// These serve both widths, since a 32-bit result is cut from the 64-bit one.
fn unsigned(stem: &str) -> Option<Update> {
    Some(match stem {
        "swap" | "wrxchg" | "storexchg" => |_, data, _| data,
        "cmpswap" | "cmpstore" => |old, data, expected| if old == expected { data } else { old },
        "cmpst" => |old, expected, data| if old == expected { data } else { old },
        "add" => |old, data, _| old.wrapping_add(data),
        "sub" => |old, data, _| old.wrapping_sub(data),
        "rsub" => |old, data, _| data.wrapping_sub(old),
        "csub" | "sub_clamp" => |old, data, _| old.saturating_sub(data),
        "cond_sub" => |old, data, _| old.checked_sub(data).unwrap_or(old),
        "wrap" => |old, data, addend| old.checked_sub(data).unwrap_or(old.wrapping_add(addend)),
        "inc" => |old, limit, _| if old >= limit { 0 } else { old + 1 },
        "dec" => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        "min" => |old, data, _| old.min(data),
        "max" => |old, data, _| old.max(data),
        "and" => |old, data, _| old & data,
        "or" => |old, data, _| old | data,
        "xor" => |old, data, _| old ^ data,
        "mskor" => |old, mask, data| old & !mask | data,
        _ => return None,
    })
}

fn float<T: Float>(stem: &str) -> Option<Update> {
    fn value<T: Float>(bits: u64) -> f64 {
        T::with_bits(bits).wide()
    }
    /// Whether `new` replaces `old` as the extreme that lies in the direction of `sign`.
    fn beyond(new: f64, old: f64, sign: f64) -> bool {
        !new.is_nan() && (old.is_nan() || (new * sign).total_cmp(&(old * sign)).is_gt())
    }
    Some(match stem {
        "add" => |old, data, _| (T::with_bits(old) + T::with_bits(data)).bits(),
        "min" => |old, data, _| if beyond(value::<T>(data), value::<T>(old), -1.0) { data } else { old },
        "max" => |old, data, _| if beyond(value::<T>(data), value::<T>(old), 1.0) { data } else { old },
        "cmpswap" | "cmpstore" => {
            |old, data, expected| if value::<T>(old) == value::<T>(expected) { data } else { old }
        }
        "cmpst" => |old, expected, data| if value::<T>(old) == value::<T>(expected) { data } else { old },
        _ => return None,
    })
}

fn add_halves(old: u64, data: u64, format: Format) -> u64 {
    let sum = |shift: u32| format.nearest(format.value(old >> shift) + format.value(data >> shift)) << shift;
    sum(0) | sum(16)
}
