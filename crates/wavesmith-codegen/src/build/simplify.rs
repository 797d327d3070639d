//! The way in for every node: folds constants, orders operands, and tries the rules.

use super::builder::Builder;
use crate::{
    ir::{Facts, Format, Op, Type, Value, evaluate},
    source::{Flags, Sign},
};
use smallvec::SmallVec;

impl Builder<'_> {
    /// A value that equals `op` of `operands`.
    pub fn make(&mut self, op: Op, ty: Type, mut flags: Flags, operands: &[Value]) -> Value {
        if let Op::Constant(bits) = op {
            return self.constant(ty, bits);
        }
        if op.is_pinned() {
            return self.make_pinned(op, ty, operands);
        }
        let mut operands: SmallVec<[Value; 4]> = operands.into();
        for (index, operand) in operands.iter_mut().enumerate() {
            if op != Op::Select && self.function.is_undefined(*operand) {
                *operand = self.like(*operand, 0);
            } else if op.operand_format(index) == Some(Format::Half) {
                *operand = self.only_bits(*operand, 0xffff);
            }
        }
        if let Some(bits) = self.fold(op, &operands) {
            return self.constant(ty, bits);
        }
        if op.is_commutative() && self.rank(operands[0]) > self.rank(operands[1]) {
            operands.swap(0, 1);
        }
        if matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::ShiftLeft) {
            let (a, b) = (self.function.facts(operands[0]), self.function.facts(operands[1]));
            flags = flags | Facts::proven_flags(op, ty, a, b);
        }
        self.simplify(op, ty, flags, &operands).unwrap_or_else(|| self.place(op, ty, flags, &operands))
    }

    fn fold(&self, op: Op, operands: &[Value]) -> Option<u64> {
        let mut constants = [0; 4];
        for (constant, &operand) in constants.iter_mut().zip(operands) {
            *constant = self.function.constant(operand)?;
        }
        evaluate(op, self.ty(*operands.first()?), &constants[..operands.len()])
    }

    /// Constants come last.
    pub(super) fn rank(&self, value: Value) -> (bool, Value) {
        (self.function.constant(value).is_some(), value)
    }

    fn simplify(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Option<Value> {
        if let Some(chosen) =
            self.through_select(op, ty, operands).or_else(|| self.as_logic(op, ty, operands))
        {
            return Some(chosen);
        }
        match (op, operands) {
            (Op::Add, &[a, b]) => self.simplify_add(a, b, flags),
            (Op::Subtract, &[a, b]) => self.simplify_subtract(a, b, flags),
            (Op::Multiply, &[a, b]) => self.simplify_multiply(a, b, flags),
            (Op::Divide(_) | Op::Remainder(_), &[a, b]) => self.simplify_division(op, a, b),
            (Op::Min(_) | Op::Max(_), &[a, b]) => self.simplify_extreme(op, a, b),
            (Op::Offset, &[a, b]) => self.simplify_offset(a, b),
            (Op::And | Op::Or | Op::Xor, &[a, b]) if ty == Type::Bool => self.simplify_logic(op, a, b),
            (Op::And, &[a, b]) => self.simplify_and(a, b),
            (Op::Or, &[a, b]) => self.simplify_or(a, b),
            (Op::Xor, &[a, b]) => self.simplify_xor(a, b),
            (Op::ShiftLeft | Op::ShiftRight(_), &[a, b]) => self.simplify_shift(op, a, b, flags),
            (Op::Funnel, &[high, low, amount]) => self.simplify_funnel(high, low, amount),
            (Op::SignExtend(bits), &[a]) => self.simplify_sign_extension(a, bits.into()),
            (Op::Pair, &[low, high]) => self.simplify_pair(low, high),
            (Op::Low, &[a]) => self.simplify_low(a),
            (Op::High, &[a]) => self.simplify_high(a),
            (Op::Widen, &[a]) if self.function.facts(a).min >= 0 => {
                Some(self.resize(a, Type::B64, Sign::Unsigned))
            }
            (Op::Freeze, &[a]) if ty == Type::Bool || self.function.facts(a) == Facts::unknown(ty) => Some(a),
            (Op::Compare(relation), &[a, b]) => self.simplify_comparison(relation, a, b),
            (Op::Select, &[condition, a, b]) => self.simplify_select(condition, a, b),
            (Op::Float(operation, format), _) => self.simplify_float(operation, format, flags, operands),
            (Op::CompareFloats(outcomes @ (0 | 15), _), _) => Some(self.truth(outcomes != 0)),
            (Op::Convert(from, to), &[a]) => self.simplify_conversion(from, to, a),
            _ => None,
        }
    }

    /// Applies `op` to each choice of a selection between constants, if its other operands are constants too.
    fn through_select(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let (&first, rest) = operands.split_first()?;
        let function = &self.function;
        if op == Op::Select || function.op(first) != Op::Select {
            return None;
        }
        // A comparison leaves only logic, so it is worth following further.
        let depth = if ty == Type::Bool { 4 } else { 1 };
        if !self.chooses_constants(first, depth) || rest.iter().any(|&it| function.constant(it).is_none()) {
            return None;
        }
        let &[condition, a, b] = function.operands(first) else { return None };
        let with =
            |choice: Value| [choice].into_iter().chain(rest.iter().copied()).collect::<SmallVec<[_; 4]>>();
        if depth == 1 {
            let (a, b) = (self.fold(op, &with(a))?, self.fold(op, &with(b))?);
            let (a, b) = (self.constant(ty, a), self.constant(ty, b));
            return Some(self.select(condition, a, b));
        }
        let (a, b) = (self.make(op, ty, Flags::NONE, &with(a)), self.make(op, ty, Flags::NONE, &with(b)));
        Some(self.select(condition, a, b))
    }

    /// `op` of two selections between constants, as logic on their conditions, if it has only two outcomes.
    fn as_logic(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let &[a, b] = operands else { return None };
        let choice = |value| (self.function.op(value) == Op::Select).then(|| self.function.operands(value));
        let (&[first, a_yes, a_no], &[second, b_yes, b_no]) = (choice(a)?, choice(b)?) else { return None };
        let [both, only_first, only_second, neither] =
            [[a_yes, b_yes], [a_yes, b_no], [a_no, b_yes], [a_no, b_no]].map(|pair| self.fold(op, &pair));
        let (logic, yes, no) = match (both?, only_first?, only_second?, neither?) {
            (both, one, other, neither) if one == other && one == neither => (Op::And, both, neither),
            (both, one, other, neither) if one == other && one == both => (Op::Or, both, neither),
            (both, one, other, neither) if one == other && both == neither => (Op::Xor, one, neither),
            _ => return None,
        };
        let (condition, yes, no) =
            (self.binary(logic, first, second), self.constant(ty, yes), self.constant(ty, no));
        Some(self.select(condition, yes, no))
    }

    pub(super) fn chooses_constants(&self, value: Value, depth: u32) -> bool {
        match (self.function.op(value), self.function.operands(value)) {
            (Op::Select, &[_, a, b]) => {
                depth > 0 && self.chooses_constants(a, depth - 1) && self.chooses_constants(b, depth - 1)
            }
            (op, _) => matches!(op, Op::Constant(_)),
        }
    }
}
