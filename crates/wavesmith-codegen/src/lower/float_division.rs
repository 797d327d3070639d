//! Divides floating-point numbers, as accurately as the flags demand, with the results that LLVM's code gives.

use crate::{
    build::Builder,
    ir::{FloatOp, Format, Number, Op, Type, Value, formats},
    source::{Flags, GREATER},
};

const SINGLE: Format = Format::Single;

fn reciprocal(b: &mut Builder<'_>, format: Format, y: Value) -> Value {
    b.native_float(formats!("V_RCP"), format, &[y])
}

fn times(b: &mut Builder<'_>, format: Format, x: Value, y: Value) -> Value {
    b.float(FloatOp::Multiply, format, &[x, y])
}

pub fn divide(b: &mut Builder<'_>, format: Format, flags: Flags, x: Value, y: Value) -> Value {
    let takes_reciprocal =
        flags.has(Flags::RECIPROCAL) || b.float_constant(format, x).is_some_and(|x| x.abs() == 1.0);
    let (is_approximate, flushes) = (flags.has(Flags::APPROXIMATE), b.context.kernel.flushes_denormals);
    let inverse = match format {
        Format::Half if is_approximate || takes_reciprocal => reciprocal(b, format, y),
        Format::Half => return halves(b, x, y),
        Format::Double if is_approximate => {
            let estimate = reciprocal(b, format, y);
            let [rest, inverse, quotient] = refine(b, format, [y, x, estimate]);
            return b.float(FloatOp::Fma, format, &[rest, inverse, quotient]);
        }
        Format::Single if is_approximate => reciprocal(b, format, y),
        Format::Single if flags.has(Flags::ONE_ULP) && takes_reciprocal && flushes => {
            reciprocal(b, format, y)
        }
        Format::Single if flags.has(Flags::ONE_ULP) && takes_reciprocal => {
            let [fraction, exponent] = b.fraction_and_exponent(format, y);
            let (inverse, exponent) = (reciprocal(b, format, fraction), b.negate(exponent));
            b.scale(format, inverse, exponent)
        }
        Format::Single if flags.has(Flags::INEXACT) && flushes => return with_scaled_divisor(b, x, y),
        Format::Single if flags.has(Flags::INEXACT) => {
            let ([x, x_exponent], [y, y_exponent]) =
                (b.fraction_and_exponent(format, x), b.fraction_and_exponent(format, y));
            let inverse = reciprocal(b, format, y);
            let (quotient, exponent) = (times(b, format, x, inverse), b.subtract(x_exponent, y_exponent));
            return b.scale(format, quotient, exponent);
        }
        _ => return correctly_rounded(b, format, x, y),
    };
    times(b, format, x, inverse)
}

/// The reciprocal of a huge divisor would be flushed.
fn with_scaled_divisor(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let (size, limit) = (b.float(FloatOp::Absolute, SINGLE, &[y]), b.dword(0x6f80_0000));
    let is_huge = b.compare_floats(GREATER, SINGLE, size, limit);
    let scale = b.select_dwords(is_huge, 0x2f80_0000, 1f32.to_bits());
    let scaled = times(b, SINGLE, y, scale);
    let inverse = reciprocal(b, SINGLE, scaled);
    let quotient = times(b, SINGLE, x, inverse);
    times(b, SINGLE, scale, quotient)
}

/// From a divisor, a dividend and a first reciprocal, gives what is left over, a better reciprocal and a quotient.
fn refine(b: &mut Builder<'_>, format: Format, [y, x, mut inverse]: [Value; 3]) -> [Value; 3] {
    let one = b.number(format, 1.0);
    for _ in 0..if format == Format::Double { 2 } else { 1 } {
        let error = b.residual(format, y, inverse, one);
        inverse = b.float(FloatOp::Fma, format, &[error, inverse, inverse]);
    }
    let mut quotient = times(b, format, x, inverse);
    if format == SINGLE {
        let rest = b.residual(format, y, quotient, x);
        quotient = b.float(FloatOp::Fma, format, &[rest, inverse, quotient]);
    }
    [b.residual(format, y, quotient, x), inverse, quotient]
}

fn correctly_rounded(b: &mut Builder<'_>, format: Format, x: Value, y: Value) -> Value {
    let [divisor, dividend] = [y, x].map(|it| b.native_float(formats!("V_DIV_SCALE"), format, &[it, y, x]));
    let start = [divisor, dividend, reciprocal(b, format, divisor)];
    let [rest, inverse, quotient] = if format == SINGLE && b.context.kernel.flushes_denormals {
        let steps = b.make(Op::RefineQuotient, Type::Tuple(3), Flags::NONE, &start);
        [0, 1, 2].map(|index| b.unary(Op::Extract(index), Type::B32, steps))
    } else {
        refine(b, format, start)
    };
    // The fourth operand stands for the mask that scaling the dividend has left.
    let quotient = b.native_float(formats!("V_DIV_FMAS"), format, &[rest, inverse, quotient, dividend]);
    b.native_float(formats!("V_DIV_FIXUP"), format, &[quotient, y, x])
}

fn halves(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let (half, single) = (Number::Float(Format::Half), Number::Float(SINGLE));
    let [dividend, divisor] = [x, y].map(|it| b.convert(half, single, it));
    let inverse = reciprocal(b, SINGLE, divisor);
    let quotient = times(b, SINGLE, dividend, inverse);
    let rest = b.residual(SINGLE, divisor, quotient, dividend);
    let quotient = b.float(FloatOp::Fma, SINGLE, &[rest, inverse, quotient]);
    let rest = b.residual(SINGLE, divisor, quotient, dividend);
    // Only the sign and the size of the last correction matter to the rounding.
    let correction = times(b, SINGLE, rest, inverse);
    let correction = b.with(Op::And, correction, 0xff80_0000);
    let quotient = b.float(FloatOp::Add, SINGLE, &[correction, quotient]);
    let quotient = b.convert(single, half, quotient);
    b.native_float(formats!("V_DIV_FIXUP"), Format::Half, &[quotient, y, x])
}
