//! Rules for masks and shifts.

use super::builder::Builder;
use crate::{
    ir::{Op, Type, Value},
    source::{Flags, Sign},
};

impl Builder<'_> {
    /// A value that may be simpler than `value`, and has the same `bits`.
    pub fn only_bits(&mut self, value: Value, bits: u64) -> Value {
        let function = &self.function;
        let matters = |operand: Value| function.facts(operand).possible & bits != 0;
        let simpler = match (function.op(value), function.operands(value)) {
            (Op::Constant(constant), _) if constant & !bits != 0 && bits == 0xffff => {
                return self.like(value, constant & bits);
            }
            (Op::And, &[a, b]) if function.constant(b).is_some_and(|mask| bits & !mask == 0) => a,
            (Op::Or | Op::Xor, &[a, b]) if !matters(b) => a,
            (Op::Or | Op::Xor, &[a, b]) if !matters(a) => b,
            (Op::SignExtend(width), &[a]) if bits >> width == 0 => a,
            _ => return value,
        };
        self.only_bits(simpler, bits)
    }

    /// The same, also looking into the operands of arithmetic, whose low bits depend only on theirs.
    pub(super) fn only_low_bits(&mut self, value: Value, bits: u64) -> Value {
        let value = self.only_bits(value, bits);
        let op = self.function.op(value);
        if !matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Or | Op::Xor | Op::ShiftLeft) {
            return value;
        }
        let below = u64::MAX >> bits.leading_zeros().min(63);
        let operands = [self.function.operand(value, 0), self.function.operand(value, 1)];
        let mut simpler = operands;
        for operand in &mut simpler[..if op == Op::ShiftLeft { 1 } else { 2 }] {
            if self.function.constant(*operand).is_none() {
                *operand = self.only_bits(*operand, below);
            }
        }
        if simpler == operands { value } else { self.binary(op, simpler[0], simpler[1]) }
    }

    pub(super) fn simplify_and(&mut self, a: Value, b: Value) -> Option<Value> {
        let Some(mask) = self.function.constant(b) else { return (a == b).then_some(a) };
        if self.function.facts(a).possible & !mask == 0 {
            return Some(a);
        }
        if let Some((inner, earlier)) = self.function.with_constant(a, Op::And) {
            return Some(self.with(Op::And, inner, earlier & mask));
        }
        if let Some((inner, amount)) = self.function.with_constant(a, Op::ShiftRight(Sign::Signed))
            && mask == self.ty(a).mask() >> amount
        {
            return Some(self.shift_right(Sign::Unsigned, inner, amount as u32));
        }
        if self.ty(a) == Type::B64 && mask >> 32 == 0 {
            let low = self.low(a);
            let masked = self.with(Op::And, low, mask);
            return Some(self.resize(masked, Type::B64, Sign::Unsigned));
        }
        let simpler = self.only_low_bits(a, mask);
        (simpler != a).then(|| self.binary(Op::And, simpler, b))
    }

    pub(super) fn simplify_or(&mut self, a: Value, b: Value) -> Option<Value> {
        let function = &self.function;
        if let Some(bits) = function.constant(b) {
            if bits == 0 || function.facts(a).possible & !bits == 0 {
                return Some(if bits == 0 { a } else { b });
            }
            let (inner, earlier) = function.with_constant(a, Op::Or)?;
            return Some(self.with(Op::Or, inner, earlier | bits));
        }
        if a == b {
            return Some(a);
        }
        // Pieces of one value that are put together again.
        if let (Some((first, one)), Some((second, other))) =
            (function.with_constant(a, Op::And), function.with_constant(b, Op::And))
            && first == second
        {
            return Some(self.with(Op::And, first, one | other));
        }
        [(a, b), (b, a)].into_iter().find_map(|(left, right)| self.joined_shifts(left, right))
    }

    fn joined_shifts(&mut self, left: Value, right: Value) -> Option<Value> {
        let (high, up) = self.function.with_constant(left, Op::ShiftLeft)?;
        if self.ty(left) == Type::B64 {
            if up != 32 || !self.function.facts(right).fits(32, Sign::Unsigned) {
                return None;
            }
            let (low, high) = (self.low(right), self.low(high));
            return Some(self.pair(low, high));
        }
        let (low, down) = self.function.with_constant(right, Op::ShiftRight(Sign::Unsigned))?;
        let amount = (up + down == 32).then(|| self.dword(down as u32))?;
        Some(self.make(Op::Funnel, Type::B32, Flags::NONE, &[high, low, amount]))
    }

    pub(super) fn simplify_xor(&mut self, a: Value, b: Value) -> Option<Value> {
        let Some(bits) = self.function.constant(b) else { return (a == b).then(|| self.like(a, 0)) };
        if bits == 0 {
            return Some(a);
        }
        let (inner, earlier) = self.function.with_constant(a, Op::Xor)?;
        Some(self.with(Op::Xor, inner, earlier ^ bits))
    }

    pub(super) fn simplify_shift(&mut self, op: Op, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let (ty, width) = (self.ty(a), u64::from(self.ty(a).bits()));
        if op == Op::ShiftRight(Sign::Signed) && self.function.facts(a).min >= 0 {
            return Some(self.binary(Op::ShiftRight(Sign::Unsigned), a, b));
        }
        let Some(amount) = self.function.constant(b) else {
            let simpler = self.only_bits(b, width - 1);
            return (simpler != b).then(|| self.make(op, ty, flags, &[a, simpler]));
        };
        if amount == 0 || amount >= width {
            return Some(if amount == 0 { a } else { self.with(op, a, amount % width) });
        }
        if let Some((inner, earlier)) = self.function.with_constant(a, op) {
            let total = earlier + amount;
            if total >= width && op != Op::ShiftRight(Sign::Signed) {
                return Some(self.constant(ty, 0));
            }
            let (flags, total) =
                (flags & self.function.node(a).flags, self.dword(total.min(width - 1) as u32));
            return Some(self.make(op, ty, flags, &[inner, total]));
        }
        match op {
            Op::ShiftRight(sign) => self.simplify_right_shift(sign, a, amount),
            _ => self.simplify_left_shift(a, amount),
        }
    }

    fn simplify_left_shift(&mut self, a: Value, amount: u64) -> Option<Value> {
        let all = self.ty(a).mask();
        let (field, mask) = self.function.with_constant(a, Op::And).unwrap_or((a, all));
        if let Some((inner, down)) = self.function.with_constant(field, Op::ShiftRight(Sign::Unsigned))
            && down == amount
        {
            return Some(self.with(Op::And, inner, mask << amount));
        }
        (field != a && (all >> amount) & !mask == 0).then(|| self.with(Op::ShiftLeft, field, amount))
    }

    fn simplify_right_shift(&mut self, sign: Sign, a: Value, amount: u64) -> Option<Value> {
        let (ty, op) = (self.ty(a), Op::ShiftRight(sign));
        if let Some((inner, up)) = self.function.with_constant(a, Op::ShiftLeft)
            && up == amount
        {
            let kept = ty.bits() - amount as u32;
            match (sign, ty) {
                _ if self.function.node(a).flags.has(Flags::no_wrap(sign)) => return Some(inner),
                (Sign::Unsigned, _) => return Some(self.keep_low(inner, kept)),
                (_, Type::B32) => return Some(self.extend_sign(inner, kept)),
                _ if kept == 32 => {
                    let low = self.low(inner);
                    return Some(self.resize(low, ty, sign));
                }
                _ => {}
            }
        }
        if let Some((narrow, extension)) = self.extended(a)
            && extension == sign
            && amount < 32
        {
            let shifted = self.with(op, narrow, amount);
            return Some(self.resize(shifted, ty, sign));
        }
        if let Some((inner, mask)) =
            self.function.with_constant(a, Op::And).filter(|_| sign == Sign::Unsigned)
        {
            let shifted = self.with(op, inner, amount);
            return Some(self.with(Op::And, shifted, mask >> amount));
        }
        let simpler = self.only_bits(a, ty.mask() >> amount << amount);
        (simpler != a).then(|| self.with(op, simpler, amount))
    }

    pub(super) fn simplify_funnel(&mut self, high: Value, low: Value, amount: Value) -> Option<Value> {
        if let Some(large @ 32..) = self.function.constant(amount) {
            let reduced = self.dword(large as u32 % 32);
            return Some(self.make(Op::Funnel, Type::B32, Flags::NONE, &[high, low, reduced]));
        }
        let Some(amount) = self.function.constant(amount).map(|amount| amount as u32) else {
            let simpler = self.only_bits(amount, 31);
            return (simpler != amount)
                .then(|| self.make(Op::Funnel, Type::B32, Flags::NONE, &[high, low, simpler]));
        };
        if amount == 0 || self.function.constant(high) == Some(0) {
            return Some(self.shift_right(Sign::Unsigned, low, amount));
        }
        (self.function.constant(low) == Some(0)).then(|| self.shift_left(high, 32 - amount))
    }

    pub(super) fn simplify_sign_extension(&mut self, a: Value, bits: u32) -> Option<Value> {
        if self.function.facts(a).fits(bits, Sign::Signed) {
            return Some(a);
        }
        if let Some((inner, down)) = self.function.with_constant(a, Op::ShiftRight(Sign::Unsigned))
            && down + u64::from(bits) == 32
        {
            return Some(self.with(Op::ShiftRight(Sign::Signed), inner, down));
        }
        let simpler = self.only_low_bits(a, (1 << bits) - 1);
        (simpler != a).then(|| self.extend_sign(simpler, bits))
    }
}

impl Builder<'_> {
    /// The `bits` from `start` on, out of integers that each have their first bit's position and their width.
    pub fn gather(&mut self, parts: &[(Value, u32, u32)], start: u32, bits: u32) -> Value {
        let overlapping =
            || parts.iter().filter(|&&(_, first, width)| first < start + bits && start < first + width);
        let ty = if bits > 32 { Type::B64 } else { Type::B32 };
        if overlapping().all(|part| self.function.is_undefined(part.0)) {
            return self.undefined(ty);
        }
        if bits > 32 && overlapping().count() > 1 {
            let (low, high) = (self.gather(parts, start, 32), self.gather(parts, start + 32, bits - 32));
            return self.pair(low, high);
        }
        let mut result = self.constant(ty, 0);
        for &(value, first, _) in overlapping() {
            let value = self.shift_right(Sign::Unsigned, value, start.saturating_sub(first));
            let value = self.resize(value, ty, Sign::Unsigned);
            let value = self.shift_left(value, first.saturating_sub(start));
            result = self.binary(Op::Or, result, value);
        }
        self.keep_low(result, bits)
    }
}
