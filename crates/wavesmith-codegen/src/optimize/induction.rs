//! How often a loop runs, and what its counters can be.

use super::{
    rewriter::Rewriter,
    simulation::{Simulation, is_outside},
};
use crate::{
    ir::{Facts, Function, Loop, Op, Value},
    source::{Flags, Relation, Sign},
};

/// A loop that does not just add to its counter is followed for so many rounds.
const MOST_SIMULATED_ROUNDS: u64 = 64;

/// A loop goes on while `next` stands in `relation` to `bound`.
#[derive(Clone, Copy)]
struct Test {
    next: Value,
    relation: Relation,
    bound: Facts,
}

/// The loop's parameters must stand for their initial values in the rewriter.
pub struct Induction {
    pub rounds: Option<u64>,
    test: Option<Test>,
}

/// What is added to `parameter` to give `next`.
fn step_of(function: &Function, parameter: Value, next: Value) -> Option<Value> {
    match function.binary(next, Op::Add).or(function.binary(next, Op::Offset))? {
        (first, step) if first == parameter => Some(step),
        (step, second) if second == parameter => Some(step),
        _ => None,
    }
}

impl Induction {
    pub fn of(rewriter: &Rewriter<'_>, it: &Loop) -> Self {
        let (old, new) = (rewriter.old, &rewriter.builder.function);
        let test = match (old.op(it.condition), old.operands(it.condition)) {
            (Op::Compare(relation), &[next, bound]) if is_outside(old, it, bound) => {
                Some((next, relation, bound))
            }
            (Op::Compare(relation), &[bound, next]) if is_outside(old, it, bound) => {
                Some((next, relation.swapped(), bound))
            }
            _ => None,
        };
        let test = test.map(|(next, relation, bound)| Test {
            next,
            relation,
            bound: new.facts(rewriter.get(bound)),
        });
        let rounds = test
            .and_then(|test| counted_rounds(rewriter, it, test))
            .or_else(|| simulated_rounds(rewriter, it));
        Self { rounds, test }
    }

    /// What holds of a counter at the start of every round, if each round is so many `copies` of the body.
    pub fn facts(
        &self,
        rewriter: &Rewriter<'_>,
        parameter: Value,
        next: Value,
        copies: u64,
    ) -> Option<Facts> {
        let (old, new, ty) = (rewriter.old, &rewriter.builder.function, rewriter.old.ty(parameter));
        let step = step_of(old, parameter, next)?;
        let (first, steps) = (new.facts(rewriter.get(parameter)), old.facts(step));
        let zeros = first.trailing_zeros().min(steps.trailing_zeros() + copies.trailing_zeros());
        let (mut min, mut max) = (i128::MIN, i128::MAX);
        if let Some(rounds) = self.rounds {
            let taken = i128::from(rounds - copies);
            min = i128::from(first.min) + taken.saturating_mul(steps.min.min(0).into());
            max = i128::from(first.max) + taken.saturating_mul(steps.max.max(0).into());
        } else if steps.min >= 0 {
            let test = self.test.filter(|test| test.next == next);
            let limit = test.and_then(|test| match test.relation {
                Relation::Less(sign) => Some((sign, test.bound.range(sign).1 - 1)),
                Relation::LessOrEqual(sign) => Some((sign, test.bound.range(sign).1)),
                _ => None,
            });
            let most = Facts::unknown(ty).max.into();
            max = limit.map_or(most, |(_, limit)| limit.max(first.max.into()));
            if old.node(next).flags.has(Flags::NO_SIGNED_WRAP) || max + i128::from(steps.max) <= most {
                (min, max) = (first.min.into(), max.min(most));
            } else if let Some((Sign::Unsigned, _)) = limit {
                min = first.min.min(0).into();
            }
        }
        Some(Facts::new(ty, u64::MAX.checked_shl(zeros).unwrap_or(0), (min, max)))
    }
}

fn counted_rounds(rewriter: &Rewriter<'_>, it: &Loop, test: Test) -> Option<u64> {
    let (old, new) = (rewriter.old, &rewriter.builder.function);
    let is_counter =
        |&index: &usize| it.next[index] == test.next && rewriter.usage.is_live(it.parameters[index]);
    let parameter = (0..it.next.len())
        .filter(is_counter)
        .map(|index| it.parameters[index])
        .find(|&it| step_of(old, it, test.next).is_some())?;
    let step = i128::from(old.signed_constant(step_of(old, parameter, test.next)?)?);
    let sign = test.relation.sign().unwrap_or(Sign::Signed);
    let ((first, first_max), (bound, bound_max)) =
        (new.facts(rewriter.get(parameter)).range(sign), test.bound.range(sign));
    if bound != bound_max {
        return None;
    }
    let rounds_from = |first: i128| {
        let (distance, stride) = ((bound - first) * step.signum(), step.abs());
        let rounds = match (test.relation, step > 0) {
            (Relation::Less(_), true) | (Relation::Greater(_), false) => {
                (distance + stride - 1).checked_div(stride)?
            }
            (Relation::LessOrEqual(_), true) | (Relation::GreaterOrEqual(_), false) => {
                distance.checked_div(stride)? + 1
            }
            (Relation::NotEqual, _) if distance > 0 && distance.checked_rem(stride)? == 0 => {
                distance / stride
            }
            _ => return None,
        };
        let (least, most) = Facts::unknown(old.ty(parameter)).range(sign);
        (least..=most).contains(&(first + rounds.max(1) * step)).then_some(rounds.max(1) as u64)
    };
    // A counter that starts at the work-item's ID often runs equally long for all of them.
    let rounds = rounds_from(first)?;
    (rounds_from(first_max)? == rounds && (first == first_max || test.relation != Relation::NotEqual))
        .then_some(rounds)
}

fn simulated_rounds(rewriter: &Rewriter<'_>, it: &Loop) -> Option<u64> {
    let mut simulation = Simulation::new(rewriter, it, &|value| value);
    for round in 1..=MOST_SIMULATED_ROUNDS {
        if simulation.value(it.condition)? == 0 {
            return Some(round);
        }
        simulation.advance();
    }
    None
}
