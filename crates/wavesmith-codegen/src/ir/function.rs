//! Values, and the tree that holds them.

use super::{
    facts::Facts,
    op::{Op, Type},
};
use crate::source::{Flags, LoopHints, Sign};

/// The number of a node. Operands mostly have lower numbers than their users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub block: BlockId,
    first_operand: u32,
    operand_count: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockInfo {
    pub parent: BlockId,
    pub depth: u16,
    /// How many loops are around its statements.
    pub loop_depth: u16,
}

#[derive(Debug, Default)]
pub struct Block {
    pub id: BlockId,
    pub statements: Vec<Statement>,
    /// What becomes of each result of its `if` or loop.
    pub yields: Vec<Value>,
}

#[derive(Debug)]
pub enum Statement {
    Node(Value),
    If(Box<If>),
    Loop(Box<Loop>),
}

#[derive(Debug)]
pub struct If {
    pub condition: Value,
    /// For true, and for false.
    pub arms: [Block; 2],
    pub results: Vec<Value>,
    /// The first value that was made after its arms.
    pub end: Value,
}

/// Runs its body, and then again while `condition` holds at the end.
#[derive(Debug)]
pub struct Loop {
    pub parameters: Vec<Value>,
    pub initial: Vec<Value>,
    pub next: Vec<Value>,
    pub body: Block,
    pub condition: Value,
    pub results: Vec<Value>,
    pub hints: LoopHints,
    /// The first value that was made after its body.
    pub end: Value,
}

/// Private memory.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    /// What has been copied to fill it, while nothing else is known to write it.
    pub original: Option<Original>,
}

/// A place in the kernel's arguments or in a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Original {
    /// The segment or the variable.
    pub root: Op,
    pub offset: u32,
    pub align: u8,
    /// The slot through which the bytes have come, if they are a copy of a copy.
    pub via: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub nodes: Vec<Node>,
    pub facts: Vec<Facts>,
    operands: Vec<Value>,
    pub blocks: Vec<BlockInfo>,
    pub slots: Vec<Slot>,
    pub body: Block,
}

impl Function {
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Vec::with_capacity(nodes),
            facts: Vec::with_capacity(nodes),
            operands: Vec::with_capacity(2 * nodes),
            blocks: vec![BlockInfo::default()],
            ..Self::default()
        }
    }

    /// Makes a node, which is in no list of statements yet.
    pub fn add(
        &mut self,
        op: Op,
        ty: Type,
        flags: Flags,
        operands: &[Value],
        block: BlockId,
        facts: Facts,
    ) -> Value {
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u8);
        self.operands.extend_from_slice(operands);
        self.nodes.push(Node { op, ty, flags, block, first_operand, operand_count });
        self.facts.push(facts);
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn node(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }

    pub fn op(&self, value: Value) -> Op {
        self.node(value).op
    }

    pub fn ty(&self, value: Value) -> Type {
        self.node(value).ty
    }

    pub fn facts(&self, value: Value) -> Facts {
        self.facts[value.index()]
    }

    pub fn operands(&self, value: Value) -> &[Value] {
        let node = self.node(value);
        &self.operands[node.first_operand as usize..][..node.operand_count.into()]
    }

    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Constant(bits) = self.node(value).op { Some(bits) } else { None }
    }

    pub fn signed_constant(&self, value: Value) -> Option<i64> {
        Some(self.ty(value).signed(self.constant(value)?))
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.node(value).op, Op::Undefined)
    }

    /// The first two operands, if `value` is made by `op`.
    pub fn binary(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        (self.node(value).op == op).then(|| (self.operand(value, 0), self.operand(value, 1)))
    }

    /// The same, if the second is a constant.
    pub fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let (first, second) = self.binary(value, op)?;
        Some((first, self.constant(second)?))
    }

    pub fn unary(&self, value: Value, op: Op) -> Option<Value> {
        (self.node(value).op == op).then(|| self.operand(value, 0))
    }

    /// The dword whose upper 16 bits `value` is.
    pub fn upper_half_of(&self, value: Value) -> Option<Value> {
        let (dword, amount) = self.with_constant(value, Op::ShiftRight(Sign::Unsigned))?;
        (amount == 16).then_some(dword)
    }

    /// Whether one truth value is false just when the other is true.
    pub fn are_opposites(&self, a: Value, b: Value) -> bool {
        let is_negation = |one, other| self.with_constant(one, Op::Xor) == Some((other, 1));
        let are_inverse = match (self.op(a), self.op(b)) {
            (Op::Compare(one), Op::Compare(other)) => one.inverse() == other,
            (Op::CompareFloats(one, format), other) => other == Op::CompareFloats(one ^ 15, format),
            _ => false,
        };
        (are_inverse && self.operands(a) == self.operands(b)) || is_negation(a, b) || is_negation(b, a)
    }

    /// The address that `address` is an offset from.
    pub fn origin(&self, mut address: Value) -> Value {
        while let Some((inner, _)) = self.binary(address, Op::Offset) {
            address = inner;
        }
        address
    }

    /// Whether `address` points into a variable or a slot, and so is not the null pointer of its space.
    pub fn is_in_variable(&self, address: Value) -> bool {
        matches!(self.op(self.origin(address)), Op::Variable(_) | Op::Slot(_))
    }

    /// The nodes that have no operands and no effects, constants aside.
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.body.statements.iter().filter_map(|statement| match *statement {
            Statement::Node(value) if self.node(value).operand_count == 0 && !self.op(value).is_pinned() => {
                Some(value)
            }
            _ => None,
        })
    }

    pub fn block(&self, id: BlockId) -> BlockInfo {
        self.blocks[id.0 as usize]
    }

    /// What is known of the block that holds `value`.
    pub fn home(&self, value: Value) -> BlockInfo {
        self.block(self.node(value).block)
    }
}

impl Block {
    /// Visits the nodes among its statements, at any depth.
    pub fn for_each_node(&self, visit: &mut impl FnMut(Value)) {
        for statement in &self.statements {
            match statement {
                Statement::Node(value) => visit(*value),
                Statement::If(it) => it.arms.iter().for_each(|arm| arm.for_each_node(visit)),
                Statement::Loop(it) => it.body.for_each_node(visit),
            }
        }
    }

    /// Visits the loops in it, at any depth.
    pub fn for_each_loop(&self, visit: &mut impl FnMut(&Loop)) {
        for statement in &self.statements {
            match statement {
                Statement::Node(_) => {}
                Statement::If(it) => it.arms.iter().for_each(|arm| arm.for_each_loop(visit)),
                Statement::Loop(it) => {
                    visit(it);
                    it.body.for_each_loop(visit);
                }
            }
        }
    }
}
