//! Arithmetic on integers of any width up to 64 bits.

use crate::{
    build::Builder,
    ir::{BitCount, Op, Type, Value},
    source::{Flags, IntegerOperation, Relation, Sign},
};

/// A truth value as 0 or 1, and any other as it is.
pub fn as_number(b: &mut Builder<'_>, value: Value) -> Value {
    if b.ty(value) == Type::Bool { b.resize(value, Type::B32, Sign::Unsigned) } else { value }
}

/// An integer of `bits`, as the same number in all of `to`; truncated if that is narrower.
pub fn extend(b: &mut Builder<'_>, value: Value, bits: u32, to: Type, sign: Sign) -> Value {
    let value = if sign == Sign::Signed { b.extend_sign(value, bits) } else { value };
    b.resize(value, to, sign)
}

/// The same number, in a dword or in 64 bits, whichever holds it.
fn widened(b: &mut Builder<'_>, value: Value, bits: u32, sign: Sign) -> Value {
    extend(b, value, bits, if bits > 32 { Type::B64 } else { Type::B32 }, sign)
}

/// The lowest `bits` of `value`, as an integer of that width.
pub fn truncate(b: &mut Builder<'_>, value: Value, bits: u32) -> Value {
    let ty = match bits {
        1 => Type::Bool,
        ..=32 => Type::B32,
        _ => Type::B64,
    };
    let value = b.resize(value, ty, Sign::Unsigned);
    b.keep_low(value, bits)
}

pub fn binary(
    b: &mut Builder<'_>,
    operation: IntegerOperation,
    bits: u32,
    flags: Flags,
    x: Value,
    y: Value,
) -> Value {
    use IntegerOperation as It;
    let (op, sign) = match operation {
        It::And => return b.binary(Op::And, x, y),
        It::Or => return b.binary(Op::Or, x, y),
        It::Xor => return b.binary(Op::Xor, x, y),
        It::Add => (Op::Add, Sign::Unsigned),
        It::Subtract => (Op::Subtract, Sign::Unsigned),
        It::Multiply => (Op::Multiply, Sign::Unsigned),
        It::SignedDivide => (Op::Divide(Sign::Signed), Sign::Signed),
        It::UnsignedDivide => (Op::Divide(Sign::Unsigned), Sign::Unsigned),
        It::SignedRemainder => (Op::Remainder(Sign::Signed), Sign::Signed),
        It::UnsignedRemainder => (Op::Remainder(Sign::Unsigned), Sign::Unsigned),
        It::ShiftLeft => (Op::ShiftLeft, Sign::Unsigned),
        It::LogicalShiftRight => (Op::ShiftRight(Sign::Unsigned), Sign::Unsigned),
        It::ArithmeticShiftRight => (Op::ShiftRight(Sign::Signed), Sign::Signed),
    };
    let x = widened(b, x, bits, sign);
    let y = match op {
        Op::ShiftLeft | Op::ShiftRight(_) => b.resize(y, Type::B32, Sign::Unsigned),
        _ => widened(b, y, bits, sign),
    };
    let result = b.make(op, b.ty(x), flags.when(bits == b.ty(x).bits()), &[x, y]);
    truncate(b, result, bits)
}

pub fn compare(b: &mut Builder<'_>, relation: Relation, bits: u32, x: Value, y: Value) -> Value {
    let sign = relation.sign().unwrap_or(Sign::Unsigned);
    let (x, y) = (widened(b, x, bits, sign), widened(b, y, bits, sign));
    b.compare(relation, x, y)
}

pub fn extreme(b: &mut Builder<'_>, op: fn(Sign) -> Op, sign: Sign, bits: u32, x: Value, y: Value) -> Value {
    let (x, y) = (widened(b, x, bits, sign), widened(b, y, bits, sign));
    let chosen = b.binary(op(sign), x, y);
    truncate(b, chosen, bits)
}

pub fn absolute(b: &mut Builder<'_>, bits: u32, x: Value) -> Value {
    let x = widened(b, x, bits, Sign::Signed);
    let negated = b.negate(x);
    let magnitude = b.binary(Op::Max(Sign::Signed), x, negated);
    truncate(b, magnitude, bits)
}

/// -1, 0 or 1, as an integer of `result_bits`.
pub fn three_way(b: &mut Builder<'_>, sign: Sign, bits: u32, result_bits: u32, x: Value, y: Value) -> Value {
    let (is_less, is_greater) =
        (compare(b, Relation::Less(sign), bits, x, y), compare(b, Relation::Greater(sign), bits, x, y));
    let (above, below) = (b.resize(is_greater, Type::B64, Sign::Unsigned), b.constant(Type::B64, u64::MAX));
    let result = b.select(is_less, below, above);
    truncate(b, result, result_bits)
}

