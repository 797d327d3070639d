//! Checks that every value is defined before its uses, stays in its block, and has the type that its users expect.

use super::{
    function::{Block, Function, Statement, Value},
    op::{Op, Type},
};

struct Validator<'a> {
    function: &'a Function,
    is_checked: &'a dyn Fn(Value) -> bool,
    is_visible: Vec<bool>,
    /// The visible values, in the order of their definitions.
    defined: Vec<Value>,
}

/// Describes the first fault among the values that `is_checked`.
pub fn validate(function: &Function, is_checked: &dyn Fn(Value) -> bool) -> Result<(), String> {
    let is_visible =
        function.nodes.iter().map(|node| matches!(node.op, Op::Constant(_) | Op::Undefined)).collect();
    Validator { function, is_checked, is_visible, defined: Vec::new() }.statements(&function.body)
}

impl Validator<'_> {
    fn define(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_visible[value.index()], true) {
            self.defined.push(value);
        }
    }

    fn forget_since(&mut self, mark: usize) {
        for value in self.defined.split_off(mark) {
            self.is_visible[value.index()] = false;
        }
    }

    fn read(&self, value: Value, expected: Option<Type>, user: Value) -> Result<(), String> {
        let (op, ty, user) = (self.function.op(value), self.function.ty(value), self.function.op(user));
        if !self.is_visible[value.index()] {
            return Err(format!("{user:?} uses {op:?} where it is not defined"));
        }
        match expected {
            Some(expected) if expected != ty => {
                Err(format!("{user:?} expects {expected:?}, but {op:?} gives {ty:?}"))
            }
            _ => Ok(()),
        }
    }

    fn flow(&self, sources: &[Value], destinations: &[Value]) -> Result<(), String> {
        let mut pairs = sources.iter().zip(destinations).filter(|(_, to)| (self.is_checked)(**to));
        pairs.try_for_each(|(from, to)| self.read(*from, Some(self.function.ty(*to)), *to))
    }

    fn condition(&self, condition: Value) -> Result<(), String> {
        if (self.is_checked)(condition) { self.read(condition, Some(Type::Bool), condition) } else { Ok(()) }
    }

    fn statements(&mut self, block: &Block) -> Result<(), String> {
        for statement in &block.statements {
            let mark = self.defined.len();
            match statement {
                Statement::Node(value) if !(self.is_checked)(*value) => {}
                Statement::Node(value) => {
                    for (index, &operand) in self.function.operands(*value).iter().enumerate() {
                        self.read(operand, self.operand_type(*value, index), *value)?;
                    }
                    self.define(*value);
                }
                Statement::If(it) => {
                    self.condition(it.condition)?;
                    for arm in &it.arms {
                        self.statements(arm)?;
                        self.flow(&arm.yields, &it.results)?;
                        self.forget_since(mark);
                    }
                    it.results.iter().for_each(|&result| self.define(result));
                }
                Statement::Loop(it) => {
                    self.flow(&it.initial, &it.parameters)?;
                    it.parameters.iter().for_each(|&parameter| self.define(parameter));
                    self.statements(&it.body)?;
                    self.condition(it.condition)?;
                    self.flow(&it.next, &it.parameters)?;
                    self.flow(&it.body.yields, &it.results)?;
                    self.forget_since(mark);
                    it.results.iter().for_each(|&result| self.define(result));
                }
            }
        }
        Ok(())
    }

    /// `None` if several types would do.
    fn operand_type(&self, user: Value, index: usize) -> Option<Type> {
        let node = self.function.node(user);
        match (node.op, index) {
            (op, _) if op.operand_format(index).is_some() => {
                op.operand_format(index).map(|format| format.ty())
            }
            (Op::Select, 0) => Some(Type::Bool),
            (Op::ShiftLeft | Op::ShiftRight(_) | Op::Load(_) | Op::Store(_) | Op::Atomic(..), 1) => {
                Some(Type::B32)
            }
            (Op::Pair | Op::Widen | Op::MultiplyWide(_) | Op::ToGeneric(_) | Op::Convert(..), _) => {
                Some(Type::B32)
            }
            (Op::Matrix(_) | Op::Image(_) | Op::RefineQuotient, _) => Some(Type::B32),
            (Op::Low | Op::High, _) => Some(Type::B64),
            (Op::Compare(_), _) => Some(self.function.ty(self.function.operand(user, 0))),
            (Op::Native(..) | Op::Extract(_), _) => None,
            (op, _) if op.is_pinned() => None,
            _ => Some(node.ty),
        }
    }
}
