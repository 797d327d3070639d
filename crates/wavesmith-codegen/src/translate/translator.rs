//! The state of a translation, and the reading and writing of operands.

use crate::{
    build::{Builder, Variable},
    ir::{Op, Type, Value},
    source::{Function, Instruction, Leaf, Operand, Place, Scalar, Shape, Space},
    structure::Structure,
};
use smallvec::SmallVec;
use std::rc::Rc;

/// The leaves of one value.
pub type Leaves = SmallVec<[Value; 4]>;

/// A call that is being inlined.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub function: &'a Function,
    pub first_local: Variable,
    pub first_flag: Variable,
}

pub struct Translator<'a> {
    pub builder: Builder<'a>,
    pub frame: Frame<'a>,
    /// By the function's index.
    pub structures: Vec<Option<Rc<Structure<'a>>>>,
    /// The functions that are being inlined.
    pub calls: Vec<u32>,
    /// How many instructions have been translated.
    pub work: usize,
}

/// What holds a scalar.
pub fn type_of(scalar: Scalar) -> Type {
    match scalar.bits() {
        1 => Type::Bool,
        ..=32 => Type::B32,
        _ => Type::B64,
    }
}

impl<'a> Translator<'a> {
    pub fn shape(&self, operand: Operand) -> &'a Shape {
        self.builder.context.module.shape(operand.shape)
    }

    /// The first scalar, which in a vector is like all.
    pub fn scalar(&self, operand: Operand) -> Scalar {
        self.shape(operand).leaves.first().map_or(Scalar::Integer(32), |leaf| leaf.0)
    }

    pub fn length(&self, operand: Operand) -> usize {
        self.shape(operand).leaves.len()
    }

    pub fn local(&self, index: u32) -> Variable {
        Variable(self.frame.first_local.0 + index)
    }

    /// A scalar stands for each element of a vector.
    pub fn leaf(&mut self, operand: Operand, index: usize) -> Value {
        let leaves = &self.shape(operand).leaves;
        let index = if leaves.len() == 1 { 0 } else { index };
        let first = match operand.place {
            Place::Local(first) => return self.builder.get(self.local(first + index as u32)),
            Place::Constant(first) => first as usize,
        };
        let scalar = leaves[index].0;
        match self.frame.function.constants[first + index] {
            Leaf::Bits(bits) => self.builder.constant(type_of(scalar), bits),
            Leaf::Undefined => self.builder.undefined(type_of(scalar)),
            Leaf::Address(variable, offset) => {
                let space = self.builder.context.module.variables[variable as usize].space;
                let start = self.builder.input(Op::Variable(variable), type_of(Scalar::Pointer(space)));
                let address = self.builder.offset(start, offset);
                if space == Space::Local && type_of(scalar) == Type::B64 {
                    return self.builder.unary(Op::ToGeneric(space), Type::B64, address);
                }
                address
            }
        }
    }

    pub fn read(&mut self, operand: Operand) -> Leaves {
        (0..self.length(operand)).map(|index| self.leaf(operand, index)).collect()
    }

    /// The first leaf of one of the instruction's operands.
    pub fn operand(&mut self, instruction: &Instruction, position: usize) -> Value {
        self.leaf(instruction.operands[position], 0)
    }

    /// The same, for an operand that LLVM demands to be constant.
    pub fn immediate(&mut self, instruction: &Instruction, position: usize) -> u64 {
        let value = self.operand(instruction, position);
        self.builder.function.constant(value).unwrap_or(0)
    }

    pub fn write(&mut self, operand: Operand, values: &[Value]) {
        let Place::Local(first) = operand.place else { unreachable!("a constant is assigned to") };
        for (index, &value) in (first..).zip(values) {
            if self.frame.function.locals[index as usize].is_shared {
                self.builder.set(self.local(index), value);
            } else {
                self.builder.set_for_now(self.local(index), value);
            }
        }
    }

    /// Applies `make` to the operands' first elements, then to their second, and so on.
    pub fn each_element(
        &mut self,
        instruction: &Instruction,
        mut make: impl FnMut(&mut Builder<'a>, &[Value]) -> Value,
    ) -> Leaves {
        let count = instruction.operands.iter().map(|&operand| self.length(operand)).max().unwrap_or(1);
        let mut results = Leaves::new();
        for index in 0..count {
            let operands: Leaves =
                instruction.operands.iter().map(|&operand| self.leaf(operand, index)).collect();
            results.push(make(&mut self.builder, &operands));
        }
        results
    }
}
