//! Divides integers: by a constant with a product, and otherwise from a floating-point reciprocal.

use super::wide;
use crate::{
    build::Builder,
    ir::{FloatOp, Format, NativeKind, Number, Op, Type, Value, formats},
    source::{Relation, Sign},
};

const SINGLE: Number = Number::Float(Format::Single);
const UNSIGNED: Number = Number::Integer(Sign::Unsigned);

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Quotient,
    Remainder,
}

pub fn divide(b: &mut Builder<'_>, wanted: Wanted, sign: Sign, x: Value, y: Value) -> Value {
    let quotient = match (b.function.constant(y), sign) {
        (Some(0), _) => return y,
        (Some(divisor), Sign::Unsigned) => by_unsigned_constant(b, x, divisor),
        (Some(divisor), Sign::Signed) => by_signed_constant(b, x, b.ty(x).signed(divisor)),
        (None, Sign::Unsigned) => return unsigned(b, wanted, x, y),
        (None, Sign::Signed) => {
            let [x_signs, y_signs] = [x, y].map(|it| signs_of(b, it));
            let (x, y) = (negate_by(b, x, x_signs), negate_by(b, y, y_signs));
            let result = unsigned(b, wanted, x, y);
            let signs =
                if wanted == Wanted::Quotient { b.binary(Op::Xor, x_signs, y_signs) } else { x_signs };
            return negate_by(b, result, signs);
        }
    };
    if wanted == Wanted::Quotient { quotient } else { remainder_after(b, x, y, quotient) }
}

fn remainder_after(b: &mut Builder<'_>, x: Value, y: Value, quotient: Value) -> Value {
    let product = wide::multiply(b, quotient, y);
    b.subtract(x, product)
}

/// All ones if `x` is negative, and otherwise zero.
fn signs_of(b: &mut Builder<'_>, x: Value) -> Value {
    if b.ty(x) == Type::B32 {
        return b.shift_right(Sign::Signed, x, 31);
    }
    let high = b.high(x);
    let signs = signs_of(b, high);
    b.pair(signs, signs)
}

fn negate_by(b: &mut Builder<'_>, x: Value, signs: Value) -> Value {
    let flipped = b.binary(Op::Xor, x, signs);
    b.subtract(flipped, signs)
}

/// The least shift from `least` on, and its factor, with which a product divides every number up to `largest` exactly.
/// The factor rounds 2 to the shift over `divisor` up, and its excess times `largest` has to stay below that power.
fn magic(divisor: u64, largest: u128, least: u32) -> Option<(u128, u32)> {
    (least..128).find_map(|shift| {
        let factor = (1u128 << shift).div_ceil(divisor.into());
        let excess = factor * u128::from(divisor) - (1 << shift);
        (excess.checked_mul(largest)? < 1 << shift).then_some((factor, shift))
    })
}

fn by_unsigned_constant(b: &mut Builder<'_>, x: Value, divisor: u64) -> Value {
    let (ty, largest) = (b.ty(x), b.function.facts(x).range(Sign::Unsigned).1 as u128);
    let bits = ty.bits();
    if divisor.is_power_of_two() {
        return b.shift_right(Sign::Unsigned, x, divisor.trailing_zeros());
    }
    if largest / 2 < divisor.into() {
        let reaches = b.compare_with(Relation::GreaterOrEqual(Sign::Unsigned), x, divisor);
        return b.resize(reaches, ty, Sign::Unsigned);
    }
    if let Some((factor, shift)) =
        magic(divisor, largest, 0).filter(|it| ty == Type::B32 && it.0 * largest < 1 << 32 && it.0 < 1 << 24)
    {
        let product = b.with(Op::Multiply, x, factor as u64);
        return b.shift_right(Sign::Unsigned, product, shift);
    }
    let (factor, shift) = magic(divisor, largest, bits).expect("a divisor below half the range has a factor");
    let low_factor = b.constant(ty, factor as u64);
    let high = wide::multiply_high(b, Sign::Unsigned, x, low_factor);
    if factor >> bits == 0 {
        return b.shift_right(Sign::Unsigned, high, shift - bits);
    }
    // The factor has one bit too many, so `x` is added, in a way that cannot overflow.
    let gap = b.subtract(x, high);
    let half_gap = b.shift_right(Sign::Unsigned, gap, 1);
    let mean = b.add(high, half_gap);
    b.shift_right(Sign::Unsigned, mean, shift - bits - 1)
}

