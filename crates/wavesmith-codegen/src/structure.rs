//! Turns a function's graph of blocks into a tree of `if`s and loops.
//!
//! A block with one predecessor goes into that one's arm. Any other follows its immediate dominator, or the loop that it
//! leaves, under a flag that each jump to it raises. The flag is left out where no other jump is pending. A loop tests at its end.

use crate::{
    graph::{Graph, Jump, Test},
    source::{Edge, Function, LoopHints, Module, Operand, Place},
    unsupported::{Result, Unsupported},
};
use smallvec::SmallVec;

/// A longer test at the top of a loop is not copied to its end.
const LONGEST_ROTATED_HEADER: usize = 48;
/// Every later pass recurses once for each level.
const DEEPEST_NESTING: usize = 400;

pub enum Item<'f> {
    /// The instructions of this block.
    Code(u32),
    Moves(&'f Edge),
    /// Flags are numbered from 0, and start as false.
    Set(u32, bool),
    If(Condition, Vec<Item<'f>>, Vec<Item<'f>>),
    Loop(Box<Loop<'f>>),
    /// The loop with this number goes round again, with its variables as they are now.
    Continue(u32),
}

#[derive(Clone, Copy)]
pub enum Condition {
    Test(Test),
    Flag(u32),
}

pub struct Loop<'f> {
    pub number: u32,
    /// The locals that one round may read from the round before.
    pub carried: Vec<u32>,
    pub body: Vec<Item<'f>>,
    pub hints: LoopHints,
}

pub struct Structure<'f> {
    pub items: Vec<Item<'f>>,
    pub flag_count: usize,
}

/// Where a path that has not yet been followed to its end goes next.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Node(u32),
    /// The top of the loop with this header.
    Again(u32),
    Return,
}

/// A list of items, and where the paths through it go.
#[derive(Default)]
struct Sequence<'f> {
    items: Vec<Item<'f>>,
    pending: SmallVec<[Target; 4]>,
}

impl Sequence<'_> {
    fn add_pending(&mut self, targets: impl IntoIterator<Item = Target>) {
        for target in targets {
            if !self.pending.contains(&target) {
                self.pending.push(target);
            }
        }
    }
}

struct Nester<'f> {
    module: &'f Module,
    function: &'f Function,
    graph: Graph<'f>,
    /// For each node, the nodes that follow it, and those that follow the loop that it heads.
    after_node: Vec<Vec<u32>>,
    after_loop: Vec<Vec<u32>>,
    is_nested: Vec<bool>,
    is_rotated: Vec<bool>,
    depth: usize,
}

pub fn structure<'f>(module: &'f Module, function: &'f Function) -> Result<Structure<'f>> {
    let graph = Graph::of(function)?;
    let count = graph.nodes.len();
    let mut nester = Nester {
        module,
        function,
        graph,
        after_node: vec![Vec::new(); count],
        after_loop: vec![Vec::new(); count],
        is_nested: vec![false; count],
        is_rotated: vec![false; count],
        depth: 0,
    };
    nester.choose_places();
    let mut sequence = Sequence::default();
    nester.node(0, &mut sequence)?;
    Ok(Structure { items: sequence.items, flag_count: 2 * count })
}

impl<'f> Nester<'f> {
    fn choose_places(&mut self) {
        let graph = &self.graph;
        for &node in &graph.order[1..] {
            let dominator = graph.dominator[node as usize];
            let left = graph.loops_around(dominator).take_while(|&header| !graph.is_in_loop(node, header));
            match left.last() {
                Some(header) => self.after_loop[header as usize].push(node),
                None if graph.forward_entries[node as usize] == 1 => self.is_nested[node as usize] = true,
                None => self.after_node[dominator as usize].push(node),
            }
        }
    }

    fn flag(&self, target: Target) -> u32 {
        match target {
            Target::Node(node) => 2 * node,
            Target::Again(header) => 2 * header + 1,
            Target::Return => unreachable!("nothing follows a return"),
        }
    }

    fn node(&mut self, node: u32, out: &mut Sequence<'f>) -> Result {
        if !self.graph.is_header(node) {
            self.code_and_branch(node, out, Self::jump)?;
            return self.followers(node, out);
        }
        if self.can_rotate(node) {
            self.is_rotated[node as usize] = true;
            self.code_and_branch(node, out, Self::enter_rotated)?;
        } else {
            let mut body = Sequence::default();
            self.code_and_branch(node, &mut body, Self::jump)?;
            self.followers(node, &mut body)?;
            self.close_loop(node, body, out);
        }
        for next in std::mem::take(&mut self.after_loop[node as usize]) {
            self.follow(Target::Node(next), out, |nester, out| nester.node(next, out))?;
        }
        Ok(())
    }

    fn followers(&mut self, node: u32, out: &mut Sequence<'f>) -> Result {
        for next in std::mem::take(&mut self.after_node[node as usize]) {
            self.follow(Target::Node(next), out, |nester, out| nester.node(next, out))?;
        }
        Ok(())
    }

