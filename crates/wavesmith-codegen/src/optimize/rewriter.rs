//! An old function, the new one so far, and what has become of each value.

use super::usage::Usage;
use crate::{
    build::Builder,
    ir::{Function, Value},
};
use smallvec::SmallVec;

pub struct Rewriter<'a> {
    pub old: &'a Function,
    pub usage: &'a Usage,
    pub builder: Builder<'a>,
    pub(super) map: Vec<Value>,
}

impl Rewriter<'_> {
    /// What an old value has become.
    pub fn get(&self, value: Value) -> Value {
        self.map[value.index()]
    }

    pub fn operands(&self, value: Value) -> SmallVec<[Value; 4]> {
        self.old.operands(value).iter().map(|&operand| self.get(operand)).collect()
    }

    /// The same operation on what its operands have become.
    pub fn copy(&mut self, value: Value) -> Value {
        let (node, operands) = (self.old.node(value), self.operands(value));
        self.builder.make(node.op, node.ty, node.flags, &operands)
    }
}
