//! Keeps an address that follows a loop's counter in a variable, which takes one step in each round.

use super::{
    addresses::Address,
    forms::{Form, Term},
    wide,
};
use crate::{
    build::{Builder, Variable},
    ir::{Function, Loop, Op, Type, Value},
    source::{Flags, Sign},
};

/// The addresses of one loop.
#[derive(Default)]
pub struct Stepping {
    /// Each with its first value and its step.
    bases: Vec<(Variable, Value, i64)>,
    /// By the number of a chunk: its base, and its address in the first round.
    chunks: Vec<(usize, Variable, Address)>,
}

/// What each round adds to `term`, if that is a counter which does not wrap.
fn step_of_counter(function: &Function, it: &Loop, term: Term) -> Option<i64> {
    let next = it.next[it.parameters.iter().position(|&parameter| parameter == term.value)?];
    let (_, step) = function.with_constant(next, Op::Add).filter(|&(counter, _)| counter == term.value)?;
    let is_signed = term.extension == Some(Sign::Signed) || function.facts(term.value).min >= 0;
    let step = match function.node(next).flags {
        _ if term.extension.is_none() => step as i64,
        flags if is_signed && flags.has(Flags::NO_SIGNED_WRAP) => Type::B32.signed(step),
        flags if term.extension == Some(Sign::Unsigned) && flags.has(Flags::NO_UNSIGNED_WRAP) => step as i64,
        _ => return None,
    };
    Some(step.wrapping_mul(term.scale))
}

impl Stepping {
    /// What each round adds to an address, if nothing in it changes but counters.
    pub fn step_of(function: &Function, it: &Loop, form: &Form) -> Option<i64> {
        let depth = function.block(it.body.id).depth;
        let mut changing = form.terms.iter().filter(|term| function.home(term.value).depth >= depth);
        let total = changing
            .try_fold(0i64, |sum, &term| Some(sum.wrapping_add(step_of_counter(function, it, term)?)));
        total.filter(|&total| total != 0)
    }

    pub fn add(&mut self, b: &mut Builder<'_>, chunk: usize, first: Address, step: i64) {
        let known = self.bases.iter().find(|it| (it.1, it.2) == (first.base, step)).map(|it| it.0);
        let variable = known.unwrap_or_else(|| b.variable(first.base));
        self.bases.extend(known.is_none().then_some((variable, first.base, step)));
        self.chunks.push((chunk, variable, first));
    }

    pub fn variables(&self) -> Vec<Variable> {
        self.bases.iter().map(|(variable, ..)| *variable).collect()
    }

    /// The chunk's address in this round. Chunks have been added in the order of their numbers.
    pub fn address(&self, b: &Builder<'_>, chunk: usize) -> Option<Address> {
        let (_, variable, first) = self.chunks[self.chunks.binary_search_by_key(&chunk, |it| it.0).ok()?];
        Some(Address { base: b.get(variable), ..first })
    }

    pub fn advance(self, b: &mut Builder<'_>) {
        for (variable, _, step) in self.bases {
            let step = b.constant(Type::B64, step as u64);
            let next = wide::add(b, b.get(variable), step);
            b.set(variable, next);
        }
    }
}
