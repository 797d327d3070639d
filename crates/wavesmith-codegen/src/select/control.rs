//! Walks the tree, and makes blocks of it.
//!
//! EXEC is never empty in code that matters: an arm that no lane takes is jumped over, and a loop ends with its last lane.

use super::{
    emit::Source,
    selector::{OpenLoop, Part, Selector, move_to},
};
use crate::{
    context::Context,
    ir::{self, Function, If, Loop, Op, Statement, Type, Value},
    lower::Layout,
    machine::{Bank, Block, Exit, Instruction, Program, Virtual},
    optimize::{Uniformity, Usage},
    unsupported::Result,
};
use smallvec::SmallVec;

/// A parameter or a result, its registers, and the value that flows into them.
pub type Flow = (Value, Virtual, Value);

pub fn select(context: Context<'_>, function: &Function, usage: &Usage, layout: &Layout) -> Result<Program> {
    let mut selector = Selector {
        context,
        function,
        usage,
        uniformity: Uniformity::of(function, usage),
        program: Program { blocks: vec![Block::default()], ..Program::default() },
        parts: vec![Default::default(); function.nodes.len()],
        scale_masks: Default::default(),
        signed_loads: Default::default(),
        scratch: None,
        open_blocks: vec![function.body.id],
        open_loops: Vec::new(),
        hoisted: [0; 2],
        kept: [0; 2],
        copies: Default::default(),
        joined: Vec::new(),
        count: 0,
    };
    function.body.for_each_node(&mut |value| {
        if let (Op::SignExtend(bits), &[loaded]) = (function.op(value), function.operands(value))
            && matches!(function.op(loaded), Op::Load(access) if 8 * access.size == bits && usage.count(loaded) == 1)
        {
            selector.signed_loads.insert(loaded);
        }
    });
    selector.entry(layout)?;
    selector.statements(&function.body)?;
    selector.push_pinned(selector.machine("S_ENDPGM")?);
    Ok(selector.program)
}

