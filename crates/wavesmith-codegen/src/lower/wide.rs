//! Arithmetic on 64 bits. The GPU can add, subtract, shift and compare those, and the rest is done on halves.
//!
//! These functions take dwords too.

use crate::{
    build::Builder,
    ir::{Facts, Op, Type, Value},
    source::{Flags, Relation, Sign},
};

/// `op` on the low halves, if the result needs no more than 32 bits.
fn narrowed(b: &mut Builder<'_>, op: Op, x: Value, y: Value) -> Option<Value> {
    let facts = Facts::of(op, Type::B64, Flags::NONE, &[b.function.facts(x), b.function.facts(y)]);
    let sign = [Sign::Unsigned, Sign::Signed].into_iter().find(|&sign| facts.fits(32, sign))?;
    let (x, y) = (b.low(x), b.resize(y, Type::B32, sign));
    let low = b.binary(op, x, y);
    Some(b.resize(low, Type::B64, sign))
}

pub fn add(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    if b.ty(x) == Type::B32 || [x, y].iter().any(|&it| b.function.constant(it) == Some(0)) {
        return b.add(x, y);
    }
    if let Some(sum) = narrowed(b, Op::Add, x, y) {
        return sum;
    }
    if [x, y].iter().all(|&it| b.function.facts(it).trailing_zeros() < 32) {
        return b.add(x, y);
    }
    by_halves(b, Op::Add, x, y)
}

pub fn by_halves(b: &mut Builder<'_>, op: Op, x: Value, y: Value) -> Value {
    let (x, y) = (b.halves(x), b.halves(y));
    let (low, high) = (b.binary(op, x[0], y[0]), b.binary(op, x[1], y[1]));
    b.pair(low, high)
}

pub fn select(b: &mut Builder<'_>, condition: Value, x: Value, y: Value) -> Value {
    if b.ty(x) != Type::B64 || b.function.is_undefined(x) || b.function.is_undefined(y) {
        return b.select(condition, x, y);
    }
    let (x, y) = (b.halves(x), b.halves(y));
    let (low, high) = (b.select(condition, x[0], y[0]), b.select(condition, x[1], y[1]));
    b.pair(low, high)
}

pub fn extreme(b: &mut Builder<'_>, relation: Relation, x: Value, y: Value) -> Value {
    let takes_first = b.compare(relation, x, y);
    select(b, takes_first, x, y)
}

pub fn shift(b: &mut Builder<'_>, op: Op, x: Value, amount: Value) -> Value {
    if op == Op::ShiftLeft
        && b.function.facts(amount).fits(5, Sign::Unsigned)
        && b.function.facts(x).min >= 0
        && let Some(shifted) = narrowed(b, op, x, amount)
    {
        return shifted;
    }
    let Some(rest) = b.function.constant(amount).and_then(|amount| (amount % 64).checked_sub(32)) else {
        return b.binary(op, x, amount);
    };
    let ([low, high], zero) = (b.halves(x), b.dword(0));
    let Op::ShiftRight(sign) = op else {
        let high = b.with(op, low, rest);
        return b.pair(zero, high);
    };
    let low = b.with(op, high, rest);
    b.resize(low, Type::B64, sign)
}

fn full_product(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    if [x, y].iter().any(|&it| b.function.constant(it) == Some(0)) {
        return b.constant(Type::B64, 0);
    }
    b.make(Op::MultiplyWide(sign), Type::B64, Flags::NONE, &[x, y])
}

/// `x * y + addend` on 64 bits, in which the product of the low halves takes the addend.
pub fn multiply_add(b: &mut Builder<'_>, x: Value, y: Value, addend: Value) -> Value {
    let (x, y) = (b.halves(x), b.halves(y));
    let product = full_product(b, Sign::Unsigned, x[0], y[0]);
    let sum = add(b, product, addend);
    with_crossed_products(b, sum, x, y)
}

fn with_crossed_products(b: &mut Builder<'_>, sum: Value, x: [Value; 2], y: [Value; 2]) -> Value {
    let ([low, high], crossed) = (b.halves(sum), [b.multiply(x[0], y[1]), b.multiply(x[1], y[0])]);
    let high = crossed.into_iter().fold(high, |sum, part| b.add(sum, part));
    b.pair(low, high)
}

pub fn multiply(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    if b.ty(x) == Type::B32 {
        return b.multiply(x, y);
    }
    if let Some(factor) = b.function.constant(y).filter(|factor| factor.is_power_of_two()) {
        let amount = b.dword(factor.trailing_zeros());
        return if factor == 1 { x } else { shift(b, Op::ShiftLeft, x, amount) };
    }
    if let Some(product) = narrowed(b, Op::Multiply, x, y) {
        return product;
    }
    let all_fit = |sign| [x, y].iter().all(|&it| b.function.facts(it).fits(32, sign));
    let sign = if !all_fit(Sign::Unsigned) && all_fit(Sign::Signed) { Sign::Signed } else { Sign::Unsigned };
    let (x, y) = (b.halves(x), b.halves(y));
    let product = full_product(b, sign, x[0], y[0]);
    if sign == Sign::Signed { product } else { with_crossed_products(b, product, x, y) }
}

/// The upper half of the product that is twice as wide.
pub fn multiply_high(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    if b.ty(x) == Type::B32 {
        return b.binary(Op::MultiplyHigh(sign), x, y);
    }
    let (xs, ys) = (b.halves(x), b.halves(y));
    // A product of two dwords leaves room for two more dwords to be added.
    let product_plus = |b: &mut Builder<'_>, (i, j): (usize, usize), addends: &[Value]| {
        let mut sum = full_product(b, Sign::Unsigned, xs[i], ys[j]);
        for &addend in addends {
            let addend = b.resize(addend, Type::B64, Sign::Unsigned);
            sum = add(b, sum, addend);
        }
        sum
    };
    let carried = b.binary(Op::MultiplyHigh(Sign::Unsigned), xs[0], ys[0]);
    let first = product_plus(b, (1, 0), &[carried]);
    let [first_low, first_high] = b.halves(first);
    let second = product_plus(b, (0, 1), &[first_low]);
    let second_high = b.high(second);
    let mut high = product_plus(b, (1, 1), &[first_high, second_high]);
    if sign == Sign::Signed {
        for (negative, other) in [(xs[1], y), (ys[1], x)] {
            let signs = b.shift_right(Sign::Signed, negative, 31);
            let signs = b.pair(signs, signs);
            let excess = by_halves(b, Op::And, signs, other);
            high = b.subtract(high, excess);
        }
    }
    high
}
