//! Casts between scalars, and between vectors with the same bits.

use super::{
    floats, integers,
    translator::{Leaves, type_of},
};
use crate::{
    build::Builder,
    ir::{BitCount, FloatOp, Format, Number, Op, Type, Value, formats},
    source::{Cast, Relation, Scalar, Sign, Space},
    unsupported::{Result, Unsupported},
};

const SINGLE: Number = Number::Float(Format::Single);
const DOUBLE: Number = Number::Float(Format::Double);
const TWO_TO_32: f64 = 4_294_967_296.0;

pub fn cast(b: &mut Builder<'_>, cast: Cast, from: Scalar, to: Scalar, value: Value) -> Result<Value> {
    Ok(match cast {
        Cast::Resize | Cast::Bits => integers::truncate(b, value, to.bits()),
        Cast::SignExtend => {
            let extended = integers::extend(b, value, from.bits(), type_of(to), Sign::Signed);
            b.keep_low(extended, to.bits())
        }
        Cast::ResizeFloat => resize_float(b, from, to, value),
        Cast::FloatToSigned => float_to_integer(b, from, to.bits(), Sign::Signed, value),
        Cast::FloatToUnsigned => float_to_integer(b, from, to.bits(), Sign::Unsigned, value),
        Cast::SignedToFloat => integer_to_float(b, from.bits(), Sign::Signed, to, value)?,
        Cast::UnsignedToFloat => integer_to_float(b, from.bits(), Sign::Unsigned, to, value)?,
        Cast::AddressSpace => change_space(b, from, to, value)?,
    })
}

pub fn resize_float(b: &mut Builder<'_>, from: Scalar, to: Scalar, value: Value) -> Value {
    let single = match from {
        Scalar::Double if to == Scalar::Float => return b.convert(DOUBLE, SINGLE, value),
        Scalar::Double => floats::round_to_odd(b, value),
        Scalar::Half => b.convert(Number::Float(Format::Half), SINGLE, value),
        _ => floats::unpack(b, from, value),
    };
    match to {
        Scalar::Half | Scalar::Double => b.convert(SINGLE, Number::Float(floats::format_of(to)), single),
        _ => floats::pack(b, to, single),
    }
}

/// Up to 32 bits it saturates, and gives 0 for a NaN.
pub fn float_to_dword(b: &mut Builder<'_>, from: Scalar, sign: Sign, value: Value) -> Value {
    if from == Scalar::Double {
        return b.convert(DOUBLE, Number::Integer(sign), value);
    }
    let single = resize_float(b, from, Scalar::Float, value);
    b.convert(SINGLE, Number::Integer(sign), single)
}

fn float_to_integer(b: &mut Builder<'_>, from: Scalar, bits: u32, sign: Sign, value: Value) -> Value {
    let integer = if bits <= 32 || from == Scalar::Half {
        let dword = float_to_dword(b, from, sign, value);
        b.resize(dword, if bits <= 32 { Type::B32 } else { Type::B64 }, sign)
    } else {
        let value = floats::unpack(b, from, value);
        float_to_wide(b, floats::format_of(from), sign, value)
    };
    integers::truncate(b, integer, bits)
}

fn float_to_wide(b: &mut Builder<'_>, format: Format, sign: Sign, value: Value) -> Value {
    let mut whole = b.native_float(formats!("V_TRUNC"), format, &[value]);
    // The low half of a negative number has more digits than single precision holds.
    let takes_magnitude = format == Format::Single && sign == Sign::Signed;
    if takes_magnitude {
        whole = b.float(FloatOp::Absolute, format, &[whole]);
    }
    let (down, up) = (b.number(format, 1.0 / TWO_TO_32), b.number(format, -TWO_TO_32));
    let scaled = b.float(FloatOp::Multiply, format, &[whole, down]);
    let high = b.native_float(formats!("V_FLOOR"), format, &[scaled]);
    let low = b.float(FloatOp::Fma, format, &[high, up, whole]);
    let low = b.convert(Number::Float(format), Number::Integer(Sign::Unsigned), low);
    let high = b.convert(
        Number::Float(format),
        Number::Integer(if takes_magnitude { Sign::Unsigned } else { sign }),
        high,
    );
    let result = b.pair(low, high);
    if !takes_magnitude {
        return result;
    }
    let signs = b.shift_right(Sign::Signed, value, 31);
    let signs = b.pair(signs, signs);
    let flipped = b.binary(Op::Xor, result, signs);
    b.subtract(flipped, signs)
}