impl Selector<'_> {
    fn statements(&mut self, block: &ir::Block) -> Result {
        for statement in &block.statements {
            match statement {
                Statement::Node(value) => self.node(*value)?,
                Statement::If(it) if self.uniformity.is_divergent(it.condition) => self.divergent_if(it)?,
                Statement::If(it) => self.uniform_if(it)?,
                Statement::Loop(it) => self.repeat(it)?,
            }
        }
        Ok(())
    }

    /// Starts a block that a wave enters from `linear`, and a lane from `logical`.
    fn begin_block(&mut self, linear: &[u32], logical: &[u32]) -> u32 {
        let (predecessors, loop_depth) = ([linear.into(), logical.into()], self.open_loops.len() as u16);
        self.program.blocks.push(Block { predecessors, loop_depth, ..Block::default() });
        self.current_block()
    }

    fn branch(&mut self, from: u32, name: &str, to: u32) -> Result {
        self.program.blocks[from as usize].exit = Exit::Branch(self.context.table.get(name)?, to);
        Ok(())
    }

    fn define_all(&mut self, values: &[Value]) {
        for &value in values.iter().filter(|&&value| self.usage.is_live(value)) {
            self.define(value, self.bank_for(value));
        }
    }

    fn flows(&self, destinations: &[Value], sources: &[Value]) -> Vec<Flow> {
        let flow = |(&to, &from): (&Value, &Value)| match self.parts[to.index()][0] {
            Part::Register(first) => Some((to, Virtual { first, count: self.size_of(to) }, from)),
            _ => None,
        };
        destinations.iter().zip(sources).filter_map(flow).collect()
    }

    /// Assigns all at once, and leaves SCC as it is.
    fn assign(&mut self, flows: &[Flow]) {
        let mut moves = Vec::new();
        for &(_, register, from) in flows {
            moves.extend(
                (0..register.count).map(|index| (register.dword(index), self.part(from, index.into()))),
            );
        }
        moves.retain(|&(to, from)| from != Part::Register(to.first));
        let (first, last) =
            (flows.first().map_or(0, |it| it.1.first), flows.last().map_or(0, |it| it.1.numbers().end));
        for (_, from) in &mut moves {
            if let Part::Register(number) = *from
                && (first..last).contains(&number)
            {
                let saved = self.program.new_register(self.program.bank(number as usize), 1);
                self.push_pinned(move_to(saved, *from));
                *from = Part::Register(saved.first);
            }
        }
        moves.into_iter().for_each(|(to, from)| self.push_pinned(move_to(to, from)));
    }

    fn arm(&mut self, arm: &ir::Block, flows: &[Flow], masks: &[Flow]) -> Result<u32> {
        self.open_blocks.push(arm.id);
        self.statements(arm)?;
        masks.iter().try_for_each(|&(_, mask, from)| self.add_active_lanes(mask, from))?;
        self.assign(flows);
        self.open_blocks.pop();
        Ok(self.current_block())
    }

    /// Whether `value` is there before `arm` starts.
    fn is_ready_before(&self, arm: &ir::Block, value: Value) -> bool {
        matches!(self.function.op(value), Op::Constant(_) | Op::Undefined)
            || self.usage.best_block(value) != arm.id && self.function.node(value).block != arm.id
    }

    /// The arm that comes first is one with work to do. If the other has none, its results are assigned beforehand.
    fn arrange<'i>(&mut self, it: &'i If) -> (bool, [&'i ir::Block; 2]) {
        self.define_all(&it.results);
        let is_swapped = it.arms[0].statements.is_empty();
        (is_swapped, [&it.arms[usize::from(is_swapped)], &it.arms[usize::from(!is_swapped)]])
    }

    fn uniform_if(&mut self, it: &If) -> Result {
        let (is_swapped, [first, second]) = self.arrange(it);
        let flows = [first, second].map(|arm| self.flows(&it.results, &arm.yields));
        let has_second = !second.statements.is_empty();
        if !has_second {
            self.assign(&flows[1]);
        }
        let test = self.test(it.condition)?;
        self.push_pinned(test);
        let head = self.current_block();
        self.begin_block(&[head], &[head]);
        let (first_end, mut second_end) = (self.arm(first, &flows[0], &[])?, head);
        self.branch(head, if is_swapped { "S_CBRANCH_SCC1" } else { "S_CBRANCH_SCC0" }, first_end + 1)?;
        if has_second {
            self.begin_block(&[head], &[head]);
            second_end = self.arm(second, &flows[1], &[])?;
            self.branch(first_end, "S_BRANCH", second_end + 1)?;
        }
        self.begin_block(&[first_end, second_end], &[first_end, second_end]);
        Ok(())
    }

    fn divergent_if(&mut self, it: &If) -> Result {
        let (is_swapped, arms @ [first, second]) = self.arrange(it);
        let is_mask = |flow: &Flow| self.function.ty(flow.0) == Type::Bool;
        let [(mut first_masks, first_flows), (mut second_masks, second_flows)] =
            arms.map(|arm| self.flows(&it.results, &arm.yields).into_iter().partition::<Vec<_>, _>(is_mask));
        let mut condition = self.source(it.condition);
        if is_swapped {
            condition.operand = self.push_mask("S_XOR", condition, self.all_lanes())?.into();
        }
        for (one, other) in first_masks.iter().zip(&second_masks) {
            let known = [(first, one.2), (second, other.2)]
                .map(|(arm, from)| self.is_ready_before(arm, from).then_some(from));
            self.start_mask(one.1, condition, known)?;
        }
        first_masks.retain(|flow| !self.is_ready_before(first, flow.2));
        second_masks.retain(|flow| !self.is_ready_before(second, flow.2));
        let has_second = !second.statements.is_empty();
        if !has_second {
            assert!(second_masks.is_empty(), "an empty arm computes nothing");
            self.assign(&second_flows);
        }
        let (saved, exec) = (self.program.new_register(Bank::Scalar, self.context.mask_size()), self.exec());
        self.pin_mask("S_AND_SAVEEXEC", saved.into(), &[condition])?;
        let (saved, head) = (self.mask(saved), self.current_block());
        self.begin_block(&[head], &[head]);
        let first_end = self.arm(first, &first_flows, &first_masks)?;
        self.program.blocks[head as usize].exit = Exit::Skip(first_end + 1);
        if has_second {
            let turn = self.begin_block(&[head, first_end], &[]);
            self.pin_mask("S_ANDN2", exec, &[saved, self.mask(exec)])?;
            self.begin_block(&[turn], &[head]);
            let second_end = self.arm(second, &second_flows, &second_masks)?;
            self.program.blocks[turn as usize].exit = Exit::Skip(second_end + 1);
            self.begin_block(&[turn, second_end], &[first_end, second_end]);
        } else {
            self.begin_block(&[head, first_end], &[head, first_end]);
        }
        self.pin_mask("S_MOV", exec, &[saved])
    }

    fn repeat(&mut self, it: &Loop) -> Result {
        let (is_divergent, exec) = (self.uniformity.is_divergent(it.condition), self.exec());
        if self.open_loops.is_empty() {
            self.hoisted = [0; 2];
        }
        let first_register = self.program.registers.len() as u32;
        self.define_all(&it.parameters);
        self.define_all(&it.results);
        self.assign(&self.flows(&it.parameters, &it.initial));
        let is_gathered = |flow: &Flow| is_divergent && self.function.ty(flow.0) == Type::Bool;
        let (masks, results): (Vec<_>, Vec<_>) =
            self.flows(&it.results, &it.body.yields).into_iter().partition(is_gathered);
        let saved = is_divergent.then(|| self.program.new_register(Bank::Scalar, self.context.mask_size()));
        let starts: SmallVec<[(Virtual, Source); 2]> = masks
            .iter()
            .map(|flow| (flow.1, Source::number(0)))
            .chain(saved.map(|it| (it, self.mask(exec))))
            .collect();
        starts.into_iter().try_for_each(|(to, from)| self.pin_mask("S_MOV", to.into(), &[from]))?;

        let (preheader, outside) = (self.current_block(), *self.open_blocks.last().expect("a block is open"));
        self.open_loops.push(OpenLoop { preheader: preheader as usize, outside, first_register });
        self.open_blocks.push(it.body.id);
        let header = self.begin_block(&[preheader], &[preheader]);
        self.statements(&it.body)?;
        let staying = self.end_round(it, is_divergent, &masks)?;
        self.assign(&results);
        self.assign(&self.flows(&it.parameters, &it.next));
        if let Some(staying) = staying {
            self.pin_mask("S_AND", exec, &[self.mask(exec), staying])?;
        }
        let latch = self.current_block();
        self.branch(latch, if is_divergent { "S_CBRANCH_EXECNZ" } else { "S_CBRANCH_SCC1" }, header)?;
        self.program.blocks[header as usize].predecessors.iter_mut().for_each(|blocks| blocks.push(latch));
        self.open_blocks.pop();
        self.open_loops.pop();
        self.begin_block(&[latch], &[latch]);
        saved.map_or(Ok(()), |saved| self.pin_mask("S_MOV", exec, &[self.mask(saved)]))
    }

    /// Tests the condition before the parameters change. For a divergent loop, gives the lanes that stay.
    fn end_round(&mut self, it: &Loop, is_divergent: bool, masks: &[Flow]) -> Result<Option<Source>> {
        if !is_divergent {
            let test = self.test(it.condition)?;
            self.push_pinned(test);
            return Ok(None);
        }
        masks.iter().try_for_each(|&(_, mask, from)| self.replace_active_lanes(mask, from))?;
        let (staying, condition) =
            (self.program.new_register(Bank::Scalar, self.context.mask_size()), self.operand(it.condition));
        self.push_pinned(Instruction::copy(staying, condition));
        Ok(Some(self.mask(staying)))
    }
}
