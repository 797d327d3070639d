//! Which values are needed, how often, and in which block.

use crate::ir::{Block, BlockId, Function, Op, Statement, Value};

pub struct Usage {
    counts: Vec<u32>,
    /// The block that each value is best computed in.
    blocks: Vec<BlockId>,
    /// Whether each block's `if` or loop is needed.
    is_block_live: Vec<bool>,
}

/// Follows needs from effects back to their operands.
struct Marker<'f> {
    function: &'f Function,
    usage: Usage,
    /// For a parameter or a result, the values that flow into it, and the block whose statement it belongs to.
    inputs: Vec<([Value; 2], BlockId)>,
    /// By value, an index into `inputs`.
    input_index: Vec<u32>,
    /// For each block, the condition of its statement, and the other arm or itself.
    owners: Vec<(Value, BlockId)>,
    waiting: Vec<Value>,
}

impl Usage {
    pub fn of(function: &Function) -> Self {
        let (values, blocks) = (function.nodes.len(), function.blocks.len());
        let usage = Self {
            counts: vec![0; values],
            blocks: vec![NOWHERE; values],
            is_block_live: vec![false; blocks],
        };
        let mut marker = Marker {
            function,
            usage,
            inputs: Vec::new(),
            input_index: vec![0; values],
            owners: vec![Default::default(); blocks],
            waiting: Vec::new(),
        };
        marker.usage.is_block_live[0] = true;
        marker.find_roots(&function.body);
        marker.propagate();
        let mut usage = marker.usage;
        usage.place(function, &function.body);
        usage
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.counts[value.index()] > 0
    }

    /// An effect counts as a use.
    pub fn count(&self, value: Value) -> u32 {
        self.counts[value.index()]
    }

    pub fn is_block_live(&self, block: &Block) -> bool {
        self.is_block_live[block.id.0 as usize]
    }

    /// The innermost block around all its uses that is in no more loops than its operands demand.
    pub fn best_block(&self, value: Value) -> BlockId {
        self.blocks[value.index()]
    }

    /// Whether nothing but `user` needs `value`, and both are computed in one block.
    pub fn is_only_user(&self, user: Value, value: Value) -> bool {
        self.count(value) == 1 && self.best_block(value) == self.best_block(user)
    }

    fn use_in(&mut self, function: &Function, value: Value, mut block: BlockId) {
        let mut common = self.blocks[value.index()];
        while common != NOWHERE && common != block {
            let deeper = if function.block(common).depth > function.block(block).depth {
                &mut common
            } else {
                &mut block
            };
            *deeper = function.block(*deeper).parent;
        }
        self.blocks[value.index()] = block;
    }

    fn flow_in(&mut self, function: &Function, sources: &[Value], destinations: &[Value], block: BlockId) {
        for (&source, &destination) in sources.iter().zip(destinations) {
            if self.is_live(destination) {
                self.use_in(function, source, block);
            }
        }
    }

    /// Results and parameters do not move to their uses.
    fn keep_in(&mut self, values: &[Value], block: BlockId) {
        values.iter().for_each(|value| self.blocks[value.index()] = block);
    }

    /// Goes backward, so that all uses of a value are seen before it.
    fn place(&mut self, function: &Function, block: &Block) {
        for statement in block.statements.iter().rev() {
            match statement {
                &Statement::Node(value) if self.is_live(value) => {
                    let mut best = if function.op(value).is_pinned() || function.op(value).is_given() {
                        block.id
                    } else {
                        self.blocks[value.index()]
                    };
                    while function.block(best).loop_depth > function.block(block.id).loop_depth {
                        best = function.block(best).parent;
                    }
                    self.blocks[value.index()] = best;
                    function.operands(value).iter().for_each(|&operand| self.use_in(function, operand, best));
                }
                Statement::If(it) if self.is_block_live(&it.arms[0]) => {
                    for arm in &it.arms {
                        self.flow_in(function, &arm.yields, &it.results, arm.id);
                        self.place(function, arm);
                    }
                    self.use_in(function, it.condition, block.id);
                    self.keep_in(&it.results, block.id);
                }
                Statement::Loop(it) if self.is_block_live(&it.body) => {
                    self.use_in(function, it.condition, it.body.id);
                    self.flow_in(function, &it.next, &it.parameters, it.body.id);
                    self.flow_in(function, &it.body.yields, &it.results, it.body.id);
                    self.place(function, &it.body);
                    self.flow_in(function, &it.initial, &it.parameters, block.id);
                    self.keep_in(&it.parameters, it.body.id);
                    self.keep_in(&it.results, block.id);
                }
                _ => {}
            }
        }
    }
}

const NOWHERE: BlockId = BlockId(u32::MAX);

impl Marker<'_> {
    fn connect(&mut self, bound: &[Value], firsts: &[Value], seconds: &[Value], block: BlockId) {
        for (index, value) in bound.iter().enumerate() {
            self.input_index[value.index()] = self.inputs.len() as u32;
            self.inputs.push(([firsts[index], seconds[index]], block));
        }
    }

    fn find_roots(&mut self, block: &Block) {
        for statement in &block.statements {
            match statement {
                &Statement::Node(value) if self.function.op(value).has_effect() => self.need(value),
                Statement::Node(_) => {}
                Statement::If(it) => {
                    let [then, otherwise] = &it.arms;
                    self.owners[then.id.0 as usize] = (it.condition, otherwise.id);
                    self.owners[otherwise.id.0 as usize] = (it.condition, then.id);
                    self.connect(&it.results, &then.yields, &otherwise.yields, then.id);
                    it.arms.iter().for_each(|arm| self.find_roots(arm));
                }
                Statement::Loop(it) => {
                    self.owners[it.body.id.0 as usize] = (it.condition, it.body.id);
                    self.connect(&it.parameters, &it.initial, &it.next, it.body.id);
                    self.connect(&it.results, &it.body.yields, &it.body.yields, it.body.id);
                    if !it.hints.must_progress && self.function.constant(it.condition) != Some(0) {
                        self.need_block(it.body.id);
                    }
                    self.find_roots(&it.body);
                }
            }
        }
    }

    fn need(&mut self, value: Value) {
        let count = &mut self.usage.counts[value.index()];
        *count += 1;
        if *count == 1 {
            self.waiting.push(value);
        }
    }

    fn need_block(&mut self, mut block: BlockId) {
        while !self.usage.is_block_live[block.0 as usize] {
            let (condition, twin) = self.owners[block.0 as usize];
            self.usage.is_block_live[block.0 as usize] = true;
            self.usage.is_block_live[twin.0 as usize] = true;
            self.need(condition);
            block = self.function.block(block).parent;
        }
    }

    fn propagate(&mut self) {
        while let Some(value) = self.waiting.pop() {
            let node = self.function.node(value);
            if matches!(node.op, Op::Parameter | Op::Result) {
                let ([first, second], block) = self.inputs[self.input_index[value.index()] as usize];
                self.need_block(block);
                self.need(first);
                if second != first {
                    self.need(second);
                }
                continue;
            }
            if node.op.is_pinned() {
                self.need_block(node.block);
            }
            self.function.operands(value).iter().for_each(|&operand| self.need(operand));
        }
    }
}
