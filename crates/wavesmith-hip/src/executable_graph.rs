//! A graph that is ready to be launched: a copy of its nodes, in an order in which they can be submitted.

use crate::{
    abi::Handle,
    error::{Error, Result, valid},
    graph::{Action, Graphs, node_type},
    order::Point,
    transfer::Source,
    work::Work,
};
use std::{collections::HashMap, sync::Arc};

pub struct Step {
    /// The node that it was made from.
    pub node: Handle,
    pub action: Action<Vec<Step>>,
    /// The positions of earlier steps.
    pub after: Vec<usize>,
    pub is_enabled: bool,
}

pub struct ExecutableGraph {
    /// The graph that it was made from.
    pub graph: Handle,
    pub steps: Vec<Step>,
    pub flags: u64,
    /// The end of its last launch, which the next one waits for.
    pub last: Option<Arc<Point>>,
}

/// `hipGraphExecUpdateResult`.
#[derive(Clone, Copy)]
pub enum Difference {
    Topology = 2,
    NodeType = 3,
    Parameters = 5,
}

pub fn steps_of(graphs: &Graphs, graph: Handle) -> Result<Vec<Step>> {
    let ordered = graphs.in_order(graph)?;
    let positions: HashMap<Handle, usize> = ordered.iter().copied().zip(0..).collect();
    let step = |&handle: &Handle| {
        let node = graphs.nodes.get(handle)?;
        let mut after: Vec<_> = node.after.iter().map(|earlier| positions[earlier]).collect();
        after.sort_unstable();
        Ok(Step { node: handle, action: copy_of(graphs, &node.action)?, after, is_enabled: true })
    };
    ordered.iter().map(step).collect()
}

fn copy_of(graphs: &Graphs, action: &Action) -> Result<Action<Vec<Step>>> {
    Ok(match action {
        Action::Work(work) => Action::Work(work.clone()),
        Action::Child(child) => Action::Child(steps_of(graphs, *child)?),
        Action::Record(event) => Action::Record(*event),
        Action::Wait(event) => Action::Wait(*event),
    })
}

/// The `hipMemcpyKind` of a copy.
fn direction(step: &Step) -> Option<u32> {
    let Action::Work(Work::Transfer(transfer)) = &step.action else { return None };
    if let Source::Memory(copy) = transfer.source { Some(copy.kind) } else { None }
}

/// The first way in which `new` cannot take the place of `old`, and at which node.
fn difference(old: &[Step], new: &[Step]) -> Option<(Difference, Handle)> {
    if old.len() != new.len() {
        return Some((Difference::Topology, 0));
    }
    old.iter().zip(new).find_map(|(old, new)| match (&old.action, &new.action) {
        _ if old.after != new.after => Some((Difference::Topology, new.node)),
        (Action::Child(old), Action::Child(new)) => difference(old, new),
        _ if old.action.node_type() != new.action.node_type() => Some((Difference::NodeType, new.node)),
        _ => (direction(old) != direction(new)).then_some((Difference::Parameters, new.node)),
    })
}

fn find(steps: &mut [Step], node: Handle) -> Option<&mut Step> {
    steps.iter_mut().find_map(|step| {
        if step.node == node {
            return Some(step);
        }
        if let Action::Child(inner) = &mut step.action { find(inner, node) } else { None }
    })
}

impl ExecutableGraph {
    fn step(&mut self, node: Handle) -> Result<&mut Step> {
        find(&mut self.steps, node).ok_or(Error::InvalidValue)
    }

    /// Only a kernel, a copy or a fill can be turned off.
    pub fn switch(&mut self, node: Handle) -> Result<&mut bool> {
        let step = self.step(node)?;
        valid(matches!(step.action.node_type(), node_type::KERNEL | node_type::COPY | node_type::FILL))?;
        Ok(&mut step.is_enabled)
    }

    pub fn allocates(&self) -> bool {
        self.steps.iter().any(|step| step.action.node_type() == node_type::ALLOCATE)
    }

    pub fn replace(&mut self, graphs: &Graphs, node: Handle, action: &Action) -> Result {
        let (action, step) = (copy_of(graphs, action)?, self.step(node)?);
        valid(step.action.node_type() == action.node_type())?;
        if let (Action::Child(old), Action::Child(new)) = (&step.action, &action) {
            valid(difference(old, new).is_none())?;
        }
        step.action = action;
        Ok(())
    }

    /// Takes what the nodes of a graph of the same shape do. The steps still go by their first nodes.
    pub fn update(&mut self, new: Vec<Step>) -> std::result::Result<(), (Difference, Handle)> {
        if let Some(difference) = difference(&self.steps, &new) {
            return Err(difference);
        }
        self.steps.iter_mut().zip(new).for_each(|(step, new)| step.action = new.action);
        Ok(())
    }
}
