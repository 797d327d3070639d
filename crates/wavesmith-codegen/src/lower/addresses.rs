//! Shapes an address as its instruction wants it: a uniform base, an offset for each lane, and a constant.

use super::{
    forms::{Form, Term, Terms},
    wide,
};
use crate::{
    ir::{Access, Op, Type, Value},
    optimize::{Rewriter, Uniformity},
    source::{Sign, Space},
};

/// The offsets of scalar loads, of LDS, and of scratch, are below these on every GPU.
const SCALAR_WINDOW: i64 = 1 << 20;
const LDS_WINDOW: i64 = 1 << 16;
const SCRATCH_WINDOW: i64 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Value,
    pub lane_offset: Value,
    pub constant: i32,
}

pub struct Shaper<'r, 'a> {
    pub rewriter: &'r mut Rewriter<'a>,
    pub uniformity: &'r Uniformity,
}

impl Shaper<'_, '_> {
    fn is_divergent(&self, term: &Term) -> bool {
        self.uniformity.is_divergent(term.value)
    }

    fn loop_depth(&self, term: &Term) -> u16 {
        self.rewriter.old.home(term.value).loop_depth
    }

    /// The least and the greatest sum of the divergent terms, if they are less than 32 bits apart.
    fn lane_range(&self, form: &Form) -> Option<(i64, i64)> {
        let ranges = form
            .terms
            .iter()
            .filter(|term| self.is_divergent(term))
            .map(|term| term.range(self.rewriter.old));
        let (min, max) =
            ranges.fold((0i128, 0i128), |sum, it| (sum.0.saturating_add(it.0), sum.1.saturating_add(it.1)));
        let (min, max) = (i64::try_from(min.min(0)).ok()?, i64::try_from(max).ok()?);
        (max.checked_sub(min)? <= u32::MAX.into()).then_some((min, max))
    }

    /// Whether the separate terms of `form` make for less work than a sum that is extended as a whole.
    pub fn gains_from_terms(&self, form: &Form) -> bool {
        let mut depths =
            form.terms.iter().filter(|term| term.extension.is_some()).map(|term| self.loop_depth(term));
        let first = depths.next();
        let has_lanes = form.terms.iter().any(|term| self.is_divergent(term));
        // Each of these takes several scalar instructions.
        let extended =
            form.terms.iter().filter(|term| term.extension.is_some() && !self.is_divergent(term)).count();
        depths.any(|depth| Some(depth) != first)
            || (has_lanes && extended <= 1 && self.lane_range(form).is_some())
    }

    pub fn address(&mut self, form: &Form, access: Access) -> Address {
        let ty = if matches!(access.space, Space::Local | Space::Private) { Type::B32 } else { Type::B64 };
        if matches!(access.space, Space::Global | Space::Constant) && !access.is_scalar {
            return self.global(form);
        }
        let base = self.sum(&form.terms, ty);
        let (b, whole) = (&mut self.rewriter.builder, form.constant);
        let constant = match access.space {
            Space::Local if access.stride != 0 => paired_offset(access, whole),
            Space::Local
                if (0..LDS_WINDOW - 4).contains(&whole) && (access.size < 8 || access.how.align >= 8) =>
            {
                whole
            }
            Space::Local if access.size == 8 && whole >= 0 && whole % 4 == 0 => whole % 512,
            // Hardware checks the base of a private address before it adds the constant.
            Space::Private if b.function.facts(base).min >= 0 && whole >= 0 => whole % (SCRATCH_WINDOW / 2),
            _ if access.is_scalar && whole % 4 == 0 => {
                whole.rem_euclid(SCALAR_WINDOW) * i64::from(whole >= 0)
            }
            _ => 0,
        };
        let rest = b.constant(ty, (whole - constant) as u64);
        Address { base: wide::add(b, base, rest), lane_offset: b.dword(0), constant: constant as i32 }
    }

    fn global(&mut self, form: &Form) -> Address {
        let reach = 1i64 << (self.rewriter.builder.context.processor().flat_offset_bits() - 1);
        let split = |whole: i64| {
            let near = (whole.wrapping_add(reach) & (2 * reach - 1)) - reach;
            (whole.wrapping_sub(near), near as i32)
        };
        let Some((min, max)) = self.lane_range(form) else {
            let (base, (far, constant)) = (self.sum(&form.terms, Type::B64), split(form.constant));
            let b = &mut self.rewriter.builder;
            let far = b.constant(Type::B64, far as u64);
            return Address { base: wide::add(b, base, far), lane_offset: b.dword(0), constant };
        };
        let (lanes, uniform): (Terms, Terms) =
            form.terms.iter().copied().partition(|term| self.is_divergent(term));
        let (base, lanes) = (self.sum(&uniform, Type::B64), self.sum(&lanes, Type::B32));
        // The lanes' offset has no sign, so it is raised by its least value.
        let (far, constant) = split(form.constant.wrapping_add(min));
        let in_lanes = if (0..=i64::from(u32::MAX) - (max - min)).contains(&far) { far } else { 0 };
        let b = &mut self.rewriter.builder;
        let rest = b.constant(Type::B64, (far - in_lanes) as u64);
        Address {
            base: wide::add(b, base, rest),
            lane_offset: b.with(Op::Add, lanes, (in_lanes - min) as u64),
            constant,
        }
    }

    /// Adds first what changes least often, so that loops and lanes have the least left to do.
    fn sum(&mut self, terms: &[Term], ty: Type) -> Value {
        let mut terms: Terms = terms.into();
        let group_of = |term: &Term| (self.loop_depth(term), term.scale.unsigned_abs());
        let divergent: Vec<_> = terms.iter().filter(|term| self.is_divergent(term)).map(group_of).collect();
        terms.sort_by_key(|term| {
            let group = group_of(term);
            (group.0, divergent.contains(&group), group.1, self.is_divergent(term))
        });
        let groups: Vec<_> = terms.chunk_by(|one, other| group_of(one) == group_of(other)).collect();
        let mut total = self.rewriter.builder.constant(ty, 0);
        for group in groups {
            let mut inner = self.rewriter.builder.constant(ty, 0);
            for term in group {
                let (value, b) = (self.rewriter.get(term.value), &mut self.rewriter.builder);
                let value = b.resize(value, ty, term.extension.unwrap_or(Sign::Unsigned));
                inner = if term.scale < 0 { b.subtract(inner, value) } else { wide::add(b, inner, value) };
            }
            let b = &mut self.rewriter.builder;
            let scale = b.constant(ty, group[0].scale.unsigned_abs());
            let scaled = wide::multiply(b, inner, scale);
            total = wide::add(b, total, scaled);
        }
        total
    }
}

/// The part of a constant that both offsets of a paired access can hold. They count in elements, or in 64 of them.
fn paired_offset(access: Access, whole: i64) -> i64 {
    let (element, stride) = (i64::from(access.size / 2), i64::from(access.stride));
    if whole < 0 || whole % element != 0 {
        return 0;
    }
    let fits =
        |offset: i64, unit: i64| offset % unit == 0 && stride % unit == 0 && offset + stride < 256 * unit;
    let choices = [whole, whole % (256 * element), whole - whole % (64 * element)];
    choices.into_iter().find(|&offset| fits(offset, element) || fits(offset, 64 * element)).unwrap_or(0)
}
