//! Translates one instruction, or hands it to the file for its kind.

use super::{
    casts, floats, integers,
    translator::{Leaves, Translator, type_of},
};
use crate::{
    ir::{Op, Slot, Type, Value},
    source::{Cast, Flags, Instruction, Kind, Relation, Scalar, Sign},
    unsupported::Result,
};

impl Translator<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result {
        let values = self.values_of(instruction)?;
        if let Some(result) = instruction.result {
            self.write(result, &values);
        }
        Ok(())
    }

    fn values_of(&mut self, instruction: &Instruction) -> Result<Leaves> {
        let Instruction { kind, flags, result, operands } = instruction;
        let (flags, one) = (*flags, |value: Value| Leaves::from_elem(value, 1));
        let from = operands.first().map_or(Scalar::Float, |&operand| self.scalar(operand));
        let result_length = result.map_or(0, |result| self.length(result));
        Ok(match *kind {
            Kind::Copy => self.read(operands[0]),
            Kind::Freeze => self.each_element(instruction, |b, it| b.unary(Op::Freeze, b.ty(it[0]), it[0])),
            Kind::Integer(operation) => self.each_element(instruction, |b, it| {
                integers::binary(b, operation, from.bits(), flags, it[0], it[1])
            }),
            Kind::Compare(relation) => self
                .each_element(instruction, |b, it| integers::compare(b, relation, from.bits(), it[0], it[1])),
            Kind::Float(operation) => {
                self.each_element(instruction, |b, it| floats::arithmetic(b, operation, from, flags, it))
            }
            Kind::CompareFloats(outcomes) => {
                self.each_element(instruction, |b, it| floats::compare(b, outcomes, from, it[0], it[1]))
            }
            Kind::Cast(cast) => {
                let Some(result) = *result else { return Ok(Leaves::new()) };
                let (values, to) = (self.read(operands[0]), self.scalar(result));
                if cast == Cast::Bits {
                    return Ok(casts::regroup(&mut self.builder, &values, from, to));
                }
                let cast = |&value: &Value| casts::cast(&mut self.builder, cast, from, to, value);
                values.iter().map(cast).collect::<Result<_>>()?
            }
            Kind::Select => self.each_element(instruction, |b, it| b.select(it[0], it[1], it[2])),
            Kind::Extract(first) => {
                (0..result_length).map(|it| self.leaf(operands[0], first as usize + it)).collect()
            }
            Kind::Insert(first) => {
                let (mut whole, part) = (self.read(operands[0]), self.read(operands[1]));
                whole[first as usize..][..part.len()].copy_from_slice(&part);
                whole
            }
            Kind::ExtractElement => {
                let (vector, index) = (self.read(operands[0]), self.element_index(instruction));
                let mut chosen = vector[0];
                for (position, &element) in vector.iter().enumerate().skip(1) {
                    let is_here = self.builder.compare_with(Relation::Equal, index, position as u64);
                    chosen = self.builder.select(is_here, element, chosen);
                }
                one(chosen)
            }
            Kind::InsertElement => {
                let (mut vector, index) = (self.read(operands[0]), self.element_index(instruction));
                let inserted = self.operand(instruction, 1);
                for (position, element) in vector.iter_mut().enumerate() {
                    let is_here = self.builder.compare_with(Relation::Equal, index, position as u64);
                    *element = self.builder.select(is_here, inserted, *element);
                }
                vector
            }
            Kind::Shuffle(ref mask) => {
                let mut both = self.read(operands[0]);
                both.extend(self.read(operands[1]));
                let undefined = self.builder.undefined(type_of(from));
                mask.iter()
                    .map(|&index| usize::try_from(index).map_or(undefined, |index| both[index]))
                    .collect()
            }
            Kind::Offset { constant, ref scales } => one(self.element_address(instruction, constant, scales)),
            Kind::Allocate { size, align } => one(self.builder.slot(Slot { size, align, original: None })),
            Kind::Load(_)
            | Kind::Store(_)
            | Kind::Atomic(..)
            | Kind::CopyMemory { .. }
            | Kind::FillMemory(_) => self.access(instruction)?,
            Kind::Fence(fence) => one(self.builder.pin(Op::Fence(fence), Type::None, &[])),
            Kind::Call(function) => {
                let arguments: Vec<_> = operands.iter().map(|&operand| self.read(operand)).collect();
                self.call(function, &arguments)?
            }
            Kind::Intrinsic(name) => self.intrinsic(name, instruction)?,
            Kind::Unsupported(ref reason) => return Err(reason.clone()),
        })
    }

    fn element_index(&mut self, instruction: &Instruction) -> Value {
        let index = self.operand(instruction, instruction.operands.len() - 1);
        self.builder.resize(index, Type::B32, Sign::Unsigned)
    }

    fn element_address(&mut self, instruction: &Instruction, constant: i64, scales: &[i64]) -> Value {
        let mut address = self.operand(instruction, 0);
        let ty = self.builder.ty(address);
        for (&operand, &scale) in instruction.operands[1..].iter().zip(scales) {
            let (index, bits) = (self.leaf(operand, 0), self.scalar(operand).bits());
            let index = integers::extend(&mut self.builder, index, bits, ty, Sign::Signed);
            let scale = self.builder.constant(ty, scale as u64);
            let distance = self.builder.make(Op::Multiply, ty, Flags::NONE, &[index, scale]);
            address = self.builder.binary(Op::Offset, address, distance);
        }
        self.builder.offset(address, constant)
    }
}
