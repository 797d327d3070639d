//! Copies the live part of a function through a builder, which simplifies it. A pass says what is to change on the way.

use super::{breaks::Rounds, induction::Induction, rewriter::Rewriter, usage::Usage};
use crate::{
    build::{Builder, Clobber, Variable},
    context::Context,
    ir::{Block, Function, If, Loop, Op, Statement, Type, Value},
    source::{LoopHints, Unroll},
    unsupported::Result,
};

pub trait Pass {
    /// What `value` becomes.
    fn node(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Result<Value>;

    /// Whether to compute both arms for all lanes. They have no effects.
    fn flattens(&mut self, _: &Rewriter<'_>, _: &If) -> bool {
        false
    }

    /// How many copies of the body to make. If that is all `rounds`, no loop is left.
    fn copies(&mut self, _: &Rewriter<'_>, _: &Loop, _rounds: Option<u64>) -> u64 {
        1
    }

    /// The rounds to make in place of a loop that may end after any of them.
    fn rounds_with_breaks(&mut self, _: &Rewriter<'_>, _: &Loop) -> Option<Rounds> {
        None
    }

    /// Gives the pass's own variables that the loop assigns. Its parameters stand for their initial values.
    fn begin_loop(&mut self, rewriter: &mut Rewriter<'_>, it: &Loop) -> Vec<Variable>;

    /// Comes after the body of a loop that has begun.
    fn end_round(&mut self, _: &mut Rewriter<'_>) {}
}

/// `start` makes the pass, and may give the builder its first variables.
pub fn rewrite<P: Pass>(
    context: Context<'_>,
    old: &Function,
    usage: &Usage,
    start: impl FnOnce(&mut Rewriter<'_>) -> Result<P>,
) -> Result<(Function, P)> {
    let mut builder = Builder::new(context, old.nodes.len());
    builder.function.slots.clone_from(&old.slots);
    let mut map = vec![Value(u32::MAX); old.nodes.len()];
    for (index, node) in old.nodes.iter().enumerate() {
        if matches!(node.op, Op::Constant(_) | Op::Undefined) && usage.is_live(Value(index as u32)) {
            map[index] = builder.input(node.op, node.ty);
        }
    }
    let mut rewriter = Rewriter { old, usage, builder, map };
    let mut pass = start(&mut rewriter)?;
    rewriter.block(&old.body, &mut pass)?;
    Ok((rewriter.builder.finish(), pass))
}

impl Rewriter<'_> {
    fn block(&mut self, block: &Block, pass: &mut impl Pass) -> Result {
        for statement in &block.statements {
            match statement {
                &Statement::Node(value) if self.usage.is_live(value) => {
                    self.map[value.index()] = pass.node(self, value)?
                }
                Statement::If(it) if self.usage.is_block_live(&it.arms[0]) => self.branch(it, pass)?,
                Statement::Loop(it) if self.usage.is_block_live(&it.body) => self.repeat(it, pass)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The live ones of `destinations`, each with its source.
    fn flows(&self, destinations: &[Value], sources: &[Value]) -> Vec<(Value, Value)> {
        destinations
            .iter()
            .copied()
            .zip(sources.iter().copied())
            .filter(|&(to, _)| self.usage.is_live(to))
            .collect()
    }

    /// Assigns all at once.
    fn assign(&mut self, flows: &[(Value, Value)]) {
        let values: Vec<_> = flows.iter().map(|&(_, from)| self.get(from)).collect();
        flows.iter().zip(values).for_each(|(&(to, _), value)| self.map[to.index()] = value);
    }

    /// Makes a variable for the destination of each flow, and returns the first.
    fn variables_for(&mut self, flows: &[(Value, Value)]) -> Variable {
        let first = self.builder.next_variable();
        for &(destination, _) in flows {
            let undefined = self.builder.undefined(self.old.ty(destination));
            self.builder.variable(undefined);
        }
        first
    }

    fn set_variables(&mut self, first: Variable, flows: &[(Value, Value)]) {
        (first.0..)
            .zip(flows)
            .for_each(|(index, &(_, from))| self.builder.set(Variable(index), self.get(from)));
    }

    fn take_variables(&mut self, first: Variable, flows: &[(Value, Value)]) {
        (first.0..)
            .zip(flows)
            .for_each(|(index, &(to, _))| self.map[to.index()] = self.builder.get(Variable(index)));
        self.builder.drop_variables(first);
    }

    fn branch(&mut self, it: &If, pass: &mut impl Pass) -> Result {
        let (condition, flows) =
            (self.get(it.condition), it.arms.each_ref().map(|arm| self.flows(&it.results, &arm.yields)));
        if let Some(truth) = self.builder.decide(condition) {
            self.block(&it.arms[usize::from(!truth)], pass)?;
            self.assign(&flows[usize::from(!truth)]);
            return Ok(());
        }
        let (first, flattens) = (self.variables_for(&flows[0]), pass.flattens(self, it));
        let mut arm = |truth: bool| {
            let open = self.builder.begin_arm(condition, truth);
            self.block(&it.arms[usize::from(!truth)], pass)?;
            self.set_variables(first, &flows[usize::from(!truth)]);
            Ok(self.builder.end_arm(open))
        };
        let arms = [arm(true)?, arm(false)?];
        self.builder.join(condition, arms, flattens);
        self.take_variables(first, &flows[0]);
        Ok(())
    }

    fn repeat(&mut self, it: &Loop, pass: &mut impl Pass) -> Result {
        let (mut steps, exits) =
            (self.flows(&it.parameters, &it.next), self.flows(&it.results, &it.body.yields));
        self.assign(&self.flows(&it.parameters, &it.initial));
        steps.retain(|&(parameter, next)| parameter != next && !self.old.is_undefined(next));
        let induction = Induction::of(self, it);
        let copies = if induction.rounds == Some(1) { 1 } else { pass.copies(self, it, induction.rounds) };
        if induction.rounds == Some(copies) {
            self.unrolled(it, copies, &steps, pass)?;
            self.assign(&exits);
            return Ok(());
        }
        let results = self.variables_for(&exits);
        if let Some(rounds) = induction.rounds.is_none().then(|| pass.rounds_with_breaks(self, it)).flatten()
        {
            self.nested_rounds(it, &rounds, &steps, (results, &exits), pass)?;
            self.take_variables(results, &exits);
            return Ok(());
        }
        let (own, mut carried, mut casts) = (pass.begin_loop(self, it), Vec::new(), Vec::new());
        for &(parameter, next) in &steps {
            let (mut initial, facts) = (self.get(parameter), induction.facts(self, parameter, next, copies));
            let op = self.builder.function.op(initial);
            let cast = (matches!(op, Op::ToGeneric(_)) && self.is_offset_from(next, parameter)).then_some(op);
            if cast.is_some() {
                initial = self.builder.function.operand(initial, 0);
            }
            carried.push((self.builder.variable(initial), facts.filter(|_| cast.is_none())));
            casts.push(cast);
        }
        carried.extend(own.iter().map(|&variable| (variable, None)));
        let open = self.builder.begin_loop(&carried, &self.clobbers(it));
        for ((&(parameter, _), &(variable, _)), cast) in steps.iter().zip(&carried).zip(&casts) {
            let value = self.builder.get(variable);
            self.map[parameter.index()] =
                cast.map_or(value, |cast| self.builder.unary(cast, Type::B64, value));
        }
        self.unrolled(it, copies, &steps, pass)?;
        pass.end_round(self);
        let uncast = |(&(_, next), cast): (&(Value, Value), &Option<Op>)| match cast {
            Some(_) => self.builder.function.operand(self.get(next), 0),
            None => self.get(next),
        };
        let next =
            steps.iter().zip(&casts).map(uncast).chain(own.iter().map(|&it| self.builder.get(it))).collect();
        self.set_variables(results, &exits);
        self.builder.drop_variables(Variable(results.0 + exits.len() as u32));
        let hints = if copies > 1 { LoopHints { unroll: Unroll::Never, ..it.hints } } else { it.hints };
        self.builder.end_loop(open, self.get(it.condition), next, hints);
        self.take_variables(results, &exits);
        Ok(())
    }

    fn unrolled(&mut self, it: &Loop, copies: u64, steps: &[(Value, Value)], pass: &mut impl Pass) -> Result {
        for copy in 0..copies {
            if copy > 0 {
                self.assign(steps);
            }
            self.block(&it.body, pass)?;
        }
        Ok(())
    }

    /// Makes the first of `rounds`, and the others under the loop's condition.
    fn nested_rounds(
        &mut self,
        it: &Loop,
        rounds: &[Vec<Option<u64>>],
        steps: &[(Value, Value)],
        (results, exits): (Variable, &[(Value, Value)]),
        pass: &mut impl Pass,
    ) -> Result {
        for (&parameter, constant) in it.parameters.iter().zip(&rounds[0]) {
            if let Some(bits) = *constant {
                self.map[parameter.index()] = self.builder.constant(self.old.ty(parameter), bits);
            }
        }
        self.block(&it.body, pass)?;
        self.set_variables(results, exits);
        let condition = self.get(it.condition);
        let goes_on = self.builder.decide(condition);
        if rounds.len() == 1 || goes_on == Some(false) {
            return Ok(());
        }
        self.assign(steps);
        let open = goes_on.is_none().then(|| self.builder.begin_arm(condition, true));
        self.nested_rounds(it, &rounds[1..], steps, (results, exits), pass)?;
        if let Some(open) = open {
            let (later, open) = (self.builder.end_arm(open), self.builder.begin_arm(condition, false));
            let none = self.builder.end_arm(open);
            self.builder.join(condition, [later, none], false);
        }
        Ok(())
    }

    fn is_offset_from(&self, address: Value, start: Value) -> bool {
        address == start
            || self
                .old
                .binary(address, Op::Offset)
                .is_some_and(|(inner, _)| self.is_offset_from(inner, start))
    }

    fn clobbers(&self, it: &Loop) -> Vec<Clobber> {
        let mut clobbers = Vec::new();
        it.body.for_each_node(&mut |value| {
            if let Some(clobber) = Clobber::of(self.old.op(value)).filter(|it| !clobbers.contains(it)) {
                clobbers.push(clobber);
            }
        });
        clobbers
    }
}
