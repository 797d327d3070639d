//! Variables, and the `if`s and loops that turn them into SSA values.

use super::{builder::Builder, forwarding::Clobber};
use crate::{
    ir::{Block, BlockId, BlockInfo, Facts, If, Loop, Op, Statement, Type, Value},
    source::{Flags, LoopHints},
};

/// Variables are made and dropped like a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub u32);

/// Returned by the start of an arm, for its end.
pub struct OpenArm {
    first_assignment: usize,
    has_assumption: bool,
}

pub struct Arm {
    block: Block,
    /// The variables that it assigns, in order, with their last values.
    changes: Vec<(Variable, Value)>,
}

impl Arm {
    pub fn is_empty(&self) -> bool {
        self.block.statements.is_empty()
    }
}

pub struct OpenLoop {
    arm: OpenArm,
    parameters: Vec<Value>,
    initial: Vec<Value>,
}

impl Builder<'_> {
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.variables.push(initial);
        Variable(self.variables.len() as u32 - 1)
    }

    /// The variable that will be made next.
    pub fn next_variable(&self) -> Variable {
        Variable(self.variables.len() as u32)
    }

    /// Drops `first` and all that were made after it.
    pub fn drop_variables(&mut self, first: Variable) {
        self.variables.truncate(first.0 as usize);
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.variables[variable.0 as usize]
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        let old = std::mem::replace(&mut self.variables[variable.0 as usize], value);
        if old != value && self.open.len() > 1 {
            self.assignments.push((variable.0, old));
        }
    }

    /// For a variable that is not read after the open block has ended.
    pub fn set_for_now(&mut self, variable: Variable, value: Value) {
        self.variables[variable.0 as usize] = value;
    }

    /// What `condition` is here, if that is known.
    pub fn decide(&self, condition: Value) -> Option<bool> {
        match self.function.op(condition) {
            Op::Constant(bits) => Some(bits != 0),
            Op::Undefined => Some(false),
            _ => self.assumptions.iter().find_map(|&(assumed, truth)| {
                if assumed == condition {
                    Some(truth)
                } else {
                    self.function.are_opposites(assumed, condition).then_some(!truth)
                }
            }),
        }
    }

    fn open_block(&mut self, is_loop: bool) -> OpenArm {
        let parent = self.open[self.depth()].id;
        let outer = self.function.block(parent);
        let info =
            BlockInfo { parent, depth: outer.depth + 1, loop_depth: outer.loop_depth + u16::from(is_loop) };
        self.open.push(Block { id: BlockId(self.function.blocks.len() as u32), ..Block::default() });
        self.function.blocks.push(info);
        OpenArm { first_assignment: self.assignments.len(), has_assumption: !is_loop }
    }

    /// Starts the arm in which `condition` is `truth`.
    pub fn begin_arm(&mut self, condition: Value, truth: bool) -> OpenArm {
        self.assumptions.push((condition, truth));
        self.open_block(false)
    }

    /// Gives the variables the values that they had at the arm's start.
    pub fn end_arm(&mut self, arm: OpenArm) -> Arm {
        if arm.has_assumption {
            self.assumptions.pop();
        }
        let mut assignments = self.assignments.split_off(arm.first_assignment);
        assignments.retain(|&(variable, _)| (variable as usize) < self.variables.len());
        let mut changes: Vec<_> = assignments
            .iter()
            .map(|&(variable, _)| (Variable(variable), self.variables[variable as usize]))
            .collect();
        changes.sort_unstable();
        changes.dedup();
        for (variable, old) in assignments.into_iter().rev() {
            self.variables[variable as usize] = old;
        }
        Arm { block: self.open.pop().expect("the arm is open"), changes }
    }

    /// Adds the `if`. With `prefers_selects`, values that need nothing from the arms are computed for both.
    pub fn join(&mut self, condition: Value, arms: [Arm; 2], prefers_selects: bool) {
        let mut changed: Vec<_> =
            arms.iter().flat_map(|arm| &arm.changes).map(|(variable, _)| *variable).collect();
        changed.sort_unstable();
        changed.dedup();
        let [then, otherwise] = arms;
        let changes = [then.changes, otherwise.changes];
        let mut statement =
            If { condition, arms: [then.block, otherwise.block], results: Vec::new(), end: Value(0) };
        let mut merged = Vec::new();
        for variable in changed {
            let values =
                changes.each_ref().map(|changes| match changes.binary_search_by_key(&variable, |it| it.0) {
                    Ok(position) => changes[position].1,
                    Err(_) => self.get(variable),
                });
            merged.push((variable, self.merge(&mut statement, values, prefers_selects)));
        }
        statement.end = Value(self.function.nodes.len() as u32);
        if !statement.results.is_empty() || statement.arms.iter().any(|arm| !arm.statements.is_empty()) {
            let depth = self.depth();
            self.open[depth].statements.push(Statement::If(Box::new(statement)));
        }
        for (variable, (value, cast)) in merged {
            let value = cast.map_or(value, |cast| self.unary(cast, Type::B64, value));
            self.set(variable, value);
        }
    }

    /// The value after the `if`, and a cast that has to be applied to it there.
    fn merge(
        &mut self,
        statement: &mut If,
        [a, b]: [Value; 2],
        prefers_selects: bool,
    ) -> (Value, Option<Op>) {
        let function = &self.function;
        if self.is_visible(a) && self.is_visible(b) {
            // With uses in two `if`s, the values could sink into neither.
            if let Some(&earlier) =
                self.choices.get(&[statement.condition, a, b]).filter(|&&it| self.is_visible(it))
            {
                return (earlier, None);
            }
            let is_cheap = a == b
                || self.ty(a) == Type::Bool
                || function.is_undefined(a)
                || function.is_undefined(b)
                || (self.chooses_constants(a, 3) && self.chooses_constants(b, 3));
            if is_cheap || prefers_selects {
                return (self.select(statement.condition, a, b), None);
            }
        }
        if let cast @ Op::ToGeneric(_) = function.op(a)
            && function.op(b) == cast
        {
            let inner = [function.operand(a, 0), function.operand(b, 0)];
            return (self.result_of(statement, inner), Some(cast));
        }
        (self.result_of(statement, [a, b]), None)
    }

    fn result_of(&mut self, statement: &mut If, [a, b]: [Value; 2]) -> Value {
        let [then, otherwise] = &mut statement.arms;
        if let Some(position) = then.yields.iter().zip(&otherwise.yields).position(|pair| pair == (&a, &b)) {
            return statement.results[position];
        }
        then.yields.push(a);
        otherwise.yields.push(b);
        let facts = self.function.facts(a).either(self.function.facts(b));
        let result = self.bound_value(Op::Result, self.ty(a), facts);
        statement.results.push(result);
        self.choices.insert([statement.condition, a, b], result);
        result
    }

    /// A parameter or a result in the innermost open block.
    fn bound_value(&mut self, op: Op, ty: Type, facts: Facts) -> Value {
        self.function.add(op, ty, Flags::NONE, &[], self.open[self.depth()].id, facts)
    }

    /// Makes `if condition { then } else { otherwise }` for arms that give one value.
    pub fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match self.decide(condition) {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let undefined = self.undefined(ty);
        let variable = self.variable(undefined);
        let arms = [
            self.arm_giving(condition, true, variable, then),
            self.arm_giving(condition, false, variable, otherwise),
        ];
        self.join(condition, arms, false);
        let value = self.get(variable);
        self.drop_variables(variable);
        value
    }

    fn arm_giving(
        &mut self,
        condition: Value,
        truth: bool,
        to: Variable,
        make: impl FnOnce(&mut Self) -> Value,
    ) -> Arm {
        let arm = self.begin_arm(condition, truth);
        let value = make(self);
        self.set(to, value);
        self.end_arm(arm)
    }

    /// Starts a loop that carries these variables, of which the facts hold in every round. `clobbers` covers all that
    /// the body may write.
    pub fn begin_loop(&mut self, carried: &[(Variable, Option<Facts>)], clobbers: &[Clobber]) -> OpenLoop {
        let mut open = OpenLoop { arm: self.open_block(true), parameters: Vec::new(), initial: Vec::new() };
        self.memory.enter_loop(clobbers);
        for &(variable, facts) in carried {
            let (initial, ty) = (self.get(variable), self.ty(self.get(variable)));
            let parameter = self.bound_value(Op::Parameter, ty, facts.unwrap_or(Facts::unknown(ty)));
            open.initial.push(initial);
            open.parameters.push(parameter);
            self.set(variable, parameter);
        }
        open
    }

    /// Ends it. The carried variables start the next round as `next`. All keep their present values after the last.
    pub fn end_loop(&mut self, open: OpenLoop, condition: Value, next: Vec<Value>, hints: LoopHints) {
        let Arm { block: mut body, changes } = self.end_arm(open.arm);
        self.memory.leave_loop();
        let end = Value(self.function.nodes.len() as u32);
        let (mut results, mut merged) = (Vec::new(), Vec::new());
        for (variable, last) in changes {
            if self.is_visible(last) {
                self.set(variable, last);
                continue;
            }
            let cast = Some(self.function.op(last)).filter(|op| matches!(op, Op::ToGeneric(_)));
            let last = if cast.is_some() { self.function.operand(last, 0) } else { last };
            let position = body.yields.iter().position(|&earlier| earlier == last).unwrap_or_else(|| {
                body.yields.push(last);
                results.push(self.bound_value(Op::Result, self.ty(last), self.function.facts(last)));
                results.len() - 1
            });
            merged.push((variable, results[position], cast));
        }
        let OpenLoop { parameters, initial, .. } = open;
        let depth = self.depth();
        let statement = Loop { parameters, initial, next, body, condition, results, hints, end };
        self.open[depth].statements.push(Statement::Loop(Box::new(statement)));
        for (variable, value, cast) in merged {
            let value = cast.map_or(value, |cast| self.unary(cast, Type::B64, value));
            self.set(variable, value);
        }
    }

    /// Makes a loop with one variable. `body` gives its next value, and whether to go on. Returns the last value.
    pub fn repeat(&mut self, initial: Value, body: impl FnOnce(&mut Self, Value) -> (Value, Value)) -> Value {
        let variable = self.variable(initial);
        let open = self.begin_loop(&[(variable, None)], &[Clobber::Everything]);
        let (next, goes_on) = body(self, self.get(variable));
        self.set(variable, next);
        self.end_loop(open, goes_on, vec![next], LoopHints { must_progress: true, ..LoopHints::default() });
        let last = self.get(variable);
        self.drop_variables(variable);
        last
    }
}
