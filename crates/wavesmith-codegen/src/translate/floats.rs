//! Arithmetic on the four floating-point types. A bfloat is computed in single precision.

use super::translator::Leaves;
use crate::{
    build::Builder,
    ir::{FloatOp, Format, NativeKind, Number::Float, Op, Type, Value, formats},
    source::{EQUAL, Flags, FloatOperation, GREATER, LESS, Relation, Scalar, Sign, UNORDERED},
};

/// The format in which a type is computed.
pub fn format_of(scalar: Scalar) -> Format {
    match scalar {
        Scalar::Half => Format::Half,
        Scalar::Double => Format::Double,
        _ => Format::Single,
    }
}

/// `value` in [`format_of`] its type.
pub fn unpack(b: &mut Builder<'_>, scalar: Scalar, value: Value) -> Value {
    if scalar == Scalar::BFloat { b.shift_left(value, 16) } else { value }
}

/// The reverse, which rounds to nearest.
pub fn pack(b: &mut Builder<'_>, scalar: Scalar, value: Value) -> Value {
    if scalar != Scalar::BFloat {
        return value;
    }
    let upper = b.shift_right(Sign::Unsigned, value, 16);
    if b.function.facts(value).trailing_zeros() >= 16 {
        return upper;
    }
    let is_odd = b.keep_low(upper, 1);
    let nudged = b.add(value, is_odd);
    let (rounded, quiet) = (b.with(Op::Add, nudged, 0x7fff), b.with(Op::Or, value, 1 << 22));
    let is_nan = b.compare_floats(UNORDERED, Format::Single, value, value);
    let chosen = b.select(is_nan, quiet, rounded);
    b.shift_right(Sign::Unsigned, chosen, 16)
}

/// Applies `make` in the format in which `scalar` is computed.
pub fn computed(
    b: &mut Builder<'_>,
    scalar: Scalar,
    operands: &[Value],
    make: impl FnOnce(&mut Builder<'_>, Format, &[Value]) -> Value,
) -> Value {
    let operands: Leaves = operands.iter().map(|&operand| unpack(b, scalar, operand)).collect();
    let result = make(b, format_of(scalar), &operands);
    pack(b, scalar, result)
}

pub fn arithmetic(
    b: &mut Builder<'_>,
    operation: FloatOperation,
    scalar: Scalar,
    flags: Flags,
    operands: &[Value],
) -> Value {
    let op = match operation {
        FloatOperation::Negate if scalar == Scalar::BFloat => return b.with(Op::Xor, operands[0], 0x8000),
        FloatOperation::Negate => return b.float(FloatOp::Negate, format_of(scalar), operands),
        FloatOperation::Add | FloatOperation::Subtract => FloatOp::Add,
        FloatOperation::Multiply => FloatOp::Multiply,
        FloatOperation::Divide => FloatOp::Divide,
    };
    computed(b, scalar, operands, |b, format, it| {
        let second = if operation == FloatOperation::Subtract {
            b.float(FloatOp::Negate, format, &it[1..])
        } else {
            it[1]
        };
        b.make(Op::Float(op, format), format.ty(), flags, &[it[0], second])
    })
}

pub fn compare(b: &mut Builder<'_>, outcomes: u8, scalar: Scalar, x: Value, y: Value) -> Value {
    let (x, y) = (unpack(b, scalar, x), unpack(b, scalar, y));
    b.compare_floats(outcomes, format_of(scalar), x, y)
}

pub fn absolute(b: &mut Builder<'_>, scalar: Scalar, x: Value) -> Value {
    if scalar == Scalar::BFloat {
        b.keep_low(x, 15)
    } else {
        b.float(FloatOp::Absolute, format_of(scalar), &[x])
    }
}

/// For a bfloat, the format is that of a half, whose sign is in the same place.
pub fn copy_sign(b: &mut Builder<'_>, format: Format, magnitude: Value, sign: Value) -> Value {
    if format == Format::Double {
        let ([low, high], sign) = (b.halves(magnitude), b.high(sign));
        let high = copy_sign(b, Format::Single, high, sign);
        return b.pair(low, high);
    }
    if let Some(bits) = b.function.constant(sign) {
        let positive = b.float(FloatOp::Absolute, format, &[magnitude]);
        return if bits & format.sign_bit() == 0 {
            positive
        } else {
            b.float(FloatOp::Negate, format, &[positive])
        };
    }
    let mask = b.dword(format.sign_bit() as u32 - 1);
    b.native_integer("V_BFI_B32", &[mask, magnitude, sign])
}

/// `minnum` or `maxnum`, which ignore a NaN.
pub fn extreme_number(
    b: &mut Builder<'_>,
    op: FloatOp,
    format: Format,
    flags: Flags,
    operands: &[Value],
) -> Value {
    let mut quiet = |value| {
        if flags.has(Flags::NO_NANS) { value } else { b.float(FloatOp::Canonicalize, format, &[value]) }
    };
    let operands = [quiet(operands[0]), quiet(operands[1])];
    b.float(op, format, &operands)
}

/// `minimum` or `maximum`, which give a NaN for a NaN.
pub fn extreme(b: &mut Builder<'_>, op: FloatOp, format: Format, operands: &[Value]) -> Value {
    let (chosen, nan) = (b.float(op, format, operands), b.number(format, f64::NAN));
    let has_nan = b.compare_floats(UNORDERED, format, operands[0], operands[1]);
    b.select(has_nan, nan, chosen)
}

/// `classes` has a bit for each, in the order that LLVM and the hardware share.
pub fn is_in_class(b: &mut Builder<'_>, scalar: Scalar, x: Value, classes: Value) -> Value {
    let (format, x) = (format_of(scalar), unpack(b, scalar, x));
    let op = Op::Native(format.choose(formats!("V_CMP_CLASS")), NativeKind::Inspect(format));
    b.make(op, Type::Bool, Flags::NONE, &[x, classes])
}

/// Rounds halves away from zero.
pub fn round(b: &mut Builder<'_>, format: Format, x: Value) -> Value {
    let whole = b.native_float(formats!("V_TRUNC"), format, &[x]);
    let rest = b.float_subtract(format, x, whole);
    let rest = b.float(FloatOp::Absolute, format, &[rest]);
    let [zero, half, one] = [0.0, 0.5, 1.0].map(|number| b.number(format, number));
    let goes_up = b.compare_floats(GREATER | EQUAL, format, rest, half);
    let step = b.select(goes_up, one, zero);
    let step = copy_sign(b, format, step, x);
    b.float(FloatOp::Add, format, &[whole, step])
}

/// Rounds a double to single precision so that a second rounding, to 16 bits, is as good as the only one.
pub fn round_to_odd(b: &mut Builder<'_>, x: Value) -> Value {
    let nearest = b.convert(Float(Format::Double), Float(Format::Single), x);
    let back = b.convert(Float(Format::Single), Float(Format::Double), nearest);
    let [exact, rounded] = [x, back].map(|value| b.float(FloatOp::Absolute, Format::Double, &[value]));
    let is_inexact = b.compare_floats(LESS | GREATER, Format::Double, exact, rounded);
    let lowest_bit = b.keep_low(nearest, 1);
    let is_even = b.compare_with(Relation::Equal, lowest_bit, 0);
    let fell = b.compare_floats(GREATER, Format::Double, exact, rounded);
    let step = b.select_dwords(fell, 1, u32::MAX);
    let (odd, moves) = (b.add(nearest, step), b.binary(Op::And, is_inexact, is_even));
    b.select(moves, odd, nearest)
}
