//! What is known of an integer without running the kernel: its range, and the bits that are zero.

use super::op::{BitCount, Op, Type};
use crate::source::{Flags, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The bits that may be one.
    pub possible: u64,
    /// Read with a sign.
    pub min: i64,
    pub max: i64,
}

/// An interval in which arithmetic on 64 bits does not overflow.
type Range = (i128, i128);

fn limits(ty: Type, sign: Sign) -> Range {
    match sign {
        Sign::Signed => (-(1 << (ty.bits() - 1)), (1 << (ty.bits() - 1)) - 1),
        Sign::Unsigned => (0, ty.mask().into()),
    }
}

fn from_bit(count: u32) -> u64 {
    u64::MAX.checked_shl(count).unwrap_or(0)
}

impl Facts {
    pub fn unknown(ty: Type) -> Self {
        let (min, max) = limits(ty, Sign::Signed);
        Self { possible: ty.mask(), min: min as i64, max: max as i64 }
    }

    pub fn exactly(ty: Type, bits: u64) -> Self {
        Self { possible: bits, min: ty.signed(bits), max: ty.signed(bits) }
    }

    pub fn between(ty: Type, min: i64, max: i64) -> Self {
        Self::new(ty, u64::MAX, (min.into(), max.into()))
    }

    pub fn with_bits(ty: Type, possible: u64) -> Self {
        Self::new(ty, possible, limits(ty, Sign::Signed))
    }

    /// Lets the bits and the range narrow each other. A range that the type cannot hold says nothing.
    pub fn new(ty: Type, possible: u64, range: Range) -> Self {
        let whole = limits(ty, Sign::Signed);
        let (min, max) =
            if whole.0 <= range.0 && range.0 <= range.1 && range.1 <= whole.1 { range } else { whole };
        let mut facts = Self { possible: possible & ty.mask(), min: min as i64, max: max as i64 };
        if facts.min >= 0 {
            facts.possible &= !from_bit(64 - facts.max.leading_zeros());
        }
        if ty.signed(facts.possible) >= 0 {
            facts.max = facts.max.clamp(0, facts.possible as i64);
            facts.min = facts.min.clamp(0, facts.max);
        }
        facts
    }