fn by_signed_constant(b: &mut Builder<'_>, x: Value, divisor: i64) -> Value {
    let (ty, magnitude, signs) = (b.ty(x), divisor.unsigned_abs(), signs_of(b, x));
    let bits = ty.bits();
    let quotient = if magnitude.is_power_of_two() {
        let bias = b.with(Op::And, signs, magnitude - 1);
        let biased = b.add(x, bias);
        b.shift_right(Sign::Signed, biased, magnitude.trailing_zeros())
    } else {
        let (factor, shift) = magic(magnitude, 1 << (bits - 1), bits).expect("a magnitude has a factor");
        let signed_factor = b.constant(ty, factor as u64);
        let mut high = wide::multiply_high(b, Sign::Signed, x, signed_factor);
        if factor >> (bits - 1) != 0 {
            high = b.add(high, x);
        }
        let floor = b.shift_right(Sign::Signed, high, shift - bits);
        b.subtract(floor, signs)
    };
    if divisor < 0 { b.negate(quotient) } else { quotient }
}

fn unsigned(b: &mut Builder<'_>, wanted: Wanted, x: Value, y: Value) -> Value {
    if b.ty(x) == Type::B32 {
        let float = b.convert(UNSIGNED, SINGLE, y);
        let reciprocal =
            b.unary(Op::Native("V_RCP_IFLAG_F32", NativeKind::Float(Format::Single)), Type::B32, float);
        // Just under 2 to the 32, so that the estimate is never too high.
        let scaled = b.single_with(FloatOp::Multiply, reciprocal, 0x4f7f_fffe);
        let estimate = b.convert(SINGLE, UNSIGNED, scaled);
        return from_estimate(b, wanted, [x, y], estimate, 1);
    }
    let (xs, ys) = (b.halves(x), b.halves(y));
    let highs = b.binary(Op::Or, xs[1], ys[1]);
    let are_dwords = b.compare_with(Relation::Equal, highs, 0);
    let narrow = |b: &mut Builder<'_>| {
        let result = unsigned(b, wanted, xs[0], ys[0]);
        b.resize(result, Type::B64, Sign::Unsigned)
    };
    b.choose(are_dwords, Type::B64, narrow, |b| {
        let estimate = wide_reciprocal(b, ys);
        from_estimate(b, wanted, [x, y], estimate, 2)
    })
}

/// Somewhat less than 2 to the 64 over the divisor with these halves.
fn wide_reciprocal(b: &mut Builder<'_>, halves: [Value; 2]) -> Value {
    let ([low, high], format) = (halves.map(|half| b.convert(UNSIGNED, SINGLE, half)), Format::Single);
    let two_to_32 = b.dword(0x4f80_0000);
    let divisor = b.float(FloatOp::Fma, format, &[high, two_to_32, low]);
    let reciprocal = b.native_float(formats!("V_RCP"), format, &[divisor]);
    let whole = b.single_with(FloatOp::Multiply, reciprocal, 0x5f7f_fffc);
    let upper = b.single_with(FloatOp::Multiply, whole, 0x2f80_0000);
    let upper = b.native_float(formats!("V_TRUNC"), format, &[upper]);
    let lower = b.residual(format, upper, two_to_32, whole);
    let [low, high] = [lower, upper].map(|part| b.convert(SINGLE, UNSIGNED, part));
    b.pair(low, high)
}

/// After so many of Newton's `steps` on the reciprocal, the quotient is at most 2 too low.
fn from_estimate(
    b: &mut Builder<'_>,
    wanted: Wanted,
    [x, y]: [Value; 2],
    mut reciprocal: Value,
    steps: u32,
) -> Value {
    let negated = b.negate(y);
    for _ in 0..steps {
        let error = wide::multiply(b, negated, reciprocal);
        let correction = wide::multiply_high(b, Sign::Unsigned, reciprocal, error);
        reciprocal = b.add(reciprocal, correction);
    }
    let mut quotient = wide::multiply_high(b, Sign::Unsigned, x, reciprocal);
    let mut remainder = remainder_after(b, x, y, quotient);
    for _ in 0..2 {
        let is_short = b.compare(Relation::GreaterOrEqual(Sign::Unsigned), remainder, y);
        let (raised, lowered) = (b.with(Op::Add, quotient, 1), b.subtract(remainder, y));
        (quotient, remainder) =
            (wide::select(b, is_short, raised, quotient), wide::select(b, is_short, lowered, remainder));
    }
    if wanted == Wanted::Quotient { quotient } else { remainder }
}
