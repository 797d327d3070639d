//! Repeats one pass, which promotes or bypasses slots, unrolls loops and flattens `if`s, while those make way for each other.

use super::{
    breaks::{self, Rounds},
    mirrors::Mirrors,
    rewrite::{Pass, rewrite},
    rewriter::Rewriter,
    slots::Slots,
    unroll,
    usage::Usage,
};
use crate::{
    build::Variable,
    context::Context,
    ir::{Function, If, Loop, Statement, Value},
    source::Unroll,
    unsupported::{Result, Unsupported},
};

const MOST_ROUNDS: usize = 10;
const MOST_NODES: usize = 2_000_000;
/// Arms that cost no more than this together are cheaper than the branch.
const CHEAP_ARMS: u64 = 8;

struct Round {
    slots: Slots,
    mirrors: Mirrors,
    /// For each block, the cost of the values that only it needs.
    costs: Vec<u64>,
    /// Whether the last round unrolled nothing, so that the loops inside a loop are there to stay.
    are_inner_loops_final: bool,
    has_unrolled: bool,
    has_waiting_loop: bool,
}

fn is_innermost(rewriter: &Rewriter<'_>, it: &Loop) -> bool {
    let mut is_innermost = true;
    it.body.for_each_loop(&mut |inner| is_innermost &= !rewriter.usage.is_block_live(&inner.body));
    is_innermost
}

impl Round {
    /// A loop's size is known only when the loops in it have been unrolled.
    fn must_wait(&mut self, rewriter: &Rewriter<'_>, it: &Loop) -> bool {
        let waits =
            !self.are_inner_loops_final && it.hints.unroll == Unroll::IfSmall && !is_innermost(rewriter, it);
        self.has_waiting_loop |= waits;
        waits
    }
}

impl Pass for Round {
    fn node(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Result<Value> {
        if rewriter.builder.function.nodes.len() > MOST_NODES {
            return Err(Unsupported("it is too large with its loops unrolled".into()));
        }
        let access = self.slots.rewrite(rewriter, value).or_else(|| self.mirrors.rewrite(rewriter, value));
        Ok(access.unwrap_or_else(|| rewriter.copy(value)))
    }

    fn flattens(&mut self, _: &Rewriter<'_>, it: &If) -> bool {
        it.arms.iter().map(|arm| self.costs[arm.id.0 as usize]).sum::<u64>() <= CHEAP_ARMS
    }

    fn copies(&mut self, rewriter: &Rewriter<'_>, it: &Loop, rounds: Option<u64>) -> u64 {
        let Some(rounds) = rounds.filter(|_| !self.must_wait(rewriter, it)) else { return 1 };
        let copies = unroll::copies(rewriter, it, rounds, is_innermost(rewriter, it));
        self.has_unrolled |= copies > 1;
        copies
    }

    fn rounds_with_breaks(&mut self, rewriter: &Rewriter<'_>, it: &Loop) -> Option<Rounds> {
        let rounds = breaks::most_rounds(rewriter, it)?;
        let unrolls = unroll::unrolls_despite_breaks(rewriter, it, &rounds) && !self.must_wait(rewriter, it);
        self.has_unrolled |= unrolls;
        unrolls.then_some(rounds)
    }

    fn begin_loop(&mut self, rewriter: &mut Rewriter<'_>, it: &Loop) -> Vec<Variable> {
        if self.slots.promotes_any() { self.slots.assigned_in(rewriter.old, &it.body) } else { Vec::new() }
    }
}

/// The cost of each block with those inside it. One that has to stay a block costs too much to flatten.
fn block_costs(function: &Function, usage: &Usage) -> Vec<u64> {
    let mut costs = vec![0; function.blocks.len()];
    function.body.for_each_node(&mut |value| {
        let op = function.op(value);
        if usage.is_live(value) {
            costs[usage.best_block(value).0 as usize] +=
                if op.is_pinned() { CHEAP_ARMS + 1 } else { unroll::cost(op) };
        }
    });
    function.body.for_each_loop(&mut |it| costs[it.body.id.0 as usize] += CHEAP_ARMS + 1);
    for index in (1..costs.len()).rev() {
        costs[function.blocks[index].parent.0 as usize] += costs[index];
    }
    costs
}

/// `after_each` sees the function before each round and after the last.
pub fn optimize(
    context: Context<'_>,
    mut function: Function,
    after_each: &mut dyn FnMut(&Function, &Usage),
) -> Result<(Function, Usage)> {
    let (mut may_gain, mut are_inner_loops_final) = (true, false);
    for count in 0.. {
        let usage = Usage::of(&function);
        after_each(&function, &usage);
        let (cuts, mirrors) = (Slots::cuts(&function, &usage), Mirrors::find(&mut function, &usage));
        let drops_slots = cuts.iter().any(|it| !it.is_empty()) || !mirrors.is_empty();
        let has_control_flow = function.body.statements.iter().any(|it| !matches!(it, Statement::Node(_)));
        if count == MOST_ROUNDS || !((may_gain && has_control_flow) || drops_slots) {
            return Ok((function, usage));
        }
        let costs = block_costs(&function, &usage);
        let round;
        (function, round) = rewrite(context, &function, &usage, |rewriter| {
            let slots = Slots::new(&mut rewriter.builder, cuts);
            Ok(Round {
                slots,
                mirrors,
                costs,
                are_inner_loops_final,
                has_unrolled: false,
                has_waiting_loop: false,
            })
        })?;
        let has_changed = round.has_unrolled || drops_slots;
        let mut has_loop = false;
        function.body.for_each_loop(&mut |_| has_loop = true);
        // The first round drops the parameters that never change, and only then can the next count rounds.
        may_gain = round.has_waiting_loop || drops_slots || (has_loop && (has_changed || count == 0));
        are_inner_loops_final = !has_changed;
    }
    unreachable!("the last round returns")
}