fn integer_to_float(b: &mut Builder<'_>, bits: u32, sign: Sign, to: Scalar, value: Value) -> Result<Value> {
    let mut value = integers::extend(b, value, bits, if bits > 32 { Type::B64 } else { Type::B32 }, sign);
    if b.function.facts(value).fits(32, sign) {
        value = b.resize(value, Type::B32, sign);
    }
    let is_exact_as_single = b.function.facts(value).fits(24, sign);
    // A half is infinite before single precision has to round.
    let through = if to == Scalar::Double || (to == Scalar::BFloat && !is_exact_as_single) {
        Scalar::Double
    } else {
        Scalar::Float
    };
    let float = match (b.ty(value), through) {
        (Type::B32, _) => b.convert(Number::Integer(sign), Number::Float(floats::format_of(through)), value),
        _ if to == Scalar::BFloat => return Err(Unsupported::has("a conversion of 64 bits to a bfloat")),
        (_, Scalar::Double) => {
            let [low, high] = b.halves(value);
            let low = b.convert(Number::Integer(Sign::Unsigned), DOUBLE, low);
            let (high, up) =
                (b.convert(Number::Integer(sign), DOUBLE, high), b.number(Format::Double, TWO_TO_32));
            b.float(FloatOp::Fma, Format::Double, &[high, up, low])
        }
        _ => wide_to_single(b, sign, value),
    };
    Ok(if through == to { float } else { resize_float(b, through, to, float) })
}

/// Converts the leading 32 bits, with one more for all the rest.
fn wide_to_single(b: &mut Builder<'_>, sign: Sign, value: Value) -> Value {
    let magnitude = if sign == Sign::Signed { integers::absolute(b, 64, value) } else { value };
    let high = b.high(magnitude);
    let zeros = integers::count(b, BitCount::LeadingZeros, 32, high);
    let normalised = b.binary(Op::ShiftLeft, magnitude, zeros);
    let [rest, leading] = b.halves(normalised);
    let sticky = b.with(Op::Min(Sign::Unsigned), rest, 1);
    let digits = b.binary(Op::Or, leading, sticky);
    let (rounded, width) = (b.convert(Number::Integer(Sign::Unsigned), SINGLE, digits), b.dword(32));
    let exponent = b.subtract(width, zeros);
    let result = b.scale(Format::Single, rounded, exponent);
    if sign == Sign::Unsigned {
        return result;
    }
    let signed = b.high(value);
    floats::copy_sign(b, Format::Single, result, signed)
}

fn change_space(b: &mut Builder<'_>, from: Scalar, to: Scalar, value: Value) -> Result<Value> {
    Ok(match (from, to) {
        _ if from.bits() == 64 && to.bits() == 64 => value,
        (Scalar::Pointer(space), Scalar::Pointer(Space::Generic)) => {
            b.unary(Op::ToGeneric(space), Type::B64, value)
        }
        (Scalar::Pointer(Space::Generic), Scalar::Pointer(space)) => {
            match b.function.unary(value, Op::ToGeneric(space)) {
                Some(original) => original,
                None => {
                    let (is_null, null, low) =
                        (b.compare_with(Relation::Equal, value, 0), b.dword(u32::MAX), b.low(value));
                    b.select(is_null, null, low)
                }
            }
        }
        _ => return Err(Unsupported::has("a cast between address spaces that have nothing in common")),
    })
}

/// The bits of a scalar as an unsigned integer, which is no truth value.
pub fn as_integer(b: &mut Builder<'_>, scalar: Scalar, value: Value) -> Value {
    let value = integers::as_number(b, value);
    if matches!(scalar, Scalar::Half | Scalar::BFloat) { b.keep_low(value, 16) } else { value }
}

/// The same bits, as elements of another type.
pub fn regroup(b: &mut Builder<'_>, values: &[Value], from: Scalar, to: Scalar) -> Leaves {
    if from.bits() == to.bits() && !matches!(to, Scalar::Integer(16)) {
        return values.into();
    }
    let positions = (0..).step_by(from.bits() as usize);
    let parts: Vec<_> =
        values.iter().zip(positions).map(|(&it, at)| (as_integer(b, from, it), at, from.bits())).collect();
    let starts = (0..values.len() as u32 * from.bits()).step_by(to.bits() as usize);
    starts
        .map(|start| {
            let element = b.gather(&parts, start, to.bits());
            b.resize(element, type_of(to), Sign::Unsigned)
        })
        .collect()
}

/// The bits of any value as dwords, with the last filled up.
pub fn to_dwords(b: &mut Builder<'_>, values: &[Value], from: Scalar) -> Leaves {
    regroup(b, values, from, Scalar::Integer(32))
}
