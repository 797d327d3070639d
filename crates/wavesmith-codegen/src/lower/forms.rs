//! Writes an address as a constant plus a sum of scaled values.

use super::layout::Layout;
use crate::{
    ir::{Function, Op, Type, Value},
    source::{Flags, Sign},
};
use smallvec::SmallVec;

/// Sums can share their operands, so the work has to be bounded.
const MOST_STEPS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    /// How it is extended, if it is a dword in an address of 64 bits.
    pub extension: Option<Sign>,
    pub scale: i64,
}

/// In the order of their values, each once.
pub type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, Default)]
pub struct Form {
    pub terms: Terms,
    pub constant: i64,
}

struct Collector<'a> {
    function: &'a Function,
    layout: &'a Layout,
    /// Whether a sum of dwords that is extended becomes a sum of extended dwords.
    distributes: bool,
    form: Form,
    steps: u32,
}

impl Form {
    pub fn of(function: &Function, layout: &Layout, address: Value, distributes: bool) -> Self {
        let mut collector = Collector { function, layout, distributes, form: Self::default(), steps: 0 };
        collector.collect(Term { value: address, extension: None, scale: 1 });
        let (Self { mut terms, constant }, ty) = (collector.form, function.ty(address));
        terms.iter_mut().for_each(|term| term.scale = ty.signed(term.scale as u64));
        terms.retain(|term| term.scale != 0);
        terms.sort_by_key(|term| term.value);
        Self { terms, constant: ty.signed(constant as u64) }
    }

    /// A power of two that divides it.
    pub fn align(&self, function: &Function) -> u8 {
        let of_term = |term: &Term| function.facts(term.value).trailing_zeros() + term.scale.trailing_zeros();
        1 << self.terms.iter().map(of_term).fold(self.constant.trailing_zeros().min(7), u32::min)
    }
}

impl Term {
    pub fn range(self, function: &Function) -> (i128, i128) {
        let (min, max) = function.facts(self.value).range(self.extension.unwrap_or(Sign::Signed));
        let (one, other) = (min * i128::from(self.scale), max * i128::from(self.scale));
        (one.min(other), one.max(other))
    }
}

impl Collector<'_> {
    fn collect(&mut self, mut term: Term) {
        self.steps += 1;
        let may_go_on = self.steps < MOST_STEPS;
        let (function, Term { value, scale, .. }) = (self.function, term);
        let node = function.node(value);
        if let Some(bits) = function.constant(value).or(self.layout.address(node.op).map(u64::from)) {
            let number =
                if term.extension == Some(Sign::Unsigned) { bits as i64 } else { node.ty.signed(bits) };
            self.form.constant = self.form.constant.wrapping_add(number.wrapping_mul(scale));
            return;
        }
        // Both extensions give the same for a number that is not negative.
        let is_natural = function.facts(value).min >= 0;
        if term.extension.is_some() && is_natural {
            term.extension =
                Some(if node.flags.has(Flags::NO_SIGNED_WRAP) { Sign::Signed } else { Sign::Unsigned });
        }
        let operands = function.operands(value);
        let constant = operands.get(1).and_then(|&second| function.constant(second));
        let is_disjoint = node.op == Op::Or
            && function.facts(operands[0]).possible & function.facts(operands[1]).possible == 0;
        let is_exact = term.extension.is_none_or(|sign| {
            (is_disjoint || node.flags.has(Flags::no_wrap(sign)))
                && (self.distributes || (node.op == Op::Add && constant.is_some()))
        });
        let mut part = |index: usize, factor: i64, extension| {
            self.collect(Term { value: operands[index], extension, scale: scale.wrapping_mul(factor) })
        };
        match (node.op, constant) {
            _ if !may_go_on || !is_exact => self.add(term, is_natural),
            (Op::Add | Op::Offset | Op::Subtract | Op::Or, _) if node.op != Op::Or || is_disjoint => {
                part(0, 1, term.extension);
                part(1, if node.op == Op::Subtract { -1 } else { 1 }, term.extension);
            }
            (Op::ShiftLeft, Some(amount)) => part(0, 1 << amount, term.extension),
            (Op::Multiply, Some(factor)) => {
                let factor = if term.extension == Some(Sign::Unsigned) {
                    factor as i64
                } else {
                    node.ty.signed(factor)
                };
                part(0, factor, term.extension);
            }
            (Op::Widen, _) => part(0, 1, Some(Sign::Signed)),
            (Op::Pair, Some(0)) => part(0, 1, Some(Sign::Unsigned)),
            _ => self.add(term, is_natural),
        }
    }

    fn add(&mut self, mut term: Term, is_natural: bool) {
        if is_natural && self.function.ty(term.value) == Type::B32 {
            term.extension = term.extension.and(Some(Sign::Unsigned));
        }
        match self.form.terms.iter_mut().find(|it| (it.value, it.extension) == (term.value, term.extension)) {
            Some(known) => known.scale = known.scale.wrapping_add(term.scale),
            None => self.form.terms.push(term),
        }
    }
}
