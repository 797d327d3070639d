//! Hands each node to the file for its kind, and handles those that need no code.

use super::{
    emit::Source,
    selector::{Part, Selector},
};
use crate::{
    ir::{Op, Type, Value},
    machine::{Bank, Instruction, Operand, Virtual},
    source::Space,
    unsupported::Result,
};
use wavesmith_isa::{RegisterFile, Role};

/// A literal that no inline constant equals, for the linker to replace.
const PLACEHOLDER: i64 = 0x1000;

impl Selector<'_> {
    pub fn node(&mut self, value: Value) -> Result {
        let (op, operands) = (self.function.op(value), self.function.operands(value));
        if let Some(parts) = self.alias(value) {
            self.parts[value.index()] = parts;
            return Ok(());
        }
        let register = match (op, operands) {
            _ if op.is_given() => return Ok(()),
            (Op::Variable(index), _) => self.variable_address(index)?,
            (Op::Aperture(space), _) => {
                let file =
                    if space == Space::Local { RegisterFile::SharedBase } else { RegisterFile::PrivateBase };
                self.push_scalar("S_MOV_B64", 2, &[Source::dword(Operand::fixed(file, 2))])?.dword(1)
            }
            (Op::Compare(relation), &[a, b]) => self.comparison(value, relation, a, b)?,
            (Op::And | Op::Or | Op::Xor, &[a, b]) if self.function.ty(value) == Type::Bool => {
                self.logic(op, a, b)?
            }
            (
                Op::Float(..) | Op::CompareFloats(..) | Op::Convert(..) | Op::Native(..) | Op::RefineQuotient,
                _,
            ) => {
                return self.float(value);
            }
            (Op::Load(_) | Op::Store(_) | Op::Atomic(..), _) => return self.access(value),
            (Op::Fence(fence), _) => return self.fence(fence),
            (Op::Barrier, _) => return self.barrier(),
            (Op::Control(name, immediate), _) => return self.control(name, immediate),
            (Op::Lanes(lanes), _) => self.across_lanes(lanes, operands)?,
            (Op::Matrix(matrix), _) => self.matrix_product(matrix, operands)?,
            (Op::Image(image), _) => return self.image(value, image),
            _ => return self.integer(value),
        };
        self.bind(value, register);
        Ok(())
    }

    fn alias(&self, value: Value) -> Option<[Part; 2]> {
        let part = |operand: usize, index: usize| self.part(self.function.operand(value, operand), index);
        Some(match self.function.op(value) {
            Op::Pair => [part(0, 0), part(1, 0)],
            Op::Low | Op::Freeze => [part(0, 0), part(0, 1)],
            Op::High => [part(0, 1); 2],
            Op::SignExtend(_) if self.signed_loads.contains(&self.function.operand(value, 0)) => {
                [part(0, 0); 2]
            }
            Op::Extract(index) => match part(0, 0) {
                Part::Register(first) => [Part::Register(first + u32::from(index)); 2],
                _ => unreachable!("a tuple is in registers"),
            },
            _ => return None,
        })
    }

    fn variable_address(&mut self, variable: u32) -> Result<Virtual> {
        let (here, address) =
            (self.program.new_register(Bank::Scalar, 2), self.program.new_register(Bank::Scalar, 2));
        self.push_feeding(self.machine("S_GETPC_B64")?.result(Role::Sdst, here));
        if self.context.processor().has_unsigned_program_counter() {
            let extension =
                self.scalar("S_SEXT_I32_I16", Some(here.dword(1).into()), &[Source::dword(here.dword(1))])?;
            self.push_feeding(extension);
        }
        let mut add = |name, index| {
            let sources = [Source::dword(here.dword(index)), Source::number(PLACEHOLDER)];
            let sum = self.scalar(name, Some(address.dword(index).into()), &sources)?;
            Ok(Instruction { relocation: Some((variable, index == 1)), ..sum })
        };
        let (low, high) = (add("S_ADD_U32", 0)?, add("S_ADDC_U32", 1)?);
        self.push_feeding(low);
        self.push(high);
        Ok(address)
    }
}
