//! Drops what is dead, and moves each value without effects to the block that needs it.

use super::usage::Usage;
use crate::ir::{Block, Function, Statement, Value};
use std::collections::VecDeque;

struct Sinker<'a> {
    function: &'a Function,
    usage: &'a Usage,
    /// For each block, the values that move into it, oldest first.
    arriving: Vec<VecDeque<Value>>,
    is_waiting: Vec<bool>,
}

pub fn sink(function: &mut Function, usage: &Usage) {
    let mut body = std::mem::take(&mut function.body);
    let (arriving, is_waiting) =
        (vec![VecDeque::new(); function.blocks.len()], vec![false; function.nodes.len()]);
    Sinker { function, usage, arriving, is_waiting }.block(&mut body);
    function.body = body;
}

impl Sinker<'_> {
    /// An arriving value comes as late as it can without passing a younger one, which keeps close to the source's order.
    fn block(&mut self, block: &mut Block) {
        let mut arriving = std::mem::take(&mut self.arriving[block.id.0 as usize]);
        arriving.iter().for_each(|value| self.is_waiting[value.index()] = true);
        for mut statement in std::mem::take(&mut block.statements) {
            let needed = match &mut statement {
                &mut Statement::Node(value) if self.usage.is_live(value) => {
                    let best = self.usage.best_block(value);
                    if best != block.id {
                        self.arriving[best.0 as usize].push_back(value);
                        continue;
                    }
                    let waiting =
                        self.function.operands(value).iter().filter(|it| self.is_waiting[it.index()]);
                    let position = |operand| arriving.iter().position(|value| value == operand);
                    waiting.filter_map(position).max()
                }
                Statement::If(it) if self.usage.is_block_live(&it.arms[0]) => {
                    it.arms.iter_mut().for_each(|arm| self.block(arm));
                    arriving.iter().rposition(|&value| value < it.end)
                }
                Statement::Loop(it) if self.usage.is_block_live(&it.body) => {
                    self.block(&mut it.body);
                    arriving.iter().rposition(|&value| value < it.end)
                }
                _ => continue,
            };
            for value in arriving.drain(..needed.map_or(0, |last| last + 1)) {
                self.is_waiting[value.index()] = false;
                block.statements.push(Statement::Node(value));
            }
            block.statements.push(statement);
        }
        block.statements.extend(arriving.into_iter().map(Statement::Node));
    }
}
