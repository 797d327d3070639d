//! The text form of a function, for people and for tests.

use super::{
    function::{Block, Function, Statement, Value},
    op::{Op, Type},
};
use std::fmt::{self, Write};

struct Writer<'a> {
    function: &'a Function,
    is_shown: &'a dyn Fn(Value) -> bool,
    /// Values are numbered as they appear, so that dead ones leave no gaps.
    numbers: Vec<usize>,
    count: usize,
    text: String,
}

impl Function {
    /// One line for each statement that `is_shown`. Constants stand where they are used.
    pub fn text(&self, is_shown: &dyn Fn(Value) -> bool) -> String {
        let numbers = vec![0; self.nodes.len()];
        let mut writer = Writer { function: self, is_shown, numbers, count: 0, text: String::new() };
        writer.block(&self.body, 0).expect("a string takes any text");
        writer.text
    }
}

impl Writer<'_> {
    fn define(&mut self, value: Value) -> String {
        self.count += 1;
        self.numbers[value.index()] = self.count;
        format!("%{}: {:?}", self.count, self.function.ty(value))
    }

    fn name(&self, value: Value) -> String {
        match (self.function.op(value), self.function.ty(value)) {
            (Op::Constant(bits), Type::Bool) => (bits != 0).to_string(),
            (Op::Constant(bits), ty) if ty.signed(bits).unsigned_abs() < 1 << 16 => {
                ty.signed(bits).to_string()
            }
            (Op::Constant(bits), _) => format!("{bits:#x}"),
            (Op::Undefined, _) => "undefined".into(),
            _ => format!("%{}", self.numbers[value.index()]),
        }
    }

    /// Those of `values` whose twins in `owners` are shown.
    fn list(&self, values: &[Value], owners: &[Value]) -> String {
        let shown = values.iter().zip(owners).filter(|(_, owner)| (self.is_shown)(**owner));
        shown.map(|(value, _)| self.name(*value)).collect::<Vec<_>>().join(", ")
    }

    fn define_all(&mut self, values: &[Value]) -> String {
        let is_shown = self.is_shown;
        let defined: Vec<_> = values.iter().filter(|it| is_shown(**it)).map(|it| self.define(*it)).collect();
        if defined.is_empty() { String::new() } else { defined.join(", ") + " = " }
    }

    fn line(&mut self, depth: usize, text: fmt::Arguments<'_>) -> fmt::Result {
        writeln!(self.text, "{}{}", "  ".repeat(depth), text.to_string().trim_end())
    }

    fn block(&mut self, block: &Block, depth: usize) -> fmt::Result {
        for statement in &block.statements {
            match statement {
                Statement::Node(value) => self.node(*value, depth)?,
                Statement::If(it) => {
                    let results = self.define_all(&it.results);
                    self.line(depth, format_args!("{results}if {}", self.name(it.condition)))?;
                    for (index, arm) in it.arms.iter().enumerate() {
                        if index == 1 {
                            self.line(depth, format_args!("else"))?;
                        }
                        self.block(arm, depth + 1)?;
                        self.line(depth + 1, format_args!("yield {}", self.list(&arm.yields, &it.results)))?;
                    }
                }
                Statement::Loop(it) => {
                    let (results, parameters) =
                        (self.define_all(&it.results), self.define_all(&it.parameters));
                    let initial = self.list(&it.initial, &it.parameters);
                    self.line(depth, format_args!("{results}loop {parameters}{initial}"))?;
                    self.block(&it.body, depth + 1)?;
                    let (condition, next) = (self.name(it.condition), self.list(&it.next, &it.parameters));
                    self.line(depth + 1, format_args!("if {condition} repeat {next}"))?;
                    self.line(depth + 1, format_args!("yield {}", self.list(&it.body.yields, &it.results)))?;
                }
            }
        }
        Ok(())
    }

    fn node(&mut self, value: Value, depth: usize) -> fmt::Result {
        let op = self.function.op(value);
        if !(self.is_shown)(value) || matches!(op, Op::Constant(_) | Op::Undefined) {
            return Ok(());
        }
        let mut name = format!("{op:?}");
        if let Some(access) = op.access() {
            name.truncate(name.find("Access").unwrap_or(name.len()));
            let cache = if access.is_scalar { ", scalar" } else { "" };
            write!(name, "{:?}, {} bytes at {}{cache})", access.space, access.size, access.offset)?;
        }
        let result =
            if self.function.ty(value) == Type::None { String::new() } else { self.define(value) + " = " };
        let operands = self.function.operands(value);
        self.line(depth, format_args!("{result}{name} {}", self.list(operands, &vec![value; operands.len()])))
    }
}
