//! Short ways to make common nodes. Unless one says otherwise, its result has the type of its first operand.

use super::builder::Builder;
use crate::{
    ir::{FloatOp, Format, NativeKind, Number, Op, Type, Value, float_bits},
    source::{Flags, Relation, Sign},
};

impl Builder<'_> {
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn dword(&mut self, bits: u32) -> Value {
        self.constant(Type::B32, bits.into())
    }

    pub fn truth(&mut self, truth: bool) -> Value {
        self.constant(Type::Bool, truth.into())
    }

    /// A constant of the type of `value`.
    pub fn like(&mut self, value: Value, bits: u64) -> Value {
        self.constant(self.ty(value), bits)
    }

    pub fn input(&mut self, op: Op, ty: Type) -> Value {
        self.make(op, ty, Flags::NONE, &[])
    }

    pub fn unary(&mut self, op: Op, ty: Type, operand: Value) -> Value {
        self.make(op, ty, Flags::NONE, &[operand])
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.make(op, self.ty(a), Flags::NONE, &[a, b])
    }

    /// `op` with a constant as its second operand.
    pub fn with(&mut self, op: Op, a: Value, bits: u64) -> Value {
        let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight(_));
        let b = if is_shift { self.dword(bits as u32) } else { self.like(a, bits) };
        self.binary(op, a, b)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Op::Add, a, b)
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.binary(Op::Subtract, a, b)
    }

    pub fn negate(&mut self, a: Value) -> Value {
        let zero = self.like(a, 0);
        self.subtract(zero, a)
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        self.binary(Op::Multiply, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.with(Op::Xor, a, u64::MAX)
    }

    pub fn shift_left(&mut self, a: Value, amount: u32) -> Value {
        self.with(Op::ShiftLeft, a, amount.into())
    }

    pub fn shift_right(&mut self, sign: Sign, a: Value, amount: u32) -> Value {
        self.with(Op::ShiftRight(sign), a, amount.into())
    }

    /// Clears all but the lowest `bits`.
    pub fn keep_low(&mut self, a: Value, bits: u32) -> Value {
        if bits >= self.ty(a).bits() { a } else { self.with(Op::And, a, (1 << bits) - 1) }
    }

    /// Extends the sign of the lowest `bits` over the rest.
    pub fn extend_sign(&mut self, a: Value, bits: u32) -> Value {
        match self.ty(a) {
            ty if bits >= ty.bits() => a,
            Type::B32 => self.unary(Op::SignExtend(bits as u8), Type::B32, a),
            _ => {
                let raised = self.shift_left(a, 64 - bits);
                self.shift_right(Sign::Signed, raised, 64 - bits)
            }
        }
    }

    pub fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.make(Op::Compare(relation), Type::Bool, Flags::NONE, &[a, b])
    }

    pub fn compare_with(&mut self, relation: Relation, a: Value, bits: u64) -> Value {
        let b = self.like(a, bits);
        self.compare(relation, a, b)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.make(Op::Select, self.ty(a), Flags::NONE, &[condition, a, b])
    }

    pub fn select_dwords(&mut self, condition: Value, a: u32, b: u32) -> Value {
        let (a, b) = (self.dword(a), self.dword(b));
        self.select(condition, a, b)
    }

    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        self.make(Op::Pair, Type::B64, Flags::NONE, &[low, high])
    }

    pub fn low(&mut self, a: Value) -> Value {
        self.unary(Op::Low, Type::B32, a)
    }

    pub fn high(&mut self, a: Value) -> Value {
        self.unary(Op::High, Type::B32, a)
    }

    pub fn halves(&mut self, a: Value) -> [Value; 2] {
        [self.low(a), self.high(a)]
    }

    /// Truncates or extends between truth values, dwords and 64 bits.
    pub fn resize(&mut self, a: Value, to: Type, sign: Sign) -> Value {
        match (self.ty(a), to) {
            (from, _) if from == to => a,
            (Type::Bool, _) => {
                let one = self.constant(to, if sign == Sign::Signed { u64::MAX } else { 1 });
                let zero = self.constant(to, 0);
                self.select(a, one, zero)
            }
            (_, Type::Bool) => {
                let dword = self.resize(a, Type::B32, sign);
                let bit = self.keep_low(dword, 1);
                self.compare_with(Relation::NotEqual, bit, 0)
            }
            (_, Type::B32) => self.low(a),
            _ if sign == Sign::Signed => self.unary(Op::Widen, to, a),
            _ => {
                let zero = self.dword(0);
                self.pair(a, zero)
            }
        }
    }

    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        self.with(Op::Offset, address, bytes as u64)
    }

    pub fn number(&mut self, format: Format, value: f64) -> Value {
        self.constant(format.ty(), float_bits(format, value))
    }

    pub fn float(&mut self, op: FloatOp, format: Format, operands: &[Value]) -> Value {
        self.make(Op::Float(op, format), format.ty(), Flags::NONE, operands)
    }

    pub fn float_subtract(&mut self, format: Format, a: Value, b: Value) -> Value {
        let negated = self.float(FloatOp::Negate, format, &[b]);
        self.float(FloatOp::Add, format, &[a, negated])
    }

    /// `c - a * b`, rounded once.
    pub fn residual(&mut self, format: Format, a: Value, b: Value, c: Value) -> Value {
        let negated = self.float(FloatOp::Negate, format, &[a]);
        self.float(FloatOp::Fma, format, &[negated, b, c])
    }

    /// `op` in single precision, with the bits of its second operand.
    pub fn single_with(&mut self, op: FloatOp, a: Value, bits: u32) -> Value {
        let b = self.dword(bits);
        self.float(op, Format::Single, &[a, b])
    }

    pub fn compare_floats(&mut self, outcomes: u8, format: Format, a: Value, b: Value) -> Value {
        self.make(Op::CompareFloats(outcomes, format), Type::Bool, Flags::NONE, &[a, b])
    }

    pub fn convert(&mut self, from: Number, to: Number, a: Value) -> Value {
        let ty = if let Number::Float(format) = to { format.ty() } else { Type::B32 };
        self.unary(Op::Convert(from, to), ty, a)
    }

    /// An instruction whose sources and result all have this format.
    pub fn native_float(&mut self, names: [&'static str; 3], format: Format, operands: &[Value]) -> Value {
        self.make(
            Op::Native(format.choose(names), NativeKind::Float(format)),
            format.ty(),
            Flags::NONE,
            operands,
        )
    }

    pub fn native_integer(&mut self, name: &'static str, operands: &[Value]) -> Value {
        self.make(Op::Native(name, NativeKind::Integer), Type::B32, Flags::NONE, operands)
    }
}
