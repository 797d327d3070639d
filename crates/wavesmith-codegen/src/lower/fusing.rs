//! Makes one operation of a product and a sum.

use super::{halves, wide};
use crate::{
    build::Builder,
    ir::{FloatOp, Format, Op, Value},
    optimize::Rewriter,
    source::{Flags, Sign},
};

/// A sum with a product, as one operation, where both allow that.
pub fn fuse(rewriter: &mut Rewriter<'_>, format: Format, sum: Value) -> Option<Value> {
    let (old, negate) = (rewriter.old, Op::Float(FloatOp::Negate, format));
    let candidate = |index: usize| {
        let operand = old.operand(sum, index);
        let product = old.unary(operand, negate).unwrap_or(operand);
        let may_fuse = (old.node(product).flags & old.node(sum).flags).has(Flags::CONTRACT);
        let is_near = old.home(product).loop_depth == old.home(sum).loop_depth;
        (old.op(product) == Op::Float(FloatOp::Multiply, format) && may_fuse && is_near)
            .then_some((index, product))
    };
    let (index, product) =
        [0, 1].into_iter().filter_map(candidate).min_by_key(|&(_, product)| rewriter.usage.count(product))?;
    let (factors, addend) = (rewriter.operands(product), rewriter.get(old.operand(sum, 1 - index)));
    let b = &mut rewriter.builder;
    let is_negated = product != old.operand(sum, index);
    let first = if is_negated { b.float(FloatOp::Negate, format, &factors[..1]) } else { factors[0] };
    Some(arithmetic(b, FloatOp::Fma, format, Flags::NONE, &[first, factors[1], addend]))
}

/// The same for integers of 64 bits, with a product that nothing else needs and that has no cheaper form.
pub fn fuse_wide(rewriter: &mut Rewriter<'_>, sum: Value) -> Option<Value> {
    let (old, usage) = (rewriter.old, rewriter.usage);
    let is_candidate = |&index: &usize| {
        let product = old.operand(sum, index);
        old.binary(product, Op::Multiply)
            .is_some_and(|(x, y)| [x, y].iter().any(|&it| !old.facts(it).fits(33, Sign::Signed)))
            && usage.is_only_user(sum, product)
    };
    let index = (0..2).find(is_candidate)?;
    let (factors, addend) =
        (rewriter.operands(old.operand(sum, index)), rewriter.get(old.operand(sum, 1 - index)));
    Some(wide::multiply_add(&mut rewriter.builder, factors[0], factors[1], addend))
}

/// An operation on floats, packed if it can be.
pub fn arithmetic(
    b: &mut Builder<'_>,
    op: FloatOp,
    format: Format,
    flags: Flags,
    operands: &[Value],
) -> Value {
    let packed = if format == Format::Half { halves::packed(b, op, operands) } else { None };
    packed.unwrap_or_else(|| b.make(Op::Float(op, format), format.ty(), flags, operands))
}
