//! Roots, exponentials and logarithms, from the hardware's approximations. The steps and constants give the results that
//! LLVM's code gives, since the device library's accuracy rests on those.

use super::floats;
use crate::{
    build::Builder,
    ir::{FloatOp, Format, Number, Op, Value, formats},
    source::{EQUAL, Flags, GREATER, LESS, Scalar, Sign},
};

const SINGLE: Format = Format::Single;
const SMALLEST_NORMAL: u32 = 0x0080_0000;
const INFINITY: u32 = 0x7f80_0000;
/// The classes of both zeros, and of positive infinity.
const OWN_ROOTS: u32 = 0x260;

fn is_below(b: &mut Builder<'_>, x: Value, bits: u32) -> Value {
    let limit = b.dword(bits);
    b.compare_floats(LESS, SINGLE, x, limit)
}

/// The same for scaling denormals, which is never needed where they are flushed.
fn needs_scaling(b: &mut Builder<'_>, x: Value, bits: u32) -> Value {
    if b.context.kernel.flushes_denormals { b.truth(false) } else { is_below(b, x, bits) }
}

fn scale_if(b: &mut Builder<'_>, condition: Value, format: Format, x: Value, exponent: i32) -> Value {
    if b.function.constant(condition) == Some(0) {
        return x;
    }
    let exponent = b.select_dwords(condition, exponent as u32, 0);
    b.scale(format, x, exponent)
}

/// `op` of `x` and a constant if `condition` holds, and otherwise `x`.
fn apply_if(b: &mut Builder<'_>, condition: Value, op: FloatOp, x: Value, bits: u32) -> Value {
    let changed = b.single_with(op, x, bits);
    b.select(condition, changed, x)
}

pub fn square_root(b: &mut Builder<'_>, format: Format, flags: Flags, x: Value) -> Value {
    let flushes = b.context.kernel.flushes_denormals;
    let hardware = |b: &mut Builder<'_>, x| b.native_float(formats!("V_SQRT"), format, &[x]);
    let (root, scaled) = match format {
        Format::Half => return hardware(b, x),
        Format::Single if flags.has(Flags::APPROXIMATE) || (flags.has(Flags::ONE_ULP) && flushes) => {
            return hardware(b, x);
        }
        Format::Single if flags.has(Flags::INEXACT) => {
            let is_small = is_below(b, x, SMALLEST_NORMAL);
            let scaled = scale_if(b, is_small, format, x, 32);
            let root = hardware(b, scaled);
            return scale_if(b, is_small, format, root, -16);
        }
        Format::Single => {
            let is_small = is_below(b, x, 0x0f80_0000);
            let scaled = apply_if(b, is_small, FloatOp::Multiply, x, 0x4f80_0000);
            let root = if flushes { refined_root(b, format, scaled) } else { nearest_root(b, scaled) };
            (apply_if(b, is_small, FloatOp::Multiply, root, 0x3780_0000), scaled)
        }
        Format::Double => {
            let limit = b.like(x, 1 << 60);
            let is_small = b.compare_floats(LESS, format, x, limit);
            let scaled = scale_if(b, is_small, format, x, 256);
            let root = refined_root(b, format, scaled);
            (scale_if(b, is_small, format, root, -128), scaled)
        }
    };
    let (classes, scalar) =
        (b.dword(OWN_ROOTS), if format == SINGLE { Scalar::Float } else { Scalar::Double });
    let is_own_root = floats::is_in_class(b, scalar, scaled, classes);
    b.select(is_own_root, scaled, root)
}

/// Chooses between the hardware's root and its two neighbours.
fn nearest_root(b: &mut Builder<'_>, x: Value) -> Value {
    let (root, zero) = (b.native_float(formats!("V_SQRT"), SINGLE, &[x]), b.dword(0));
    let mut best = root;
    for (step, outcomes) in [(u64::MAX, LESS | EQUAL), (1, GREATER)] {
        let neighbour = b.with(Op::Add, root, step);
        let error = b.residual(SINGLE, neighbour, root, x);
        let is_better = b.compare_floats(outcomes, SINGLE, error, zero);
        best = b.select(is_better, neighbour, best);
    }
    best
}