    pub fn either(self, other: Self) -> Self {
        Self {
            possible: self.possible | other.possible,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn range(self, sign: Sign) -> Range {
        if sign == Sign::Signed || self.min >= 0 {
            (self.min.into(), self.max.into())
        } else if self.min == self.max {
            (self.possible.into(), self.possible.into())
        } else {
            (0, self.possible.into())
        }
    }

    /// Whether so many bits hold it.
    pub fn fits(self, bits: u32, sign: Sign) -> bool {
        match sign {
            Sign::Unsigned => self.possible & from_bit(bits) == 0,
            Sign::Signed => self.min >= -(1 << (bits - 1)) && self.max < 1 << (bits - 1),
        }
    }

    pub fn trailing_zeros(self) -> u32 {
        self.possible.trailing_zeros()
    }

    fn constant(self) -> Option<u32> {
        (self.min == self.max).then_some(self.min as u32)
    }

    /// The exact results of a sum, difference, product or shift to the left.
    fn unwrapped(op: Op, ty: Type, a: Self, b: Self, sign: Sign) -> Option<Range> {
        let ((a_min, a_max), (b_min, b_max)) = (a.range(sign), b.range(sign));
        match op {
            Op::Add => Some((a_min + b_min, a_max + b_max)),
            Op::Subtract => Some((a_min - b_max, a_max - b_min)),
            Op::Multiply | Op::MultiplyWide(_) | Op::MultiplyHigh(_) => {
                let corners = [
                    a_min.saturating_mul(b_min),
                    a_min.saturating_mul(b_max),
                    a_max.saturating_mul(b_min),
                    a_max.saturating_mul(b_max),
                ];
                Some((corners.into_iter().min()?, corners.into_iter().max()?))
            }
            Op::ShiftLeft => {
                let amount = b.constant()? % ty.bits();
                Some((a_min << amount, a_max << amount))
            }
            _ => None,
        }
    }

    /// The promises about wrapping that the operands' ranges prove.
    pub fn proven_flags(op: Op, ty: Type, a: Self, b: Self) -> Flags {
        let proves = |sign| {
            let (least, most) = limits(ty, sign);
            let stays =
                Self::unwrapped(op, ty, a, b, sign).is_some_and(|(min, max)| least <= min && max <= most);
            Flags::no_wrap(sign).when(stays)
        };
        proves(Sign::Signed) | proves(Sign::Unsigned)
    }

    /// For the result of `op`, given those of its operands.
    pub fn of(op: Op, ty: Type, flags: Flags, operands: &[Self]) -> Self {
        let unknown = Self::unknown(ty);
        let at = |index: usize| operands.get(index).copied().unwrap_or(unknown);
        let (a, b) = (at(0), at(1));
        let whole = limits(ty, Sign::Signed);
        let arithmetic = |possible: u64| {
            let (min, max) = Self::unwrapped(op, ty, a, b, Sign::Signed).unwrap_or(whole);
            let range = if flags.has(Flags::NO_SIGNED_WRAP) {
                (min.max(whole.0), max.min(whole.1))
            } else {
                (min, max)
            };
            Self::new(ty, possible, range)
        };
        let unsigned = |min: i128, max: i128| Self::new(ty, u64::MAX, (min, max));
        match op {
            _ if ty == Type::Bool => unknown,
            Op::Add if a.possible & b.possible == 0 => arithmetic(a.possible | b.possible),
            Op::Add | Op::Subtract => arithmetic(from_bit(a.trailing_zeros().min(b.trailing_zeros()))),
            Op::Offset => Self::with_bits(ty, from_bit(a.trailing_zeros().min(b.trailing_zeros()))),
            Op::Multiply => arithmetic(from_bit(a.trailing_zeros() + b.trailing_zeros())),
            Op::ShiftLeft => match b.constant() {
                Some(amount) => arithmetic(a.possible << (amount % ty.bits())),
                None => Self::with_bits(ty, from_bit(a.trailing_zeros())),
            },
            Op::MultiplyWide(sign) => {
                let range = Self::unwrapped(op, ty, a, b, sign).unwrap_or(whole);
                Self::new(ty, from_bit(a.trailing_zeros() + b.trailing_zeros()), range)
            }
            Op::MultiplyHigh(sign) if ty == Type::B32 => match Self::unwrapped(op, ty, a, b, sign) {
                Some((min, max)) => unsigned(min >> 32, max >> 32),
                None => unknown,
            },
            Op::ShiftRight(sign) => {
                let (min, max) = a.range(sign);
                match b.constant().map(|amount| amount % ty.bits()) {
                    Some(amount) if sign == Sign::Unsigned => {
                        Self::new(ty, a.possible >> amount, (min >> amount, max >> amount))
                    }
                    Some(amount) => Self::new(
                        ty,
                        (ty.signed(a.possible) >> amount) as u64,
                        (min >> amount, max >> amount),
                    ),
                    None => unsigned(min.min(0), max.max(0)),
                }
            }
            Op::Divide(sign) if b.range(sign).0 > 0 => {
                let ((min, max), least) = (a.range(sign), b.range(sign).0);
                unsigned(min.min(0) / least, max.max(0) / least)
            }
            Op::Divide(sign) if a.min >= 0 && b.range(sign).0 >= 0 => unsigned(0, a.max.into()),
            Op::Remainder(sign) => {
                let ((min, max), (least, most)) = (a.range(sign), b.range(sign));
                let bound = (most.max(-least) - 1).max(0);
                unsigned(min.clamp(-bound, 0), max.clamp(0, bound))
            }
            Op::And => Self::new(
                ty,
                a.possible & b.possible,
                (0, a.range(Sign::Unsigned).1.min(b.range(Sign::Unsigned).1)),
            ),
            Op::Or | Op::Xor => Self::with_bits(ty, a.possible | b.possible),
            Op::Min(sign) | Op::Max(sign) => {
                let pick = if op == Op::Min(sign) { i128::min } else { i128::max };
                let (one, other) = (a.range(sign), b.range(sign));
                Self::new(ty, a.possible | b.possible, (pick(one.0, other.0), pick(one.1, other.1)))
            }
            Op::SignExtend(bits) => Self::between(ty, -(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            Op::Count(BitCount::Ones) => Self::between(ty, 0, 32),
            Op::Count(_) => Self::between(ty, -1, 31),
            Op::LanesBelow(half) => unsigned(b.min.into(), i128::from(b.max) + 32 - i128::from(half)),
            Op::Select => b.either(at(2)),
            Op::Pair if b.possible == 0 => Self::new(ty, a.possible, a.range(Sign::Unsigned)),
            Op::Pair => Self::with_bits(ty, a.possible | b.possible << 32),
            Op::Low => Self::new(ty, a.possible, a.range(Sign::Signed)),
            Op::High => Self::new(ty, a.possible >> 32, ((a.min >> 32).into(), (a.max >> 32).into())),
            Op::Widen => Self::new(ty, Type::B32.signed(a.possible) as u64, a.range(Sign::Signed)),
            Op::Load(access) if access.size < 4 => Self::with_bits(ty, !from_bit(8 * u32::from(access.size))),
            _ => unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::evaluate, *};

    /// Every pair of sets of these numbers, with every choice of members.
    #[test]
    fn facts_hold_for_every_value_that_an_operation_can_give() {
        let numbers = [0, 1, 6, 24, 31, 0x7fff_ffff, 0x8000_0000, 0xffff_fff8, u64::MAX, 1 << 63, 1 << 40];
        let mut ops = vec![Op::Add, Op::Subtract, Op::Multiply, Op::And, Op::Or, Op::Xor, Op::ShiftLeft];
        for sign in [Sign::Signed, Sign::Unsigned] {
            ops.extend(
                [Op::MultiplyHigh, Op::Divide, Op::Remainder, Op::ShiftRight, Op::Min, Op::Max]
                    .map(|op| op(sign)),
            );
        }
        for ty in [Type::B32, Type::B64] {
            let numbers = numbers.map(|number| number & ty.mask());
            let sets: Vec<_> = numbers.iter().flat_map(|&a| numbers.map(|b| [a, b])).collect();
            let facts = |set: [u64; 2]| Facts::exactly(ty, set[0]).either(Facts::exactly(ty, set[1]));
            for (&op, &first) in ops.iter().flat_map(|op| sets.iter().map(move |set| (op, set))) {
                for &second in &sets {
                    let found = Facts::of(op, ty, Flags::NONE, &[facts(first), facts(second)]);
                    let Some(bits) = evaluate(op, ty, &[first[0], second[0]]) else { continue };
                    let holds =
                        bits & !found.possible == 0 && (found.min..=found.max).contains(&ty.signed(bits));
                    assert!(holds, "{op:?} of {first:x?} and {second:x?} gives {bits:x}, outside {found:x?}");
                }
            }
        }
    }
}
