//! What operations give for constants.

use super::op::{BitCount, FloatOp, Format, Number, Op, Type};
use crate::source::{EQUAL, GREATER, LESS, Relation, Sign};
use half::f16;

/// `of` is the type of the first operand. `None` if the result is not certain to be the GPU's.
pub fn evaluate(op: Op, of: Type, operands: &[u64]) -> Option<u64> {
    let at = |index: usize| operands.get(index).copied().unwrap_or(0);
    let (a, b) = (at(0), at(1));
    let wide =
        |bits: u64, sign| if sign == Sign::Signed { i128::from(of.signed(bits)) } else { i128::from(bits) };
    let amount = b as u32 % of.bits();
    let bits = match op {
        Op::Add | Op::Offset => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::MultiplyHigh(sign) => (wide(a, sign).wrapping_mul(wide(b, sign)) >> of.bits()) as u64,
        Op::MultiplyWide(sign) => return Some((wide(a, sign) * wide(b, sign)) as u64),
        Op::Divide(sign) => wide(a, sign).checked_div(wide(b, sign))? as u64,
        Op::Remainder(sign) => wide(a, sign).checked_rem(wide(b, sign))? as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => a << amount,
        Op::ShiftRight(sign) => (wide(a, sign) >> amount) as u64,
        Op::Funnel => (a << 32 | b) >> (at(2) % 32),
        Op::Min(sign) => wide(a, sign).min(wide(b, sign)) as u64,
        Op::Max(sign) => wide(a, sign).max(wide(b, sign)) as u64,
        Op::SignExtend(bits) => ((a << (64 - bits)) as i64 >> (64 - bits)) as u64,
        Op::Count(BitCount::Ones) => a.count_ones().into(),
        Op::Count(_) if a == 0 => u64::MAX,
        Op::Count(BitCount::LeadingZeros) => (a as u32).leading_zeros().into(),
        Op::Count(BitCount::TrailingZeros) => a.trailing_zeros().into(),
        Op::Reverse => (a as u32).reverse_bits().into(),
        Op::Compare(relation) => {
            let sign = relation.sign().unwrap_or(Sign::Unsigned);
            holds(relation, wide(a, sign), wide(b, sign)).into()
        }
        Op::Select => return Some(if a != 0 { b } else { at(2) }),
        Op::Freeze => a,
        Op::Pair => return Some(a | b << 32),
        Op::Low => a & Type::B32.mask(),
        Op::High => a >> 32,
        Op::Widen => return Some(of.signed(a) as u64),
        Op::Float(operation, format) => float(operation, format, operands)?,
        Op::CompareFloats(outcomes, format) => {
            let outcome = match float_value(format, a)?.partial_cmp(&float_value(format, b)?)? {
                std::cmp::Ordering::Equal => EQUAL,
                std::cmp::Ordering::Greater => GREATER,
                std::cmp::Ordering::Less => LESS,
            };
            (outcomes & outcome != 0).into()
        }
        Op::Convert(from, to) => return convert(from, to, a),
        _ => return None,
    };
    Some(bits & of.mask())
}

fn holds(relation: Relation, a: i128, b: i128) -> bool {
    match relation {
        Relation::Equal => a == b,
        Relation::NotEqual => a != b,
        Relation::Less(_) => a < b,
        Relation::LessOrEqual(_) => a <= b,
        Relation::Greater(_) => a > b,
        Relation::GreaterOrEqual(_) => a >= b,
    }
}

/// `None` for a NaN, and for a denormal that the mode might flush.
pub fn float_value(format: Format, bits: u64) -> Option<f64> {
    let value = match format {
        Format::Half => f16::from_bits(bits as u16).to_f64(),
        Format::Single => f64::from(Some(f32::from_bits(bits as u32)).filter(|it| !it.is_subnormal())?),
        Format::Double => f64::from_bits(bits),
    };
    (!value.is_nan()).then_some(value)
}

/// Rounds to `format`; for a half, by way of single precision.
pub fn float_bits(format: Format, value: f64) -> u64 {
    match format {
        Format::Half => f16::from_f32(value as f32).to_bits().into(),
        Format::Single => (value as f32).to_bits().into(),
        Format::Double => value.to_bits(),
    }
}

fn rounded(format: Format, value: f64) -> Option<u64> {
    let bits = float_bits(format, value);
    float_value(format, bits).map(|_| bits)
}

/// Each format has over twice the precision of the next, so rounding twice does no harm to the basic operations.
fn float(operation: FloatOp, format: Format, operands: &[u64]) -> Option<u64> {
    let at = |index: usize| float_value(format, operands[index]);
    let magnitude = operands[0] & (format.sign_bit() - 1);
    let value = match operation {
        FloatOp::Negate => return Some(magnitude | (!operands[0] & format.sign_bit())),
        FloatOp::Absolute => return Some(magnitude),
        FloatOp::Add => at(0)? + at(1)?,
        FloatOp::Multiply => at(0)? * at(1)?,
        FloatOp::Divide => at(0)? / at(1)?,
        FloatOp::Fma => match format {
            Format::Half => return None,
            Format::Single => (at(0)? as f32).mul_add(at(1)? as f32, at(2)? as f32).into(),
            Format::Double => at(0)?.mul_add(at(1)?, at(2)?),
        },
        FloatOp::Min => std::cmp::min_by(at(0)?, at(1)?, f64::total_cmp),
        FloatOp::Max => std::cmp::max_by(at(0)?, at(1)?, f64::total_cmp),
        FloatOp::Canonicalize => at(0)?,
    };
    rounded(format, value)
}

fn convert(from: Number, to: Number, bits: u64) -> Option<u64> {
    let value = match from {
        Number::Integer(Sign::Signed) => f64::from(bits as i32),
        Number::Integer(Sign::Unsigned) => f64::from(bits as u32),
        Number::Float(format) => float_value(format, bits)?,
    };
    match to {
        Number::Integer(Sign::Signed) => Some((value as i32 as u32).into()),
        Number::Integer(Sign::Unsigned) => Some((value as u32).into()),
        Number::Float(format) => rounded(format, value),
    }
}