/// Goldschmidt's iteration, from the reciprocal root.
fn refined_root(b: &mut Builder<'_>, format: Format, x: Value) -> Value {
    let (guess, half) = (b.native_float(formats!("V_RSQ"), format, &[x]), b.number(format, 0.5));
    let (root, slope) =
        (b.float(FloatOp::Multiply, format, &[x, guess]), b.float(FloatOp::Multiply, format, &[guess, half]));
    let error = b.residual(format, slope, root, half);
    let (mut root, slope) = (
        b.float(FloatOp::Fma, format, &[root, error, root]),
        b.float(FloatOp::Fma, format, &[slope, error, slope]),
    );
    for _ in 0..if format == Format::Double { 2 } else { 1 } {
        let rest = b.residual(format, root, root, x);
        root = b.float(FloatOp::Fma, format, &[rest, slope, root]);
    }
    root
}

/// The bits of the constants for one base of exponentials.
struct Exponential {
    /// The base's binary logarithm, and what rounding left out of it.
    factor: [u32; 2],
    /// Beyond these, the result is zero or infinite.
    limits: [u32; 2],
    /// For the approximate result: below what to add how much, and the factor that undoes it.
    denormal_shift: [u32; 3],
}

const EXP: Exponential = Exponential {
    factor: [0x3fb8_aa3b, 0x32a5_705f],
    limits: [0xc2ce_8ed0, 0x42b1_7218],
    denormal_shift: [0xc2ae_ac50, 0x4280_0000, 0x114b_4ea4],
};
const EXP10: Exponential = Exponential {
    factor: [0x4054_9a78, 0x3397_9a37],
    limits: [0xc233_69f4, 0x421a_209b],
    denormal_shift: [0xc217_b818, 0x4200_0000, 0x0a4f_b11f],
};

/// The bits of the constants for one base of logarithms.
struct Logarithm {
    /// The logarithm of 2, and what cutting it short left out.
    factor: [u32; 2],
    /// The same, rounded, in single and in half precision.
    rounded: [u32; 2],
    /// The logarithm of 2 to the 32.
    of_scale: u32,
}

const LOG: Logarithm =
    Logarithm { factor: [0x3f31_7217, 0x3377_d1cf], rounded: [0x3f31_7218, 0x398c], of_scale: 0x41b1_7218 };
const LOG10: Logarithm =
    Logarithm { factor: [0x3e9a_209a, 0x3284_fbcf], rounded: [0x3e9a_209b, 0x34d1], of_scale: 0x411a_209b };

/// For half and single precision.
pub fn transcendental(b: &mut Builder<'_>, name: &str, format: Format, flags: Flags, x: Value) -> Value {
    let is_approximate = flags.has(Flags::APPROXIMATE);
    match name {
        "sin" | "cos" => {
            let per_radian = b.number(format, 0.5 * std::f64::consts::FRAC_1_PI);
            let mut turns = b.float(FloatOp::Multiply, format, &[x, per_radian]);
            if !b.context.processor().has_full_range_sine() {
                turns = b.native_float(formats!("V_FRACT"), format, &[turns]);
            }
            b.native_float(
                if name == "sin" { formats!("V_SIN") } else { formats!("V_COS") },
                format,
                &[turns],
            )
        }
        "exp2" if format == Format::Half => b.native_float(formats!("V_EXP"), format, &[x]),
        "exp2" => {
            let is_small = needs_scaling(b, x, 0xc2fc_0000);
            let shift = b.select_dwords(is_small, 0x4280_0000, 0x8000_0000);
            let shifted = b.float(FloatOp::Add, SINGLE, &[x, shift]);
            let power = b.native_float(formats!("V_EXP"), SINGLE, &[shifted]);
            scale_if(b, is_small, SINGLE, power, -64)
        }
        "exp" | "exp10" => {
            exponential(b, if name == "exp" { &EXP } else { &EXP10 }, format, is_approximate, x)
        }
        "log2" => logarithm(b, None, format, is_approximate, x),
        _ => logarithm(b, Some(if name == "log" { &LOG } else { &LOG10 }), format, is_approximate, x),
    }
}

