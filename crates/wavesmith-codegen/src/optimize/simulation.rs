//! Follows the parameters of a loop that are constant in each round.

use super::rewriter::Rewriter;
use crate::{
    ir::{Function, Loop, Op, Value, evaluate},
    source::Sign,
};
use smallvec::SmallVec;

const DEEPEST_EXPRESSION: u32 = 5;

pub struct Simulation<'a> {
    rewriter: &'a Rewriter<'a>,
    it: &'a Loop,
    /// Gives a value that is known to equal its argument.
    resolve: &'a dyn Fn(Value) -> Value,
    /// Each parameter in this round, if it is known.
    pub state: Vec<Option<u64>>,
}

pub fn is_outside(function: &Function, it: &Loop, value: Value) -> bool {
    function.home(value).depth < function.block(it.body.id).depth
}

impl<'a> Simulation<'a> {
    /// The loop's parameters must stand for their initial values in the rewriter.
    pub fn new(rewriter: &'a Rewriter<'a>, it: &'a Loop, resolve: &'a dyn Fn(Value) -> Value) -> Self {
        let constant = |&parameter: &Value| {
            rewriter
                .usage
                .is_live(parameter)
                .then(|| rewriter.builder.function.constant(rewriter.get(parameter)))?
        };
        Self { rewriter, it, resolve, state: it.parameters.iter().map(constant).collect() }
    }

    pub fn advance(&mut self) {
        let next = |(&next, known): (&Value, &Option<u64>)| known.and_then(|_| self.value(next));
        self.state = self.it.next.iter().zip(&self.state).map(next).collect();
    }

    pub fn value(&self, value: Value) -> Option<u64> {
        self.value_within(value, DEEPEST_EXPRESSION)
    }

    fn value_within(&self, value: Value, depth: u32) -> Option<u64> {
        let (old, value) = (self.rewriter.old, (self.resolve)(value));
        if is_outside(old, self.it, value) {
            return self.rewriter.builder.function.constant(self.rewriter.get(value));
        }
        match old.op(value) {
            Op::Parameter => {
                self.state[self.it.parameters.iter().position(|&parameter| parameter == value)?]
            }
            op if op.is_pinned() || depth == 0 => None,
            op @ Op::Compare(relation) if relation.sign().is_some() => {
                let bounds = |side| self.bounds(old.operand(value, side), relation.sign()?, depth - 1);
                let ([a_least, a_most], [b_least, b_most]) = (bounds(0)?, bounds(1)?);
                let ty = old.ty(old.operand(value, 0));
                let truth = evaluate(op, ty, &[a_least, b_most])?;
                (evaluate(op, ty, &[a_most, b_least])? == truth).then_some(truth)
            }
            op => {
                let operands =
                    old.operands(value).iter().map(|&operand| self.value_within(operand, depth - 1));
                evaluate(op, old.ty(old.operand(value, 0)), &operands.collect::<Option<SmallVec<[_; 4]>>>()?)
            }
        }
    }

    /// The bits of the least and the most that `value` can be.
    fn bounds(&self, value: Value, sign: Sign, depth: u32) -> Option<[u64; 2]> {
        let rewriter = self.rewriter;
        if !is_outside(rewriter.old, self.it, value) {
            return self.value_within(value, depth).map(|bits| [bits; 2]);
        }
        let (least, most) = rewriter.builder.function.facts(rewriter.get(value)).range(sign);
        Some([least, most].map(|number| number as u64 & rewriter.old.ty(value).mask()))
    }
}
