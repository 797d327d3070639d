//! A function's control flow with two-way branches only, and its dominators and loops.

use crate::{
    source::{Edge, Function, Operand, Terminator},
    unsupported::{Result, Unsupported},
};
use smallvec::{SmallVec, smallvec};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Test {
    IsTrue(Operand),
    Equals(Operand, u64),
    /// Compares without a sign.
    IsBelow(Operand, u64),
}

#[derive(Clone, Copy)]
pub struct Jump<'f> {
    pub target: u32,
    pub moves: Option<&'f Edge>,
}

/// A block, or one comparison of a switch.
#[derive(Clone, Default)]
pub struct Node<'f> {
    pub block: Option<u32>,
    /// If it holds, the first jump is taken.
    pub test: Option<Test>,
    pub jumps: SmallVec<[Jump<'f>; 2]>,
    pub returns: bool,
}

pub struct Graph<'f> {
    pub nodes: Vec<Node<'f>>,
    /// The nodes that can be reached, each before those that it jumps forward to.
    pub order: Vec<u32>,
    pub dominator: Vec<u32>,
    /// How many jumps come to each node, apart from those that close a loop.
    pub forward_entries: Vec<u32>,
    /// For each header, all nodes of its loop.
    pub members: Vec<Vec<u32>>,
    position: Vec<u32>,
    predecessors: Vec<SmallVec<[u32; 2]>>,
    /// The header of the innermost loop around each node, not counting one that it heads.
    enclosing: Vec<u32>,
}

fn jump(edge: &Edge) -> Jump<'_> {
    Jump { target: edge.target, moves: (!edge.moves.is_empty()).then_some(edge) }
}

impl<'f> Graph<'f> {
    pub fn of(function: &'f Function) -> Result<Self> {
        let nodes = nodes_of(function);
        let count = nodes.len();
        let mut graph = Self {
            order: reverse_postorder(&nodes),
            nodes,
            dominator: vec![NONE; count],
            forward_entries: vec![0; count],
            members: vec![Vec::new(); count],
            position: vec![NONE; count],
            predecessors: vec![SmallVec::new(); count],
            enclosing: vec![NONE; count],
        };
        for (position, &node) in graph.order.iter().enumerate() {
            graph.position[node as usize] = position as u32;
        }
        for &node in &graph.order {
            for jump in &graph.nodes[node as usize].jumps {
                graph.predecessors[jump.target as usize].push(node);
                graph.forward_entries[jump.target as usize] +=
                    u32::from(!graph.is_backward(node, jump.target));
            }
        }
        graph.find_dominators();
        graph.find_loops()?;
        Ok(graph)
    }

    pub fn is_backward(&self, from: u32, to: u32) -> bool {
        self.position[to as usize] <= self.position[from as usize]
    }

    pub fn is_header(&self, node: u32) -> bool {
        !self.members[node as usize].is_empty()
    }

    pub fn latches(&self, header: u32) -> impl Iterator<Item = u32> {
        self.predecessors[header as usize].iter().copied().filter(move |&from| self.is_backward(from, header))
    }

    /// The headers of the loops that hold `node`, from the inside.
    pub fn loops_around(&self, node: u32) -> impl Iterator<Item = u32> {
        let outward = |&inner: &u32| Some(self.enclosing[inner as usize]).filter(|&header| header != NONE);
        std::iter::successors(Some(node), outward).filter(|&it| self.is_header(it))
    }

    pub fn is_in_loop(&self, node: u32, header: u32) -> bool {
        self.loops_around(node).any(|around| around == header)
    }

    /// In a reducible graph, backward jumps change no dominator. `find_loops` refuses any other graph.
    fn find_dominators(&mut self) {
        self.dominator[0] = 0;
        for position in 1..self.order.len() {
            let node = self.order[position];
            let entries =
                self.predecessors[node as usize].iter().filter(|&&from| !self.is_backward(from, node));
            let common = entries.copied().reduce(|one, other| self.common_dominator(one, other));
            self.dominator[node as usize] = common.unwrap_or(0);
        }
    }

