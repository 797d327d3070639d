//! Works out what a kernel gives.

use super::tree::{
    BLOCK, CELLS, Condition, Expression, FLAGS, GROUPS, INPUTS, Kernel, LoopKind, Memory, Operator,
    Statement, UNIFORM_VARIABLES, VARIABLES, initial,
};

/// How a statement is left, if not at its end.
#[derive(PartialEq)]
enum Jump {
    Break,
    Continue,
    Goto(usize),
    Return,
}

struct WorkItem<'a> {
    inputs: &'a [u32],
    variables: [u32; VARIABLES],
    flags: [bool; FLAGS],
    /// Private, local and global.
    cells: [[u32; CELLS]; 3],
    either: Memory,
    counters: Vec<u32>,
}

/// The global cells of all work-items.
pub fn run(kernel: &Kernel, inputs: &[u32]) -> Vec<u32> {
    let results = |item: u32| {
        let group = item / BLOCK as u32;
        let mut it = WorkItem {
            inputs,
            variables: std::array::from_fn(|index| {
                initial(index, if index < UNIFORM_VARIABLES { group } else { item })
            }),
            flags: [group & 1 != 0, item & 2 != 0],
            cells: [
                std::array::from_fn(|at| initial(VARIABLES + at, item)),
                std::array::from_fn(|at| initial(at, item)),
                [0; CELLS],
            ],
            either: if item.is_multiple_of(3) { Memory::Local } else { Memory::Global },
            counters: Vec::new(),
        };
        // It ends the same way after a return.
        let _ = it.block(&kernel.body);
        let [own, shared, mut out] = it.cells;
        for (index, &value) in it.variables.iter().enumerate() {
            out[index % CELLS] = out[index % CELLS].wrapping_mul(31).wrapping_add(value);
        }
        let rest = move |at: usize| {
            own[at]
                .wrapping_mul(5)
                .wrapping_add(shared[at].wrapping_mul(7))
                .wrapping_add(it.flags[at % 2].into())
        };
        (0..CELLS).map(move |at| out[at].wrapping_add(rest(at)))
    };
    (0..(GROUPS * BLOCK) as u32).flat_map(results).collect()
}

impl WorkItem<'_> {
    fn place(&self, memory: Memory, index: &Expression) -> (usize, usize) {
        (
            if memory == Memory::Either { self.either } else { memory } as usize,
            self.value(index) as usize % CELLS,
        )
    }

    fn value(&self, it: &Expression) -> u32 {
        match it {
            Expression::Constant(value) => *value,
            Expression::Variable(index) => self.variables[*index],
            Expression::Counter(depth) => self.counters[*depth],
            Expression::Input(index) => self.inputs[self.value(index) as usize % INPUTS],
            Expression::Load(memory, index) => {
                let (memory, index) = self.place(*memory, index);
                self.cells[memory][index]
            }
            Expression::Choose(test, sides) => self.value(&sides[usize::from(!self.holds(test))]),
            Expression::Binary(operator, sides) => {
                let (a, b) = (self.value(&sides[0]), self.value(&sides[1]));
                match operator {
                    Operator::Add => a.wrapping_add(b),
                    Operator::Subtract => a.wrapping_sub(b),
                    Operator::Multiply => a.wrapping_mul(b),
                    Operator::Xor => a ^ b,
                    Operator::And => a & b,
                    Operator::ShiftRight => a.wrapping_shr(b),
                    Operator::Remainder => a % (b | 1),
                }
            }
        }
    }

    fn holds(&self, it: &Condition) -> bool {
        match it {
            Condition::Flag(index) => self.flags[*index],
            Condition::Lacks(value, bits) => self.value(value) & bits == 0,
            Condition::Less { is_signed: true, sides } => {
                (self.value(&sides[0]) as i32) < self.value(&sides[1]) as i32
            }
            Condition::Less { sides, .. } => self.value(&sides[0]) < self.value(&sides[1]),
            Condition::Not(inner) => !self.holds(inner),
            Condition::And(sides) => sides.iter().all(|side| self.holds(side)),
            Condition::Or(sides) => sides.iter().any(|side| self.holds(side)),
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Result<(), Jump> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, it: &Statement) -> Result<(), Jump> {
        let ending_at = |result: Result<(), Jump>, own: Jump| {
            result.or_else(|jump| if jump == own { Ok(()) } else { Err(jump) })
        };
        match it {
            Statement::Assign(index, value) => self.variables[*index] = self.value(value),
            Statement::SetFlag(index, test) => self.flags[*index] = self.holds(test),
            Statement::Store(memory, index, value) => {
                let (memory, index) = self.place(*memory, index);
                self.cells[memory][index] = self.value(value);
            }
            Statement::If(test, arms) => self.block(&arms[usize::from(!self.holds(test))])?,
            Statement::Switch(value, cases) => {
                let first = self.value(value) as usize % cases.len();
                ending_at(cases[first..].iter().try_for_each(|case| self.block(case)), Jump::Break)?;
            }
            Statement::Loop(kind, count, body) => {
                let (count, depth) = (self.value(count) % 6, self.counters.len());
                self.counters.push(0);
                let result = (0..count.max(matches!(kind, LoopKind::DoWhile).into())).try_for_each(|round| {
                    self.counters[depth] = round + u32::from(matches!(kind, LoopKind::While(_)));
                    match kind {
                        LoopKind::While(test) if !self.holds(test) => Err(Jump::Break),
                        _ => ending_at(self.block(body), Jump::Continue),
                    }
                });
                self.counters.pop();
                ending_at(result, Jump::Break)?;
            }
            Statement::Labelled(label, body) => ending_at(self.block(body), Jump::Goto(*label))?,
            Statement::Break => return Err(Jump::Break),
            Statement::Continue => return Err(Jump::Continue),
            Statement::Goto(label) => return Err(Jump::Goto(*label)),
            Statement::Return => return Err(Jump::Return),
        }
        Ok(())
    }
}
