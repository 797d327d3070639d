//! Arithmetic in single precision that reads halves as they are, or gives one, without a conversion of its own.

use super::{
    emit::{Needs, Source},
    selector::Selector,
};
use crate::{
    ir::{
        FloatOp, Format, Number, Op, Value,
        modifier::{HIGH_FROM_HIGH, LOW_FROM_HIGH, NEGATE},
    },
    machine::Virtual,
    unsupported::Result,
};

const HALF: Number = Number::Float(Format::Half);
const SINGLE: Number = Number::Float(Format::Single);

impl Selector<'_> {
    /// The half that `operand` is widened from.
    fn half_in(&self, operand: Value) -> Option<Value> {
        self.function.unary(self.without_sign_changes(operand, Format::Single).0, Op::Convert(HALF, SINGLE))
    }

    pub fn is_mixed(&self, value: Value) -> bool {
        let (function, operands) = (self.function, self.function.operands(value));
        let has_no_constant = operands.iter().all(|&it| function.constant(it).is_none());
        match function.op(value) {
            Op::Float(FloatOp::Fma, Format::Single) => {
                has_no_constant && operands.iter().any(|&it| self.half_in(it).is_some())
            }
            Op::Float(FloatOp::Add, Format::Single) => {
                has_no_constant
                    && operands.iter().any(|&it| self.half_in(it).is_some() && self.usage.count(it) == 1)
            }
            Op::Convert(SINGLE, HALF) => {
                matches!(
                    function.op(operands[0]),
                    Op::Float(FloatOp::Fma | FloatOp::Multiply, Format::Single)
                ) && self.usage.is_only_user(value, operands[0])
            }
            _ => false,
        }
    }

    pub fn mixed(&mut self, value: Value) -> Result<Virtual> {
        let (function, narrowed) = (self.function, self.function.unary(value, Op::Convert(SINGLE, HALF)));
        let operation = narrowed.unwrap_or(value);
        let mut sources = self.sources_of(operation);
        for (source, &operand) in sources.iter_mut().zip(function.operands(operation)) {
            if let Some(half) = self.half_in(operand) {
                let upper = function.upper_half_of(half);
                let modifiers = source.modifiers | HIGH_FROM_HIGH | upper.map_or(0, |_| LOW_FROM_HIGH);
                *source = Source { modifiers, ..self.half(upper.unwrap_or(half), 0) };
            }
            // A constant would be taken for a half.
            source.needs = Needs::Register;
        }
        match function.op(operation) {
            Op::Float(FloatOp::Add, _) => {
                sources.insert(1, Source::number(1f32.to_bits().into()).needing(Needs::Register))
            }
            Op::Float(FloatOp::Multiply, _) => {
                sources.push(Source { modifiers: NEGATE, ..Source::number(0) })
            }
            _ => {}
        }
        self.push_vector(if narrowed.is_some() { "V_FMA_MIXLO_F16" } else { "V_FMA_MIX_F32" }, 1, &sources)
    }
}