/// The result of a sum, difference or product, and whether it has wrapped.
pub fn with_overflow(b: &mut Builder<'_>, op: Op, sign: Sign, bits: u32, x: Value, y: Value) -> [Value; 2] {
    let (x, y) = (widened(b, x, bits, sign), widened(b, y, bits, sign));
    let (result, is_whole) = (b.binary(op, x, y), bits == b.ty(x).bits());
    let narrow = truncate(b, result, bits);
    let mut wrapped = match (op, sign) {
        (Op::Multiply, _) => {
            let high = b.binary(Op::MultiplyHigh(sign), x, y);
            let expected = if sign == Sign::Signed {
                b.shift_right(sign, result, b.ty(x).bits() - 1)
            } else {
                b.like(x, 0)
            };
            b.compare(Relation::NotEqual, high, expected)
        }
        _ if !is_whole => b.truth(false),
        (Op::Add, Sign::Unsigned) => b.compare(Relation::Less(sign), result, x),
        (_, Sign::Unsigned) => b.compare(Relation::Less(sign), x, y),
        _ => {
            let has_fallen = b.compare(Relation::Less(sign), result, x);
            let should_fall = b.compare_with(
                if op == Op::Add { Relation::Less(sign) } else { Relation::Greater(sign) },
                y,
                0,
            );
            b.binary(Op::Xor, has_fallen, should_fall)
        }
    };
    if !is_whole {
        let again = widened(b, narrow, bits, sign);
        let has_lost_bits = b.compare(Relation::NotEqual, again, result);
        wrapped = b.binary(Op::Or, wrapped, has_lost_bits);
    }
    [narrow, wrapped]
}

pub fn saturating(b: &mut Builder<'_>, op: Op, sign: Sign, bits: u32, x: Value, y: Value) -> Value {
    let [result, wrapped] = with_overflow(b, op, sign, bits, x, y);
    let ones = u64::MAX >> (64 - bits);
    let limit = match (sign, op) {
        (Sign::Unsigned, Op::Add) => b.like(x, ones),
        (Sign::Unsigned, _) => b.like(x, 0),
        (Sign::Signed, _) => {
            let (zero, least, most) = (b.like(x, 0), b.like(x, ones ^ (ones >> 1)), b.like(x, ones >> 1));
            let is_negative = compare(b, Relation::Less(sign), bits, x, zero);
            b.select(is_negative, least, most)
        }
    };
    b.select(wrapped, limit, result)
}

pub fn count(b: &mut Builder<'_>, what: BitCount, bits: u32, x: Value) -> Value {
    let x = as_number(b, x);
    let mut counted = |dword: Value| {
        let count = b.unary(Op::Count(what), Type::B32, dword);
        b.with(Op::Min(Sign::Unsigned), count, 32)
    };
    let total = if bits <= 32 {
        counted(x)
    } else {
        let counts = b.halves(x).map(|half| count(b, what, 32, half));
        let [first, second] = if what == BitCount::LeadingZeros { [counts[1], counts[0]] } else { counts };
        let sum = b.add(first, second);
        let goes_on =
            if what == BitCount::Ones { b.truth(true) } else { b.compare_with(Relation::Equal, first, 32) };
        b.select(goes_on, sum, first)
    };
    let total = match what {
        BitCount::LeadingZeros => b.with(Op::Subtract, total, (b.ty(x).bits() - bits).into()),
        _ => b.with(Op::Min(Sign::Unsigned), total, bits.into()),
    };
    truncate(b, total, bits)
}

/// Reverses the order of the bits, or else of the bytes.
pub fn reverse(b: &mut Builder<'_>, by_bits: bool, bits: u32, x: Value) -> Value {
    let reverse_dword = |b: &mut Builder<'_>, dword: Value| {
        if by_bits {
            return b.unary(Op::Reverse, Type::B32, dword);
        }
        let selector = b.dword(0x0001_0203);
        b.native_integer("V_PERM_B32", &[dword, dword, selector])
    };
    let x = as_number(b, x);
    let whole = if bits <= 32 {
        reverse_dword(b, x)
    } else {
        let [high, low] = b.halves(x).map(|half| reverse_dword(b, half));
        b.pair(low, high)
    };
    let result = b.shift_right(Sign::Unsigned, whole, b.ty(x).bits() - bits);
    truncate(b, result, bits)
}

/// Shifts `high` above `low`, and gives the upper half after a shift to the left, or else the lower.
pub fn funnel(b: &mut Builder<'_>, is_left: bool, bits: u32, [high, low, amount]: [Value; 3]) -> Value {
    let [high, low, amount] = [high, low, amount].map(|value| as_number(b, value));
    let amount = b.with(Op::Remainder(Sign::Unsigned), amount, bits.into());
    let amount = b.resize(amount, Type::B32, Sign::Unsigned);
    let is_nonzero = b.function.facts(amount).min > 0;
    if bits == 32 && (!is_left || high == low || is_nonzero) {
        let amount = if is_left { b.negate(amount) } else { amount };
        return b.make(Op::Funnel, Type::B32, Flags::NONE, &[high, low, amount]);
    }
    // The other half moves in two steps, since a shift by the whole width would do nothing.
    let last = b.dword(bits - 1);
    let rest = b.subtract(last, amount);
    let (left, right) = (Op::ShiftLeft, Op::ShiftRight(Sign::Unsigned));
    let (kept, entering) = if is_left { ((left, high), (right, low)) } else { ((right, low), (left, high)) };
    let (kept, stepped) = (b.binary(kept.0, kept.1, amount), b.with(entering.0, entering.1, 1));
    let entered = b.binary(entering.0, stepped, rest);
    let result = b.binary(Op::Or, kept, entered);
    truncate(b, result, bits)
}
