//! Rules for comparisons, logic and selections.

use super::builder::Builder;
use crate::{
    ir::{Format, Op, Segment, Type, Value},
    source::{Relation, Sign},
};

impl Builder<'_> {
    pub(super) fn simplify_comparison(&mut self, relation: Relation, a: Value, b: Value) -> Option<Value> {
        if self.rank(a) > self.rank(b) {
            return Some(self.compare(relation.swapped(), b, a));
        }
        if let Some(outcome) = self.known_outcome(relation, a, b) {
            return Some(self.truth(outcome));
        }
        let (function, ty) = (&self.function, self.ty(a));
        let (first, second) = (function.facts(a), function.facts(b));
        if let Op::ToGeneric(_) = function.op(a)
            && function.op(b) == function.op(a)
        {
            return Some(self.compare(relation, function.operand(a, 0), function.operand(b, 0)));
        }
        for sign in [Sign::Unsigned, Sign::Signed] {
            if ty == Type::B64 && first.fits(32, sign) && second.fits(32, sign) {
                let (a, b) = (self.low(a), self.low(b));
                let relation = if sign == Sign::Unsigned { relation.with_sign(sign) } else { relation };
                return Some(self.compare(relation, a, b));
            }
        }
        let constant = function.constant(b).filter(|_| relation.sign().is_none())?;
        match (function.op(a), function.operands(a)) {
            (Op::Subtract | Op::Xor, &[one, other]) if constant == 0 => {
                Some(self.compare(relation, one, other))
            }
            _ => None,
        }
    }

    fn known_outcome(&self, relation: Relation, a: Value, b: Value) -> Option<bool> {
        let function = &self.function;
        let sign = relation.sign().unwrap_or(Sign::Signed);
        let (first, second) = (function.facts(a).range(sign), function.facts(b).range(sign));
        match relation {
            Relation::Equal => {
                let ((a_root, a_offset), (b_root, b_offset)) =
                    (self.root_and_offset(a), self.root_and_offset(b));
                let constant = function.constant(b);
                let differ = first.1 < second.0
                    || second.1 < first.0
                    || constant.is_some_and(|bits| bits & !function.facts(a).possible != 0)
                    || (constant == Some(0) && self.is_never_null(a));
                if a_root == b_root { Some(a_offset == b_offset) } else { differ.then_some(false) }
            }
            Relation::Less(_) if first.1 < second.0 || self.is_whole_group(relation, a, b) => Some(true),
            Relation::Less(_) => (a == b || first.0 >= second.1).then_some(false),
            Relation::Greater(_) => self.known_outcome(relation.swapped(), b, a),
            _ => self.known_outcome(relation.inverse(), a, b).map(|outcome| !outcome),
        }
    }

    fn is_never_null(&self, address: Value) -> bool {
        let function = &self.function;
        match function.op(address) {
            Op::ToGeneric(_) => function.is_in_variable(function.operand(address, 0)),
            Op::Variable(_) => self.ty(address) == Type::B64,
            _ => false,
        }
    }

    /// The library asks whether a work-group comes before the last, partial one. With uniform groups there is none.
    fn is_whole_group(&self, relation: Relation, id: Value, count: Value) -> bool {
        let Op::GroupId(axis) = self.function.op(id) else { return false };
        self.context.kernel.has_uniform_groups
            && relation == Relation::Less(Sign::Unsigned)
            && self.function.op(count) == Op::Preloaded(Segment::Hidden, 4 * u32::from(axis))
    }

    pub(super) fn simplify_logic(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let function = &self.function;
        match (op, function.constant(b)) {
            (Op::And, Some(1)) | (Op::Or | Op::Xor, Some(0)) => return Some(a),
            (Op::And | Op::Or, Some(_)) => return Some(b),
            (_, Some(_)) => return self.simplify_not(a),
            _ if a == b => return Some(if op == Op::Xor { self.truth(false) } else { a }),
            _ if self.function.are_opposites(a, b) => return Some(self.truth(op != Op::And)),
            (Op::Xor, _) => return None,
            _ => {}
        }
        let dual = if op == Op::And { Op::Or } else { Op::And };
        for (one, other) in [(a, b), (b, a)] {
            if function.binary(other, op).is_some_and(|(first, second)| first == one || second == one) {
                return Some(other);
            }
            let Some((first, second)) = function.binary(other, dual) else { continue };
            for (part, rest) in [(first, second), (second, first)] {
                if part == one {
                    return Some(one);
                }
                if self.function.are_opposites(part, one) {
                    return Some(self.binary(op, one, rest));
                }
            }
        }
        None
    }

    fn simplify_not(&mut self, a: Value) -> Option<Value> {
        match (self.function.op(a), self.function.operands(a)) {
            (Op::Compare(relation), &[one, other]) => Some(self.compare(relation.inverse(), one, other)),
            (Op::CompareFloats(outcomes, format), &[one, other]) => {
                Some(self.compare_floats(outcomes ^ 15, format, one, other))
            }
            _ => self.function.with_constant(a, Op::Xor).map(|(inner, _)| inner),
        }
    }

    pub(super) fn simplify_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let function = &self.function;
        if function.constant(condition) == Some(0) || function.is_undefined(condition) {
            return Some(b);
        }
        if function.constant(condition).is_some() || a == b || function.is_undefined(b) {
            return Some(a);
        }
        if function.is_undefined(a) {
            return Some(b);
        }
        if self.ty(a) == Type::Bool {
            return Some(self.select_by_logic(condition, a, b));
        }
        if let Some((inner, _)) = function.with_constant(condition, Op::Xor) {
            return Some(self.select(inner, b, a));
        }
        let decided = |value: Value, side: usize| match function.binary(value, Op::Select) {
            Some((inner, _)) if inner == condition => function.operand(value, side),
            _ => value,
        };
        if (decided(a, 1), decided(b, 2)) != (a, b) {
            return Some(self.select(condition, decided(a, 1), decided(b, 2)));
        }
        if let op @ Op::ToGeneric(_) = function.op(a)
            && function.op(b) == op
        {
            let inner = self.select(condition, function.operand(a, 0), function.operand(b, 0));
            return Some(self.unary(op, Type::B64, inner));
        }
        // Most users of a half ignore the upper bits, so one mask after the selection often vanishes.
        let is_masked =
            |choice| function.with_constant(choice, Op::And).is_some_and(|(_, mask)| mask == 0xffff);
        if matches!(function.op(condition), Op::CompareFloats(_, Format::Half))
            && (is_masked(a) || is_masked(b))
            && [a, b].iter().all(|&choice| function.facts(choice).fits(16, Sign::Unsigned))
        {
            let (a, b) = (self.only_bits(a, 0xffff), self.only_bits(b, 0xffff));
            let chosen = self.select(condition, a, b);
            return Some(self.keep_low(chosen, 16));
        }
        let Op::Compare(relation) = function.op(condition) else {
            return self.as_float_bound(condition, a, b);
        };
        let relation = match function.operands(condition) {
            compared if compared == [a, b] => relation,
            compared if compared == [b, a] => relation.swapped(),
            _ => return None,
        };
        match relation {
            Relation::Less(sign) | Relation::LessOrEqual(sign) => Some(self.binary(Op::Min(sign), a, b)),
            Relation::Greater(sign) | Relation::GreaterOrEqual(sign) => {
                Some(self.binary(Op::Max(sign), a, b))
            }
            Relation::Equal | Relation::NotEqual => None,
        }
    }

    fn select_by_logic(&mut self, condition: Value, a: Value, b: Value) -> Value {
        match (self.function.constant(a), self.function.constant(b)) {
            (Some(1), _) => self.binary(Op::Or, condition, b),
            (_, Some(0)) => self.binary(Op::And, condition, a),
            (_, Some(_)) => {
                let opposite = self.not(condition);
                self.binary(Op::Or, opposite, a)
            }
            _ => {
                let opposite = self.not(condition);
                let (taken, other) = (self.binary(Op::And, condition, a), self.binary(Op::And, opposite, b));
                self.binary(Op::Or, taken, other)
            }
        }
    }
}
