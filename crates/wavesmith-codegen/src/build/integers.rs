//! Rules for arithmetic on integers, and for their halves. A constant operand is the second where that can be chosen.

use super::builder::Builder;
use crate::{
    ir::{Op, Type, Value},
    source::{Flags, Sign},
};

impl Builder<'_> {
    pub(super) fn simplify_add(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let (function, ty) = (&self.function, self.ty(a));
        let Some(constant) = function.constant(b) else {
            for (one, other) in [(a, b), (b, a)] {
                match function.binary(one, Op::Subtract) {
                    Some((minuend, subtrahend)) if subtrahend == other => return Some(minuend),
                    Some((minuend, subtrahend)) if function.constant(minuend) == Some(0) => {
                        let flags = flags & function.node(one).flags & Flags::NO_SIGNED_WRAP;
                        return Some(self.make(Op::Subtract, ty, flags, &[other, subtrahend]));
                    }
                    _ => {}
                }
            }
            return None;
        };
        if constant == 0 {
            return Some(a);
        }
        let (inner, earlier) = function.with_constant(a, Op::Add)?;
        let sum = earlier.wrapping_add(constant);
        let is_exact = ty.signed(earlier).checked_add(ty.signed(constant)) == Some(ty.signed(sum));
        let kept = Flags::NO_UNSIGNED_WRAP | Flags::NO_SIGNED_WRAP.when(is_exact);
        let flags = flags & function.node(a).flags & kept;
        let sum = self.constant(ty, sum);
        Some(self.make(Op::Add, ty, flags, &[inner, sum]))
    }

    pub(super) fn simplify_subtract(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let (function, ty) = (&self.function, self.ty(a));
        if let Some(constant) = function.constant(b) {
            let negated = constant.wrapping_neg() & ty.mask();
            let flags = flags & Flags::NO_SIGNED_WRAP.when(negated != constant);
            let negated = self.constant(ty, negated);
            return Some(self.make(Op::Add, ty, flags, &[a, negated]));
        }
        let ((a_root, a_offset), (b_root, b_offset)) = (self.root_and_offset(a), self.root_and_offset(b));
        if a_root == b_root {
            return Some(self.constant(ty, a_offset.wrapping_sub(b_offset) as u64));
        }
        if let (Some(minuend), Some((inner, added))) =
            (function.constant(a), function.with_constant(b, Op::Add))
        {
            let difference = minuend.wrapping_sub(added);
            let is_exact = ty.signed(minuend).checked_sub(ty.signed(added)) == Some(ty.signed(difference));
            let flags = flags & function.node(b).flags & Flags::NO_SIGNED_WRAP.when(is_exact);
            let difference = self.constant(ty, difference);
            return Some(self.make(Op::Subtract, ty, flags, &[difference, inner]));
        }
        match function.binary(a, Op::Add).or(function.binary(a, Op::Offset))? {
            (first, second) if first == b => Some(second),
            (first, second) if second == b => Some(first),
            _ => None,
        }
    }

    /// A value, and the constant that was added to it to give `value`.
    pub fn root_and_offset(&self, value: Value) -> (Value, i64) {
        let function = &self.function;
        match function.with_constant(value, Op::Offset).or(function.with_constant(value, Op::Add)) {
            Some((root, offset)) => (root, self.ty(value).signed(offset)),
            None => (value, 0),
        }
    }

    pub(super) fn simplify_multiply(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let ty = self.ty(a);
        let Some(factor) = self.function.constant(b) else {
            let (condition, other) =
                self.truth_in(a).map(|it| (it, b)).or(self.truth_in(b).map(|it| (it, a)))?;
            let zero = self.constant(ty, 0);
            return Some(self.select(condition, other, zero));
        };
        if factor == 0 {
            return Some(b);
        }
        if factor == ty.mask() {
            let zero = self.constant(ty, 0);
            return Some(self.make(Op::Subtract, ty, flags & Flags::NO_SIGNED_WRAP, &[zero, a]));
        }
        if factor.is_power_of_two() {
            let flags = if ty.signed(factor) < 0 { Flags::NONE } else { flags };
            let amount = self.dword(factor.trailing_zeros());
            return Some(self.make(Op::ShiftLeft, ty, flags, &[a, amount]));
        }
        let (inner, earlier) = self.function.with_constant(a, Op::Multiply)?;
        let product = earlier.wrapping_mul(factor);
        let is_exact = ty.signed(earlier).checked_mul(ty.signed(factor)) == Some(ty.signed(product));
        let flags = flags & self.function.node(a).flags & Flags::NO_SIGNED_WRAP.when(is_exact);
        let product = self.constant(ty, product);
        Some(self.make(Op::Multiply, ty, flags, &[inner, product]))
    }

    /// The truth value that `number` is 1 or 0 for.
    fn truth_in(&self, number: Value) -> Option<Value> {
        let function = &self.function;
        let (condition, yes) = function.binary(number, Op::Select)?;
        (function.constant(yes)? == 1 && function.constant(function.operand(number, 2))? == 0)
            .then_some(condition)
    }

    pub(super) fn simplify_division(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (dividend, divisor) = (self.function.facts(a), self.function.facts(b));
        let is_quotient = matches!(op, Op::Divide(_));
        let unsigned = if is_quotient { Op::Divide(Sign::Unsigned) } else { Op::Remainder(Sign::Unsigned) };
        if op != unsigned {
            return (dividend.min >= 0 && divisor.min >= 0).then(|| self.binary(unsigned, a, b));
        }
        if dividend.range(Sign::Unsigned).1 < divisor.range(Sign::Unsigned).0 {
            return Some(if is_quotient { self.like(a, 0) } else { a });
        }
        if self.ty(a) == Type::B64 && dividend.fits(32, Sign::Unsigned) && divisor.fits(32, Sign::Unsigned) {
            let (a, b) = (self.low(a), self.low(b));
            let narrow = self.binary(op, a, b);
            return Some(self.resize(narrow, Type::B64, Sign::Unsigned));
        }
        let bits = self.function.constant(b).filter(|it| it.is_power_of_two())?.trailing_zeros();
        Some(if is_quotient { self.shift_right(Sign::Unsigned, a, bits) } else { self.keep_low(a, bits) })
    }

    pub(super) fn simplify_extreme(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (Op::Min(sign) | Op::Max(sign)) = op else { return None };
        let (first, second) = (self.function.facts(a).range(sign), self.function.facts(b).range(sign));
        let (less, greater) = match (a == b || first.1 <= second.0, second.1 <= first.0) {
            (true, _) => (a, b),
            (_, true) => (b, a),
            _ => return None,
        };
        Some(if op == Op::Min(sign) { less } else { greater })
    }

    /// Moves casts and constants outward, so that accesses can see them.
    pub(super) fn simplify_offset(&mut self, address: Value, distance: Value) -> Option<Value> {
        let constant = self.function.constant(distance);
        if constant == Some(0) {
            return Some(address);
        }
        if let op @ Op::ToGeneric(_) = self.function.op(address) {
            let (inner, distance) = (self.function.operand(address, 0), self.low(distance));
            let moved = self.binary(Op::Offset, inner, distance);
            return Some(self.unary(op, Type::B64, moved));
        }
        let (root, earlier) = self.function.with_constant(address, Op::Offset)?;
        Some(match constant {
            Some(constant) => self.with(Op::Offset, root, earlier.wrapping_add(constant)),
            None => {
                let moved = self.binary(Op::Offset, root, distance);
                self.with(Op::Offset, moved, earlier)
            }
        })
    }

    pub(super) fn simplify_pair(&mut self, low: Value, high: Value) -> Option<Value> {
        let whole = self.function.unary(low, Op::Low)?;
        (self.function.unary(high, Op::High) == Some(whole)).then_some(whole)
    }

    /// The dword that `value` extends, and how.
    pub fn extended(&self, value: Value) -> Option<(Value, Sign)> {
        match self.function.with_constant(value, Op::Pair) {
            Some((low, 0)) => Some((low, Sign::Unsigned)),
            _ => Some((self.function.unary(value, Op::Widen)?, Sign::Signed)),
        }
    }

    /// Whether the low half of `value` needs no work on 64 bits.
    fn has_cheap_low(&self, value: Value, depth: u32) -> bool {
        let function = &self.function;
        match function.op(value) {
            Op::Add | Op::Subtract | Op::Multiply | Op::And | Op::Or | Op::Xor => {
                depth > 0
                    && function.operands(value).iter().all(|&operand| self.has_cheap_low(operand, depth - 1))
            }
            Op::ShiftLeft => {
                let is_short = function.facts(function.operand(value, 1)).fits(5, Sign::Unsigned);
                is_short && depth > 0 && self.has_cheap_low(function.operand(value, 0), depth - 1)
            }
            op => matches!(op, Op::Constant(_) | Op::Pair | Op::Widen | Op::Parameter | Op::Result),
        }
    }

    pub(super) fn simplify_low(&mut self, a: Value) -> Option<Value> {
        let op = self.function.op(a);
        match (op, self.function.operands(a)) {
            (Op::Pair | Op::Widen, &[low, ..]) => Some(low),
            (Op::ShiftRight(sign), &[wide, amount]) => {
                let amount = self.function.constant(amount).filter(|&amount| amount >= 32)?;
                let high = self.high(wide);
                Some(self.shift_right(sign, high, amount as u32 - 32))
            }
            (_, &[first, second]) if self.narrows && self.has_cheap_low(a, 4) => {
                let first = self.low(first);
                let second = if op == Op::ShiftLeft { second } else { self.low(second) };
                Some(self.binary(op, first, second))
            }
            _ => None,
        }
    }

    pub(super) fn simplify_high(&mut self, a: Value) -> Option<Value> {
        match (self.function.op(a), self.function.operands(a)) {
            (Op::Pair, &[_, high]) => Some(high),
            (Op::Widen, &[low]) => Some(self.shift_right(Sign::Signed, low, 31)),
            _ => None,
        }
    }
}
