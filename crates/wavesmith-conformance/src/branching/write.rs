//! Chooses a tree at random.

use super::tree::{
    Condition, Expression, FLAGS, Kernel, LoopKind, Memory, Operator, Statement, UNIFORM_VARIABLES, VARIABLES,
};
use crate::random::Random;

const DEEPEST: usize = 4;
const MEMORIES: [Memory; 4] = [Memory::Private, Memory::Local, Memory::Global, Memory::Either];

struct Writer<'a> {
    random: &'a mut Random,
    /// Whether what is being written reads only what starts as uniform.
    is_uniform: bool,
    loops: usize,
    can_break: bool,
    open_labels: Vec<usize>,
    labels: usize,
}

pub fn kernel(random: &mut Random) -> Kernel {
    let mut writer =
        Writer { random, is_uniform: false, loops: 0, can_break: false, open_labels: Vec::new(), labels: 0 };
    Kernel { body: (0..3).map(|_| writer.compound(DEEPEST - 1)).collect() }
}

impl Writer<'_> {
    fn variable(&mut self) -> usize {
        self.random.below(if self.is_uniform { UNIFORM_VARIABLES } else { VARIABLES })
    }

    fn expression(&mut self, depth: usize) -> Expression {
        use Operator::{Add, And, Multiply, Remainder, ShiftRight, Subtract, Xor};
        let sides =
            |writer: &mut Self| Box::new([writer.expression(depth - 1), writer.expression(depth - 1)]);
        match self.random.below(if depth == 0 { 6 } else { 14 }) {
            0 => Expression::Constant(self.random.bits() as u32 >> self.random.pick(&[0, 16, 28, 30])),
            1 | 2 if self.loops > 0 => Expression::Counter(self.random.below(self.loops)),
            6 => Expression::Input(Box::new(self.expression(depth - 1))),
            7 | 8 if !self.is_uniform => {
                Expression::Load(self.random.pick(&MEMORIES), Box::new(self.expression(0)))
            }
            9 => Expression::Choose(Box::new(self.condition(0)), sides(self)),
            7.. => Expression::Binary(
                self.random.pick(&[Add, Add, Subtract, Multiply, Xor, And, ShiftRight, Remainder]),
                sides(self),
            ),
            _ => Expression::Variable(self.variable()),
        }
    }

    fn condition(&mut self, depth: usize) -> Condition {
        let sides = |writer: &mut Self| Box::new([writer.condition(depth - 1), writer.condition(depth - 1)]);
        match self.random.below(if depth == 0 { 5 } else { 9 }) {
            0 => Condition::Flag(self.random.below(if self.is_uniform { 1 } else { FLAGS })),
            1 | 2 => Condition::Lacks(self.expression(depth), self.random.pick(&[1, 2, 3, 12, 63])),
            3 | 4 => Condition::Less {
                is_signed: self.random.one_in(2),
                sides: [self.expression(depth), self.expression(0)],
            },
            5 => Condition::Not(Box::new(self.condition(depth - 1))),
            6 | 7 => Condition::And(sides(self)),
            _ => Condition::Or(sides(self)),
        }
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        let mut statements: Vec<_> = (0..1 + self.random.below(2)).map(|_| self.statement(depth)).collect();
        if self.random.one_in(8) {
            statements.push(self.jump());
        }
        statements
    }

    fn jump(&mut self) -> Statement {
        match self.random.below(7) {
            0..=2 if self.can_break => Statement::Break,
            3 | 4 if self.loops > 0 => Statement::Continue,
            _ if !self.open_labels.is_empty() && !self.random.one_in(4) => {
                Statement::Goto(self.random.pick(&self.open_labels))
            }
            _ => Statement::Return,
        }
    }

    fn statement(&mut self, depth: usize) -> Statement {
        self.is_uniform = self.random.one_in(3);
        match self.random.below(if depth == 0 { 7 } else { 13 }) {
            0 => Statement::SetFlag(usize::from(!self.is_uniform), self.condition(1)),
            1 | 2 => Statement::Store(self.random.pick(&MEMORIES), self.expression(0), self.expression(1)),
            3 => Statement::If(self.condition(1), [vec![self.jump()], Vec::new()]),
            4..=6 if self.is_uniform => Statement::Assign(self.variable(), self.expression(2)),
            4..=6 => Statement::Assign(
                UNIFORM_VARIABLES + self.random.below(VARIABLES - UNIFORM_VARIABLES),
                self.expression(2),
            ),
            _ => self.compound(depth - 1),
        }
    }

    fn compound(&mut self, depth: usize) -> Statement {
        self.is_uniform = self.random.one_in(3);
        let could_break = self.can_break;
        let statement = match self.random.below(10) {
            0..=3 => {
                let (condition, then) = (self.condition(1), self.block(depth));
                Statement::If(
                    condition,
                    [then, if self.random.one_in(2) { self.block(depth) } else { Vec::new() }],
                )
            }
            4 => {
                let (value, count) = (self.expression(1), self.random.pick(&[2, 3, 6]));
                self.can_break = true;
                let case = |_| {
                    self.block(depth / 2)
                        .into_iter()
                        .chain((!self.random.one_in(4)).then_some(Statement::Break))
                        .collect()
                };
                Statement::Switch(value, (0..count).map(case).collect())
            }
            5 => {
                self.labels += 1;
                self.open_labels.push(self.labels);
                let body = vec![self.compound(depth.saturating_sub(1)), self.statement(0)];
                Statement::Labelled(self.open_labels.pop().unwrap_or_default(), body)
            }
            _ => self.repetition(depth),
        };
        self.can_break = could_break;
        statement
    }

    fn repetition(&mut self, depth: usize) -> Statement {
        let count = if self.random.one_in(4) {
            Expression::Constant(self.random.below(6) as u32)
        } else {
            self.expression(1)
        };
        let kind = match self.random.below(4) {
            0 => LoopKind::While(self.condition(0)),
            1 => LoopKind::DoWhile,
            _ => LoopKind::For,
        };
        (self.loops, self.can_break) = (self.loops + 1, true);
        let body = self.block(depth);
        self.loops -= 1;
        Statement::Loop(kind, count, body)
    }
}
