//! Which values are the same in all active lanes, and which of those the scalar unit can compute.

use super::usage::Usage;
use crate::{
    ir::{Block, FloatOp, Function, Lanes, Number, Op, Statement, Type, Value},
    source::Space,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// Uniform, and in SGPRs.
    Scalar,
    /// Uniform, but only the vector unit can compute it. A truth value is then right only in the active lanes.
    Uniform,
    Divergent,
}

pub struct Uniformity(Vec<Spread>);

impl Uniformity {
    pub fn of(function: &Function, usage: &Usage) -> Self {
        let mut uniformity = Self(vec![Spread::Scalar; function.nodes.len()]);
        while uniformity.block(function, usage, &function.body) {}
        uniformity
    }

    pub fn spread(&self, value: Value) -> Spread {
        self.0[value.index()]
    }

    pub fn is_divergent(&self, value: Value) -> bool {
        self.spread(value) == Spread::Divergent
    }

    /// What a condition does to the values that it chooses between.
    fn of_condition(&self, condition: Value) -> Spread {
        if self.is_divergent(condition) { Spread::Divergent } else { Spread::Scalar }
    }

    /// Returns whether anything rose.
    fn flow(&mut self, sources: &[Value], destinations: &[Value], least: Spread) -> bool {
        let mut has_risen = false;
        for (&source, &destination) in sources.iter().zip(destinations) {
            let spread = self.spread(source).max(least);
            has_risen |= spread > self.spread(destination);
            self.0[destination.index()] = spread.max(self.spread(destination));
        }
        has_risen
    }

    /// Returns whether a loop's parameter rose after it had been used.
    fn block(&mut self, function: &Function, usage: &Usage, block: &Block) -> bool {
        let mut must_repeat = false;
        for statement in &block.statements {
            match statement {
                &Statement::Node(value) if usage.is_live(value) => {
                    self.0[value.index()] = self.node(function, value)
                }
                Statement::Node(_) => {}
                Statement::If(it) => {
                    for arm in &it.arms {
                        must_repeat |= self.block(function, usage, arm);
                        self.flow(&arm.yields, &it.results, self.of_condition(it.condition));
                    }
                }
                Statement::Loop(it) => {
                    self.flow(&it.initial, &it.parameters, Spread::Scalar);
                    must_repeat |= self.block(function, usage, &it.body);
                    must_repeat |= self.flow(&it.next, &it.parameters, Spread::Scalar);
                    self.flow(&it.body.yields, &it.results, self.of_condition(it.condition));
                }
            }
        }
        must_repeat
    }

    fn node(&self, function: &Function, value: Value) -> Spread {
        let of_operand = |&operand: &Value| match function.ty(operand) {
            Type::Bool => self.of_condition(operand),
            _ => self.spread(operand),
        };
        let operands = function.operands(value);
        let widest = operands.iter().map(of_operand).max().unwrap_or(Spread::Scalar);
        match function.op(value) {
            Op::ItemId(_) | Op::LanesBelow(_) | Op::Atomic(..) | Op::Matrix(_) | Op::Image(_) => {
                Spread::Divergent
            }
            Op::Lanes(Lanes::Ballot | Lanes::ReadFirst | Lanes::Read) => Spread::Scalar,
            Op::Lanes(_) => Spread::Divergent,
            Op::Load(access) if matches!(access.space, Space::Private | Space::Generic) => Spread::Divergent,
            Op::Load(access) if access.is_scalar => Spread::Scalar,
            // Integer work mostly follows, which is cheaper after one move to an SGPR.
            Op::Convert(_, Number::Integer(_)) if widest != Spread::Divergent => Spread::Scalar,
            Op::Float(FloatOp::Negate | FloatOp::Absolute, _) => widest,
            Op::Compare(relation) if relation.sign().is_some() && function.ty(operands[0]) == Type::B64 => {
                widest.max(Spread::Uniform)
            }
            Op::Load(_)
            | Op::Float(..)
            | Op::CompareFloats(..)
            | Op::Convert(..)
            | Op::Native(..)
            | Op::RefineQuotient => widest.max(Spread::Uniform),
            _ => widest,
        }
    }
}
