//! A loop with a `break` has no known number of rounds, but its counter may still limit them.

use super::{rewriter::Rewriter, simulation::Simulation};
use crate::ir::{Block, Function, If, Loop, Op, Statement, Value};
use foldhash::HashMap;

/// Each round becomes an `if` within the one before, and holds a mask for as long.
const MOST_ROUNDS: usize = 17;

/// For each round that the loop can have, the parameters that are constant in it.
pub type Rounds = Vec<Vec<Option<u64>>>;

/// What holds in a round after which the loop goes on.
struct GoingOn<'a> {
    function: &'a Function,
    truths: Vec<Value>,
    /// For the results of each `if` whose arm is known, what that arm yields.
    yields: HashMap<Value, Value>,
}

/// The loop's parameters must stand for their initial values in the rewriter.
pub fn most_rounds(rewriter: &Rewriter<'_>, it: &Loop) -> Option<Rounds> {
    let mut going_on = GoingOn { function: rewriter.old, truths: Vec::new(), yields: HashMap::default() };
    going_on.assume(it.condition);
    going_on.follow(&it.body);
    let resolve = |value| going_on.resolve(value);
    let (mut simulation, mut rounds) = (Simulation::new(rewriter, it, &resolve), Rounds::new());
    while rounds.len() < MOST_ROUNDS && simulation.state.iter().any(Option::is_some) {
        rounds.push(simulation.state.clone());
        if going_on.truths.iter().any(|&truth| simulation.value(truth) == Some(0)) {
            return Some(rounds);
        }
        simulation.advance();
    }
    None
}

impl GoingOn<'_> {
    fn assume(&mut self, truth: Value) {
        if self.truths.contains(&truth) {
            return;
        }
        self.truths.push(truth);
        if let Some((one, other)) = self.function.binary(truth, Op::And) {
            self.assume(one);
            self.assume(other);
        }
    }

    fn decide(&self, condition: Value) -> Option<bool> {
        let is_false = || self.truths.iter().any(|&truth| self.function.are_opposites(truth, condition));
        if self.truths.contains(&condition) { Some(true) } else { is_false().then_some(false) }
    }

    fn arm_taken<'b>(&self, it: &'b If) -> Option<&'b Block> {
        let is_ruled_out = |arm: &Block| {
            let mut flows = it.results.iter().zip(&arm.yields);
            flows.any(|(result, &value)| {
                self.truths.contains(result) && self.function.constant(value) == Some(0)
            })
        };
        let truth =
            self.decide(it.condition).or_else(|| Some(it.arms.iter().position(is_ruled_out)? == 1))?;
        Some(&it.arms[usize::from(!truth)])
    }

    /// Goes backward, since what is known of a result tells of what comes before it.
    fn follow(&mut self, block: &Block) {
        for statement in block.statements.iter().rev() {
            let Statement::If(it) = statement else { continue };
            let Some(arm) = self.arm_taken(it) else { continue };
            for (&result, &value) in it.results.iter().zip(&arm.yields) {
                self.yields.insert(result, value);
                if self.truths.contains(&result) {
                    self.assume(value);
                }
            }
            self.follow(arm);
        }
    }

    fn resolve(&self, value: Value) -> Value {
        let chosen = || match (self.function.op(value), self.function.operands(value)) {
            (Op::Select, &[condition, one, other]) => Some(if self.decide(condition)? { one } else { other }),
            _ => None,
        };
        self.yields.get(&value).copied().or_else(chosen).map_or(value, |same| self.resolve(same))
    }
}
