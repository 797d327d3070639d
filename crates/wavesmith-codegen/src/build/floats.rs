//! Rules for floating-point numbers. Unless a flag allows more, they change at most the payload of a NaN.

use super::builder::Builder;
use crate::{
    ir::{FloatOp, Format, NativeKind, Number, Op, Type, Value, float_bits, float_value, formats},
    source::{EQUAL, Flags, GREATER, LESS, Sign},
};

impl Builder<'_> {
    pub fn float_constant(&self, format: Format, value: Value) -> Option<f64> {
        float_value(format, self.function.constant(value)?)
    }

    pub(super) fn simplify_float(
        &mut self,
        op: FloatOp,
        format: Format,
        flags: Flags,
        operands: &[Value],
    ) -> Option<Value> {
        let a = operands[0];
        let inner = |op| self.function.unary(a, Op::Float(op, format));
        let second = operands.get(1).and_then(|&b| self.float_constant(format, b));
        let is_neutral =
            |number: f64| number == 0.0 && (number.is_sign_negative() || flags.has(Flags::NO_SIGNED_ZEROS));
        // Arithmetic that changes nothing else still flushes a denormal.
        let flushes = format == Format::Single && self.context.kernel.flushes_denormals;
        let keeps_operand = !flushes || self.is_canonical(a, format, 2);
        match (op, second) {
            (FloatOp::Negate, _) => inner(FloatOp::Negate),
            (FloatOp::Absolute, _) => {
                let magnitude = inner(FloatOp::Negate).or(inner(FloatOp::Absolute))?;
                Some(self.float(op, format, &[magnitude]))
            }
            (FloatOp::Canonicalize, _) => self.is_canonical(a, format, 3).then_some(a),
            (FloatOp::Add, Some(number)) if is_neutral(number) && keeps_operand => Some(a),
            (FloatOp::Multiply | FloatOp::Divide, Some(1.0)) if keeps_operand => Some(a),
            (FloatOp::Multiply, Some(-1.0)) if keeps_operand => {
                Some(self.float(FloatOp::Negate, format, &[a]))
            }
            (FloatOp::Multiply, Some(number)) => {
                let (positive, factor) = (inner(FloatOp::Negate)?, self.number(format, -number));
                Some(self.make(Op::Float(op, format), format.ty(), flags, &[positive, factor]))
            }
            (FloatOp::Divide, Some(number)) => {
                let is_power_of_two = number.to_bits() << 12 == 0;
                let reciprocal = float_value(format, float_bits(format, 1.0 / number))?;
                let is_normal =
                    reciprocal.is_normal() && (format != Format::Half || reciprocal.abs() >= 2f64.powi(-14));
                if !is_normal || !(is_power_of_two || flags.has(Flags::RECIPROCAL)) {
                    return None;
                }
                let factor = self.number(format, reciprocal);
                Some(self.make(Op::Float(FloatOp::Multiply, format), format.ty(), flags, &[a, factor]))
            }
            (FloatOp::Fma, Some(1.0)) => {
                Some(self.make(Op::Float(FloatOp::Add, format), format.ty(), flags, &[a, operands[2]]))
            }
            (FloatOp::Fma, _) if self.float_constant(format, operands[2]).is_some_and(is_neutral) => {
                Some(self.float(FloatOp::Multiply, format, &operands[..2]))
            }
            _ => None,
        }
    }

    /// `x > c ? x : c` and its like for a constant, as a maximum or a minimum. Those too give the constant for a NaN.
    pub(super) fn as_float_bound(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let Op::CompareFloats(outcomes, format) = self.function.op(condition) else { return None };
        let (outcomes, x, bound) =
            if self.function.constant(a).is_some() { (outcomes ^ 15, b, a) } else { (outcomes, a, b) };
        let (above, below) = match self.function.operands(condition) {
            compared if compared == [x, bound] => (GREATER, LESS),
            compared if compared == [bound, x] => (LESS, GREATER),
            _ => return None,
        };
        // Zeros compare as equal, but a maximum prefers the positive one.
        let (number, bits) = (self.float_constant(format, bound)?, self.function.constant(bound)?);
        let op = match outcomes {
            _ if outcomes == above && bits == 0 => FloatOp::Max,
            _ if number != 0.0 && outcomes & !EQUAL == above => FloatOp::Max,
            _ if number != 0.0 && outcomes & !EQUAL == below => FloatOp::Min,
            _ => return None,
        };
        self.is_canonical(x, format, 3).then(|| self.float(op, format, &[x, bound]))
    }

    /// Whether `value` is no signalling NaN, and no denormal that the mode flushes.
    pub fn is_canonical(&self, value: Value, format: Format, depth: u32) -> bool {
        let operands = self.function.operands(value);
        let all =
            |values: &[Value]| depth > 0 && values.iter().all(|&it| self.is_canonical(it, format, depth - 1));
        match self.function.op(value) {
            Op::Constant(bits) => float_value(format, bits).is_some(),
            Op::Float(FloatOp::Negate | FloatOp::Absolute, own) => own == format && all(operands),
            Op::Select => all(&operands[1..]),
            Op::Float(_, own)
            | Op::Convert(_, Number::Float(own))
            | Op::Native(_, NativeKind::Float(own) | NativeKind::Scale(own)) => own == format,
            _ => false,
        }
    }

    pub(super) fn simplify_conversion(&mut self, from: Number, to: Number, a: Value) -> Option<Value> {
        const HALF: Number = Number::Float(Format::Half);
        if to != HALF {
            return None;
        }
        let widened = |builder: &Self, value| builder.function.unary(value, Op::Convert(HALF, from));
        if let Some(half) = widened(self, a) {
            return Some(half);
        }
        // Single precision is so much wider that rounding twice gives the same as rounding once.
        let Op::Float(op @ (FloatOp::Add | FloatOp::Multiply), _) = self.function.op(a) else { return None };
        let halves =
            [widened(self, self.function.operand(a, 0))?, widened(self, self.function.operand(a, 1))?];
        Some(self.float(op, Format::Half, &halves))
    }
}

/// Operations on the exponent.
impl Builder<'_> {
    /// `x` times 2 to the power of a dword.
    pub fn scale(&mut self, format: Format, x: Value, mut exponent: Value) -> Value {
        if format == Format::Half {
            exponent = self.with(Op::Max(Sign::Signed), exponent, i64::from(i16::MIN) as u64);
            exponent = self.with(Op::Min(Sign::Signed), exponent, i16::MAX as u64);
        }
        let op = Op::Native(format.choose(formats!("V_LDEXP")), NativeKind::Scale(format));
        self.make(op, format.ty(), Flags::NONE, &[x, exponent])
    }

    /// As C's `frexp` gives them.
    pub fn fraction_and_exponent(&mut self, format: Format, x: Value) -> [Value; 2] {
        let name = format.choose(["V_FREXP_EXP_I16_F16", "V_FREXP_EXP_I32_F32", "V_FREXP_EXP_I32_F64"]);
        let exponent = self.unary(Op::Native(name, NativeKind::Inspect(format)), Type::B32, x);
        let exponent = if format == Format::Half { self.extend_sign(exponent, 16) } else { exponent };
        [self.native_float(formats!("V_FREXP_MANT"), format, &[x]), exponent]
    }
}
