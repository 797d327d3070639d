//! Decides how far to unroll a loop.

use super::{breaks::Rounds, rewriter::Rewriter, usage::Usage};
use crate::{
    ir::{FloatOp, Function, Loop, Op, Value},
    source::{Space, Unroll},
};
use foldhash::HashSet;

// The sizes that a loop may grow to. They are those that LLVM has for these GPUs.
const FULL: u64 = 300;
/// Unrolling makes constants of indices, so that LDS accesses can be merged, and private arrays kept in registers.
const FULL_WITH_LDS: u64 = 1000;
const FULL_WITH_PRIVATE: u64 = 2700;
const PARTIAL: u64 = 150;
const ON_REQUEST: u64 = 100_000;

/// Roughly how many instructions an operation takes.
pub fn cost(op: Op) -> u64 {
    match op {
        Op::Pair | Op::Low | Op::High | Op::Extract(_) | Op::Freeze | Op::Offset | Op::ToGeneric(_) => 0,
        Op::Float(FloatOp::Negate | FloatOp::Absolute, _) => 0,
        Op::Divide(_) | Op::Remainder(_) | Op::Float(FloatOp::Divide, _) => 10,
        _ => 1,
    }
}

#[derive(Default)]
struct Size {
    whole: u64,
    /// Without what becomes constant when the counters do.
    unrolled: u64,
    limit: u64,
}

fn measure(function: &Function, usage: &Usage, it: &Loop, counters: impl Iterator<Item = Value>) -> Size {
    let mut size = Size { limit: FULL, ..Size::default() };
    // Values that follow from the counters alone, and those that follow from them and from what the loop does not change.
    let mut constant: HashSet<Value> = counters.collect();
    let mut counted = constant.clone();
    let depth = function.block(it.body.id).depth;
    it.body.for_each_node(&mut |value| {
        if !usage.is_live(value) {
            return;
        }
        let (op, operands) = (function.op(value), function.operands(value));
        let is_constant =
            |operand: &Value| constant.contains(operand) || function.constant(*operand).is_some();
        let is_counted = |operand: &Value| counted.contains(operand) || function.home(*operand).depth < depth;
        let folds = !op.is_pinned() && operands.iter().all(is_constant);
        let is_address = matches!(op, Op::Widen | Op::ShiftLeft) && operands.iter().all(is_counted);
        match op.access().filter(|_| counted.contains(&operands[0])).map(|access| access.space) {
            Some(Space::Private) => size.limit = FULL_WITH_PRIVATE,
            Some(Space::Local) => size.limit = size.limit.max(FULL_WITH_LDS),
            _ => {}
        }
        if !op.is_pinned() && operands.iter().any(|operand| counted.contains(operand)) {
            counted.insert(value);
        }
        if folds {
            constant.insert(value);
        }
        size.whole += if is_address { 0 } else { cost(op) };
        size.unrolled += if folds || is_address { 0 } else { cost(op) };
    });
    size
}

/// How many copies of the body to make, for a loop of so many `rounds`.
pub fn copies(rewriter: &Rewriter<'_>, it: &Loop, rounds: u64, is_innermost: bool) -> u64 {
    let (old, usage) = (rewriter.old, rewriter.usage);
    let starts_constant = |parameter: &Value| {
        usage.is_live(*parameter) && rewriter.builder.function.constant(rewriter.get(*parameter)).is_some()
    };
    let is_counter = |(parameter, next): &(&Value, &Value)| {
        let operands = old.operands(**next);
        starts_constant(parameter)
            && operands.len() == 2
            && operands[0] == **parameter
            && old.constant(operands[1]).is_some()
    };
    let counters = it.parameters.iter().zip(&it.next).filter(is_counter).map(|(parameter, _)| *parameter);
    let size = measure(old, usage, it, counters);
    let (full, most) = match it.hints.unroll {
        Unroll::Never => return 1,
        Unroll::IfSmall if !rewriter.builder.context.kernel.unrolls_loops => return 1,
        Unroll::IfSmall => (size.limit, if is_innermost { PARTIAL / size.whole.max(1) } else { 1 }),
        Unroll::Fully => (ON_REQUEST, PARTIAL / size.whole.max(1)),
        Unroll::Times(count) if rounds <= count.into() => (ON_REQUEST, 1),
        Unroll::Times(count) => (0, u64::from(count).min(ON_REQUEST / size.whole.max(1))),
    };
    if rounds.saturating_mul(size.unrolled.max(1)) <= full {
        return rounds;
    }
    (2..=most.min(rounds / 2)).rev().find(|count| rounds.is_multiple_of(*count)).unwrap_or(1)
}

/// Every round keeps its branch, so this pays only on request, or to keep a private array in registers.
pub fn unrolls_despite_breaks(rewriter: &Rewriter<'_>, it: &Loop, rounds: &Rounds) -> bool {
    let known =
        it.parameters.iter().zip(&rounds[rounds.len() - 1]).filter(|(_, constant)| constant.is_some());
    let size = measure(rewriter.old, rewriter.usage, it, known.map(|(parameter, _)| *parameter));
    let limit = match it.hints.unroll {
        Unroll::Fully => ON_REQUEST,
        Unroll::Times(count) if rounds.len() <= count as usize + 1 => ON_REQUEST,
        Unroll::IfSmall
            if rewriter.builder.context.kernel.unrolls_loops && size.limit == FULL_WITH_PRIVATE =>
        {
            size.limit
        }
        _ => return false,
    };
    rounds.len() as u64 * size.unrolled <= limit
}
