//! The state of a function under construction, and the placing of its nodes.

use super::forwarding::KnownMemory;
use crate::{
    context::Context,
    ir::{Block, BlockId, Facts, Function, Op, Slot, Statement, Type, Value},
    source::Flags,
};
use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

/// What makes two nodes without effects the same.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    flags: Flags,
    operands: [Value; 4],
}

pub struct Builder<'a> {
    pub context: Context<'a>,
    pub function: Function,
    /// Whether the low half of arithmetic on 64 bits becomes arithmetic of its own. That pays only if the high half is dead.
    pub narrows: bool,
    made: HashMap<Key, Value>,
    constants: HashMap<(u64, Type), Value>,
    /// The blocks that are being written, from the outside in.
    pub(super) open: Vec<Block>,
    pub(super) variables: Vec<Value>,
    /// Each assignment, with the value that it replaced.
    pub(super) assignments: Vec<(u32, Value)>,
    /// The conditions of the arms that are open, and what they are there.
    pub(super) assumptions: Vec<(Value, bool)>,
    /// The result of an earlier `if`, by its condition and what its arms gave.
    pub(super) choices: HashMap<[Value; 3], Value>,
    pub(super) memory: KnownMemory,
}

impl<'a> Builder<'a> {
    pub fn new(context: Context<'a>, expected_nodes: usize) -> Self {
        Self {
            context,
            function: Function::with_capacity(expected_nodes),
            narrows: true,
            made: HashMap::with_capacity(expected_nodes),
            constants: HashMap::with_capacity(64),
            open: vec![Block::default()],
            variables: Vec::new(),
            assignments: Vec::new(),
            assumptions: Vec::new(),
            choices: HashMap::new(),
            memory: KnownMemory::default(),
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.body = self.open.swap_remove(0);
        self.function
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & ty.mask();
        *self.constants.entry((bits, ty)).or_insert_with(|| {
            self.function.add(Op::Constant(bits), ty, Flags::NONE, &[], BlockId(0), Facts::exactly(ty, bits))
        })
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.place(Op::Undefined, ty, Flags::NONE, &[])
    }

    pub fn slot(&mut self, slot: Slot) -> Value {
        self.function.slots.push(slot);
        self.place(Op::Slot(self.function.slots.len() as u32 - 1), Type::B32, Flags::NONE, &[])
    }

    /// Finds or makes a node without effects, just as it is described.
    pub(super) fn place(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let mut key = Key { op, ty, flags, operands: Default::default() };
        key.operands[..operands.len()].copy_from_slice(operands);
        let entry = match self.made.entry(key) {
            std::collections::hash_map::Entry::Occupied(known) => return *known.get(),
            std::collections::hash_map::Entry::Vacant(entry) => entry,
        };
        let function = &mut self.function;
        let facts = if operands.is_empty() {
            facts_of_input(&self.context, function, op, ty)
        } else {
            let known: SmallVec<[Facts; 4]> =
                operands.iter().map(|&operand| function.facts(operand)).collect();
            Facts::of(op, ty, flags, &known)
        };
        if facts.min == facts.max {
            return self.constant(ty, facts.min as u64);
        }
        let depth = operands.iter().map(|&operand| function.home(operand).depth).max().unwrap_or(0);
        let block = &mut self.open[usize::from(depth)];
        let value = function.add(op, ty, flags, operands, block.id, facts);
        if op != Op::Undefined {
            block.statements.push(Statement::Node(value));
        }
        *entry.insert(value)
    }

    /// Adds a node that stays where it is, at the end of the open block at `depth`.
    pub(super) fn pin_at(&mut self, depth: usize, op: Op, ty: Type, operands: &[Value]) -> Value {
        let block = &mut self.open[depth];
        let value =
            self.function.add(op, ty, Flags::NONE, operands, block.id, Facts::of(op, ty, Flags::NONE, &[]));
        block.statements.push(Statement::Node(value));
        value
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// Whether `value` is in a block that is still open.
    pub(super) fn is_visible(&self, value: Value) -> bool {
        self.is_open(self.function.node(value).block)
    }

    pub(super) fn is_open(&self, id: BlockId) -> bool {
        self.open.get(usize::from(self.function.block(id).depth)).is_some_and(|block| block.id == id)
    }
}

fn facts_of_input(context: &Context<'_>, function: &Function, op: Op, ty: Type) -> Facts {
    let kernel = context.kernel;
    let aligned = |align: u32| Facts::with_bits(ty, !(u64::from(align.max(1)) - 1));
    match op {
        Op::ItemId(axis) => {
            let size =
                kernel.required_group_size.map_or(kernel.largest_group, |size| size[usize::from(axis)]);
            Facts::between(ty, 0, i64::from(size) - 1)
        }
        Op::Argument(index) => aligned(kernel.arguments[usize::from(index)].pointee_align),
        Op::Variable(index) => aligned(context.module.variables[index as usize].align),
        Op::Slot(index) => aligned(function.slots[index as usize].align),
        _ => Facts::unknown(ty),
    }
}
