//! Truth values. Each is a lane mask, whose bits for inactive lanes may be anything.

use super::{emit::Source, selector::Selector};
use crate::{
    ir::{Op, Type, Value},
    machine::{Bank, Instruction, Operand, Virtual},
    source::{Relation, Sign},
    unsupported::Result,
};

/// The name of an integer comparison, for the unit with this letter.
fn comparison_name(unit: char, relation: Relation, ty: Type) -> String {
    let name = match relation {
        Relation::Equal => "EQ",
        Relation::NotEqual if unit == 'S' => "LG",
        Relation::NotEqual => "NE",
        Relation::Less(_) => "LT",
        Relation::LessOrEqual(_) => "LE",
        Relation::Greater(_) => "GT",
        Relation::GreaterOrEqual(_) => "GE",
    };
    let sign = if relation.sign() == Some(Sign::Signed) { 'I' } else { 'U' };
    format!("{unit}_CMP_{name}_{sign}{}", ty.bits())
}

impl Selector<'_> {
    pub fn mask(&self, operand: impl Into<Operand>) -> Source {
        Source { size: self.context.mask_size(), ..Source::dword(operand) }
    }

    pub fn all_lanes(&self) -> Source {
        self.mask(Operand::Immediate(-1))
    }

    /// The instruction `stem` for the width of a lane mask.
    fn on_masks(&mut self, stem: &str, result: Operand, sources: &[Source]) -> Result<Instruction> {
        self.scalar(&[stem, self.context.for_wave(["_B32", "_B64"])].concat(), Some(result), sources)
    }

    pub fn push_mask(&mut self, stem: &str, one: Source, other: Source) -> Result<Virtual> {
        let result = self.program.new_register(Bank::Scalar, self.context.mask_size());
        let instruction = self.on_masks(stem, result.into(), &[one, other])?;
        self.push(instruction);
        Ok(result)
    }

    pub fn pin_mask(&mut self, stem: &str, result: Operand, sources: &[Source]) -> Result {
        let instruction = self.on_masks(stem, result, sources)?;
        self.push_pinned(instruction);
        Ok(())
    }

    /// An instruction that sets SCC to a uniform condition.
    pub fn test(&mut self, condition: Value) -> Result<Instruction> {
        if let (Op::Compare(relation), &[a, b]) =
            (self.function.op(condition), self.function.operands(condition))
            && self.is_scalar(condition)
        {
            let sources = [self.source(a), self.source(b)];
            return self.scalar(&comparison_name('S', relation, self.function.ty(a)), None, &sources);
        }
        let sources = [self.source(condition), self.mask(self.exec())];
        let unwanted = self.program.new_register(Bank::Scalar, self.context.mask_size());
        let instruction = self.on_masks("S_AND", unwanted.into(), &sources)?;
        Ok(Instruction { sets_condition: true, ..instruction })
    }

    pub fn comparison(&mut self, value: Value, relation: Relation, a: Value, b: Value) -> Result<Virtual> {
        if self.is_scalar(value) {
            let test = self.test(value)?;
            self.push_feeding(test);
            return self.push_mask("S_CSELECT", self.all_lanes(), Source::number(0));
        }
        let sources = [self.source(a), self.source(b)];
        self.push_comparison(&comparison_name('V', relation, self.function.ty(a)), &sources)
    }

    pub fn logic(&mut self, op: Op, a: Value, b: Value) -> Result<Virtual> {
        let negation = |value| self.function.with_constant(value, Op::Xor).map(|(inner, _)| inner);
        let (stem, a, b) = match (op, negation(a), negation(b)) {
            (Op::And, _, Some(inner)) => ("S_ANDN2", a, inner),
            (Op::And, Some(inner), _) => ("S_ANDN2", b, inner),
            (Op::And, ..) => ("S_AND", a, b),
            (Op::Or, _, Some(inner)) => ("S_ORN2", a, inner),
            (Op::Or, Some(inner), _) => ("S_ORN2", b, inner),
            (Op::Or, ..) => ("S_OR", a, b),
            _ => ("S_XOR", a, b),
        };
        let (a, b) = (self.source(a), self.source(b));
        self.push_mask(stem, a, b)
    }

    /// `value` in the active lanes, and false in the others.
    pub fn active_lanes(&mut self, value: Value) -> Result<Source> {
        let source = self.source(value);
        let is_from_here = self.open_blocks.last() == Some(&self.usage.best_block(value));
        let is_vector_comparison = matches!(self.function.op(value), Op::Compare(_) | Op::CompareFloats(..))
            && !self.is_scalar(value);
        if is_from_here && is_vector_comparison {
            return Ok(source);
        }
        let active = self.push_mask("S_AND", source, self.mask(self.exec()))?;
        Ok(self.mask(active))
    }

    /// Starts the result of a divergent `if` with what is `known` before each of its arms.
    pub fn start_mask(&mut self, mask: Virtual, condition: Source, known: [Option<Value>; 2]) -> Result {
        let mut start = self.mask(Operand::Immediate(0));
        for (stem, value) in ["S_AND", "S_ANDN2"].into_iter().zip(known) {
            let Some(value) =
                value.map(|value| self.source(value)).filter(|it| it.operand != Operand::Immediate(0))
            else {
                continue;
            };
            let mut part = self.push_mask(stem, value, condition)?;
            if start.operand != Operand::Immediate(0) {
                part = self.push_mask("S_OR", start, self.mask(part))?;
            }
            start = self.mask(part);
        }
        self.push_pinned(Instruction::copy(mask, start.operand));
        Ok(())
    }

    /// For a mask that is false in the active lanes so far.
    pub fn add_active_lanes(&mut self, mask: Virtual, value: Value) -> Result {
        let active = self.active_lanes(value)?;
        self.pin_mask("S_OR", mask.into(), &[self.mask(mask), active])
    }

    pub fn replace_active_lanes(&mut self, mask: Virtual, value: Value) -> Result {
        self.pin_mask("S_ANDN2", mask.into(), &[self.mask(mask), self.mask(self.exec())])?;
        self.add_active_lanes(mask, value)
    }
}