    fn common_dominator(&self, mut one: u32, mut other: u32) -> u32 {
        while one != other {
            if self.position[one as usize] > self.position[other as usize] {
                one = self.dominator[one as usize];
            } else {
                other = self.dominator[other as usize];
            }
        }
        one
    }

    /// Outer loops come first, so that inner ones have the last word on what encloses a node.
    fn find_loops(&mut self) -> Result {
        for position in 0..self.order.len() {
            let header = self.order[position];
            let mut waiting: Vec<_> = self.latches(header).collect();
            if waiting.is_empty() {
                continue;
            }
            if waiting.iter().any(|&latch| self.common_dominator(latch, header) != header) {
                return Err(Unsupported::has("a loop with two entries"));
            }
            let mut members = vec![header];
            while let Some(node) = waiting.pop() {
                if node != header && self.enclosing[node as usize] != header {
                    self.enclosing[node as usize] = header;
                    members.push(node);
                    waiting.extend(&self.predecessors[node as usize]);
                }
            }
            self.members[header as usize] = members;
        }
        Ok(())
    }
}

fn nodes_of(function: &Function) -> Vec<Node<'_>> {
    let mut nodes = vec![Node::default(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        let node = match &block.terminator {
            Terminator::Jump(edge) => Node { jumps: smallvec![jump(edge)], ..Node::default() },
            Terminator::Branch(condition, first, second) => {
                branch(Test::IsTrue(*condition), jump(first), jump(second))
            }
            Terminator::Switch(value, cases, default) => {
                let mut cases: Vec<_> = cases.iter().map(|(value, edge)| (*value, jump(edge))).collect();
                cases.sort_by_key(|(value, _)| *value);
                let target = &function.blocks[default.target as usize];
                let is_dead =
                    target.instructions.is_empty() && matches!(target.terminator, Terminator::Unreachable);
                let default =
                    if is_dead { cases.pop().map(|(_, last)| last) } else { None }.unwrap_or(jump(default));
                Node { jumps: smallvec![search(&mut nodes, *value, &cases, default)], ..Node::default() }
            }
            Terminator::Return => Node { returns: true, ..Node::default() },
            Terminator::Unreachable => Node::default(),
        };
        nodes[index] = Node { block: Some(index as u32), ..node };
    }
    nodes
}

fn branch<'f>(test: Test, first: Jump<'f>, second: Jump<'f>) -> Node<'f> {
    Node { test: Some(test), jumps: smallvec![first, second], ..Node::default() }
}

/// Adds a binary search through sorted `cases`, and returns the jump to its start.
fn search<'f>(
    nodes: &mut Vec<Node<'f>>,
    value: Operand,
    cases: &[(u64, Jump<'f>)],
    default: Jump<'f>,
) -> Jump<'f> {
    let node = match cases {
        [] => return default,
        [(case, taken), rest @ ..] if rest.len() < 3 => {
            branch(Test::Equals(value, *case), *taken, search(nodes, value, rest, default))
        }
        _ => {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let below = search(nodes, value, lower, default);
            branch(Test::IsBelow(value, upper[0].0), below, search(nodes, value, upper, default))
        }
    };
    nodes.push(node);
    Jump { target: nodes.len() as u32 - 1, moves: None }
}

fn reverse_postorder(nodes: &[Node<'_>]) -> Vec<u32> {
    let (mut order, mut is_seen) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    let mut path = vec![(0, 0)];
    is_seen[0] = true;
    while let Some((node, taken)) = path.last_mut() {
        // The second jump goes first, so that the order follows the source's.
        let Some(jump) = nodes[*node as usize].jumps.iter().rev().nth(*taken) else {
            order.push(*node);
            path.pop();
            continue;
        };
        *taken += 1;
        if !std::mem::replace(&mut is_seen[jump.target as usize], true) {
            path.push((jump.target, 0));
        }
    }
    order.reverse();
    order
}