fn exponential(
    b: &mut Builder<'_>,
    base: &Exponential,
    format: Format,
    is_approximate: bool,
    x: Value,
) -> Value {
    let power = |b: &mut Builder<'_>, x: Value, factor: u32| {
        let exponent = b.single_with(FloatOp::Multiply, x, factor);
        b.native_float(formats!("V_EXP"), SINGLE, &[exponent])
    };
    if format == Format::Half {
        let wide = b.convert(Number::Float(format), Number::Float(SINGLE), x);
        let result = power(b, wide, base.factor[0]);
        return b.convert(Number::Float(SINGLE), Number::Float(format), result);
    }
    if is_approximate {
        let [limit, shift, undo] = base.denormal_shift;
        let is_small = needs_scaling(b, x, limit);
        let x = apply_if(b, is_small, FloatOp::Add, x, shift);
        let result = if base.factor == EXP.factor {
            power(b, x, base.factor[0])
        } else {
            let parts = [power(b, x, 0x4054_9000), power(b, x, 0x3a27_84bc)];
            b.float(FloatOp::Multiply, SINGLE, &parts)
        };
        return apply_if(b, is_small, FloatOp::Multiply, result, undo);
    }
    let (high, low) = split_product(b, x, base.factor);
    let whole = b.native_float(formats!("V_RNDNE"), SINGLE, &[high]);
    let fraction = b.float_subtract(SINGLE, high, whole);
    let fraction = b.float(FloatOp::Add, SINGLE, &[fraction, low]);
    let result = b.native_float(formats!("V_EXP"), SINGLE, &[fraction]);
    let exponent = b.convert(Number::Float(SINGLE), Number::Integer(Sign::Signed), whole);
    let mut result = b.scale(SINGLE, result, exponent);
    for (outcome, limit, beyond) in [(LESS, base.limits[0], 0), (GREATER, base.limits[1], INFINITY)] {
        let (limit, beyond) = (b.dword(limit), b.dword(beyond));
        let is_beyond = b.compare_floats(outcome, SINGLE, x, limit);
        result = b.select(is_beyond, beyond, result);
    }
    result
}

/// A product with a constant of two parts, as its rounded value and the rest.
fn split_product(b: &mut Builder<'_>, x: Value, factor: [u32; 2]) -> (Value, Value) {
    let [first, second] = factor.map(|bits| b.dword(bits));
    let high = b.float(FloatOp::Multiply, SINGLE, &[x, first]);
    let negated = b.float(FloatOp::Negate, SINGLE, &[high]);
    let lost = b.float(FloatOp::Fma, SINGLE, &[x, first, negated]);
    (high, b.float(FloatOp::Fma, SINGLE, &[x, second, lost]))
}

/// With no `base` it is the binary one.
fn logarithm(
    b: &mut Builder<'_>,
    base: Option<&Logarithm>,
    format: Format,
    is_approximate: bool,
    x: Value,
) -> Value {
    if format == Format::Half {
        let binary = b.native_float(formats!("V_LOG"), format, &[x]);
        let Some(factor) = base.map(|base| b.dword(base.rounded[1])) else { return binary };
        return b.float(FloatOp::Multiply, format, &[binary, factor]);
    }
    let is_small = needs_scaling(b, x, SMALLEST_NORMAL);
    let scaled = scale_if(b, is_small, SINGLE, x, 32);
    let binary = b.native_float(formats!("V_LOG"), SINGLE, &[scaled]);
    let of_scale = base.map_or(0x4200_0000, |base| base.of_scale);
    let correction = b.select_dwords(is_small, of_scale | 0x8000_0000, 0x8000_0000);
    let result = match base {
        None => binary,
        Some(base) if is_approximate => {
            let factor = b.dword(base.rounded[0]);
            return b.float(FloatOp::Fma, SINGLE, &[binary, factor, correction]);
        }
        Some(base) => {
            let (high, low) = split_product(b, binary, base.factor);
            let (product, size) =
                (b.float(FloatOp::Add, SINGLE, &[high, low]), b.float(FloatOp::Absolute, SINGLE, &[binary]));
            let is_finite = is_below(b, size, INFINITY);
            b.select(is_finite, product, binary)
        }
    };
    b.float(FloatOp::Add, SINGLE, &[result, correction])
}