    /// Adds what `write` gives, for the paths that go to `target`.
    fn follow(
        &mut self,
        target: Target,
        out: &mut Sequence<'f>,
        write: impl FnOnce(&mut Self, &mut Sequence<'f>) -> Result,
    ) -> Result {
        let flag = self.flag(target);
        out.pending.retain(|pending| *pending != target);
        if out.pending.is_empty() {
            out.items.push(Item::Set(flag, false));
            return write(self, out);
        }
        let mut arm = Sequence::default();
        write(self, &mut arm)?;
        out.items.push(Item::If(Condition::Flag(flag), arm.items, Vec::new()));
        out.items.push(Item::Set(flag, false));
        out.add_pending(arm.pending);
        Ok(())
    }

    /// `take` writes what happens on each of the node's jumps.
    fn code_and_branch(
        &mut self,
        node: u32,
        out: &mut Sequence<'f>,
        take: fn(&mut Self, u32, Jump<'f>, &mut Sequence<'f>) -> Result,
    ) -> Result {
        let described = self.graph.nodes[node as usize].clone();
        out.items.extend(described.block.map(Item::Code));
        match (described.test, &described.jumps[..]) {
            (Some(test), &[first, second]) => {
                self.depth += 1;
                if self.depth > DEEPEST_NESTING {
                    return Err(Unsupported::has("branches that are nested too deeply"));
                }
                let (mut then, mut otherwise) = (Sequence::default(), Sequence::default());
                take(self, node, first, &mut then)?;
                take(self, node, second, &mut otherwise)?;
                self.depth -= 1;
                out.items.push(Item::If(Condition::Test(test), then.items, otherwise.items));
                out.add_pending(then.pending.into_iter().chain(otherwise.pending));
            }
            (_, &[only]) => take(self, node, only, out)?,
            _ => out.add_pending(described.returns.then_some(Target::Return)),
        }
        Ok(())
    }

    fn jump(&mut self, from: u32, jump: Jump<'f>, out: &mut Sequence<'f>) -> Result {
        out.items.extend(jump.moves.map(Item::Moves));
        let target = if self.graph.is_backward(from, jump.target) {
            Target::Again(jump.target)
        } else if self.is_nested[jump.target as usize] {
            return self.node(jump.target, out);
        } else {
            Target::Node(jump.target)
        };
        out.items.push(match target {
            Target::Again(header) if !self.is_rotated[header as usize] => Item::Continue(header),
            _ => Item::Set(self.flag(target), true),
        });
        out.add_pending([target]);
        Ok(())
    }

    /// Whether the loop tests at its top, in a block that is short enough to copy.
    fn can_rotate(&self, header: u32) -> bool {
        let (graph, node) = (&self.graph, &self.graph.nodes[header as usize]);
        let stays = |jump: &Jump| graph.is_in_loop(jump.target, header);
        let has_one_exit = |jumps: &[Jump]| jumps.len() == 2 && stays(&jumps[0]) != stays(&jumps[1]);
        let tests_at_end =
            graph.latches(header).any(|latch| has_one_exit(&graph.nodes[latch as usize].jumps));
        let length = node.block.map_or(0, |block| self.function.blocks[block as usize].instructions.len());
        has_one_exit(&node.jumps) && !tests_at_end && length <= LONGEST_ROTATED_HEADER
    }

    /// A jump from the copy of the header that stands before the loop.
    fn enter_rotated(&mut self, header: u32, jump: Jump<'f>, out: &mut Sequence<'f>) -> Result {
        if !self.graph.is_in_loop(jump.target, header) {
            return self.jump(header, jump, out);
        }
        out.items.extend(jump.moves.map(Item::Moves));
        let mut body = Sequence::default();
        self.jump(header, Jump { moves: None, ..jump }, &mut body)?;
        self.followers(header, &mut body)?;
        self.follow(Target::Again(header), &mut body, |nester, out| {
            nester.code_and_branch(header, out, Self::repeat_rotated)
        })?;
        self.close_loop(header, body, out);
        Ok(())
    }

    /// A jump from the copy of the header that ends the loop.
    fn repeat_rotated(&mut self, header: u32, jump: Jump<'f>, out: &mut Sequence<'f>) -> Result {
        if !self.graph.is_in_loop(jump.target, header) {
            return self.jump(header, jump, out);
        }
        out.items.extend(jump.moves.map(Item::Moves));
        out.items.push(Item::Continue(header));
        Ok(())
    }

    fn close_loop(&self, header: u32, body: Sequence<'f>, out: &mut Sequence<'f>) {
        let block_of = |node: u32| self.graph.nodes[node as usize].block;
        let hints =
            self.graph.latches(header).find_map(|it| self.function.blocks[block_of(it)? as usize].hints);
        let (carried, hints) = (self.carried(header), hints.unwrap_or_default());
        out.items.push(Item::Loop(Box::new(Loop { number: header, carried, body: body.items, hints })));
        out.add_pending(body.pending.into_iter().filter(|target| *target != Target::Again(header)));
    }

    fn carried(&self, header: u32) -> Vec<u32> {
        let mut carried = Vec::new();
        let mut add = |operand: Operand, is_read_next_round: bool| {
            let Place::Local(first) = operand.place else { return };
            let local = self.function.locals[first as usize];
            if local.is_shared && (local.is_mutable || is_read_next_round) {
                carried.extend(first..first + self.module.shape(operand.shape).leaves.len() as u32);
            }
        };
        for &member in &self.graph.members[header as usize] {
            let node = &self.graph.nodes[member as usize];
            let is_copied = member == header && self.is_rotated[header as usize];
            let instructions =
                node.block.iter().flat_map(|&it| &self.function.blocks[it as usize].instructions);
            instructions
                .filter_map(|instruction| instruction.result)
                .for_each(|result| add(result, is_copied));
            for edge in node.jumps.iter().filter_map(|jump| jump.moves) {
                edge.moves.iter().for_each(|&(destination, _)| add(destination, true));
            }
        }
        carried.sort_unstable();
        carried.dedup();
        carried
    }
}
