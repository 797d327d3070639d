//! Follows calls, branches and loops.

use super::translator::{Frame, Leaves, Translator, type_of};
use crate::{
    build::{Builder, Clobber, Variable},
    context::Context,
    graph::Test,
    ir::{Access, Function, Op, Segment, Type, Value},
    source::{self, MemoryAccess, Relation, Scalar, Sign, Space},
    structure::{Condition, Item, Loop, structure},
    unsupported::{Result, Unsupported},
};
use std::rc::Rc;

/// Inlining everything can multiply a program's size.
const MOST_INSTRUCTIONS: usize = 1_000_000;
const DEEPEST_CALLS: usize = 100;
/// Arms that make no more nodes than this are computed for all lanes.
const CHEAP_ARMS: usize = 8;

/// A loop that is being translated.
struct Repetition<'l> {
    described: &'l Loop<'l>,
    /// Whether to go on, followed by the next value of each carried local.
    goes_on: Variable,
}

pub fn translate(context: Context<'_>) -> Result<Function> {
    let function = function_at(&context, context.kernel.function)?;
    let mut translator = Translator {
        builder: Builder::new(context, 256),
        frame: Frame { function, first_local: Variable(0), first_flag: Variable(0) },
        structures: vec![None; context.module.functions.len()],
        calls: Vec::new(),
        work: 0,
    };
    let arguments = translator.kernel_arguments();
    translator.call(context.kernel.function, &arguments)?;
    Ok(translator.builder.finish())
}

fn function_at<'a>(context: &Context<'a>, index: u32) -> Result<&'a source::Function> {
    context.module.functions[index as usize].as_ref().map_err(Clone::clone)
}

impl<'a> Translator<'a> {
    fn kernel_arguments(&mut self) -> Vec<Leaves> {
        let segment = self.builder.input(Op::Segment(Segment::Arguments), Type::B64);
        let described = self.builder.context.kernel.arguments.iter().zip(&self.frame.function.parameters);
        let mut arguments = Vec::new();
        for (index, (argument, &parameter)) in described.enumerate() {
            let address = self.builder.offset(segment, argument.offset.into());
            arguments.push(match self.shape(parameter).leaves[..] {
                _ if argument.is_by_reference => Leaves::from_elem(address, 1),
                [(scalar @ Scalar::Pointer(space), _)] if space != Space::Private => {
                    Leaves::from_elem(self.builder.input(Op::Argument(index as u16), type_of(scalar)), 1)
                }
                _ => {
                    let how = MemoryAccess { align: 16, ..MemoryAccess::default() }.at(argument.offset);
                    self.load_shape(Access::new(Space::Constant, 0, how), address, self.shape(parameter))
                }
            });
        }
        arguments
    }

    pub fn call(&mut self, index: u32, arguments: &[Leaves]) -> Result<Leaves> {
        let context = self.builder.context;
        let function = function_at(&context, index)?;
        if self.calls.contains(&index) || self.calls.len() > DEEPEST_CALLS {
            return Err(Unsupported::has(format_args!(
                "a recursive call of {}",
                wavesmith_object::demangle(&function.name)
            )));
        }
        let tree = match &mut self.structures[index as usize] {
            Some(known) => Rc::clone(known),
            empty => Rc::clone(empty.insert(Rc::new(structure(context.module, function)?))),
        };
        let first_local = self.builder.next_variable();
        let undefined = [Type::Bool, Type::B32, Type::B64].map(|ty| self.builder.undefined(ty));
        for local in &function.locals {
            self.builder.variable(undefined[type_of(local.scalar).bits() as usize / 32]);
        }
        let (first_flag, no) = (self.builder.next_variable(), self.builder.truth(false));
        for _ in 0..tree.flag_count {
            self.builder.variable(no);
        }
        let caller = std::mem::replace(&mut self.frame, Frame { function, first_local, first_flag });
        self.calls.push(index);
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            self.write(parameter, argument);
        }
        self.items(&tree.items, &mut Vec::new())?;
        let result = function.result.map(|result| self.read(result)).unwrap_or_default();
        self.calls.pop();
        self.frame = caller;
        self.builder.drop_variables(first_local);
        Ok(result)
    }

    fn items<'l>(&mut self, items: &'l [Item<'l>], loops: &mut Vec<Repetition<'l>>) -> Result {
        for item in items {
            match item {
                Item::Code(block) => {
                    let instructions = &self.frame.function.blocks[*block as usize].instructions;
                    self.work += instructions.len();
                    if self.work > MOST_INSTRUCTIONS {
                        return Err(Unsupported("it is too large with every call inlined".into()));
                    }
                    instructions.iter().try_for_each(|instruction| self.instruction(instruction))?;
                }
                Item::Moves(edge) => {
                    let values: Vec<_> = edge.moves.iter().map(|&(_, source)| self.read(source)).collect();
                    edge.moves.iter().zip(values).for_each(|(&(to, _), value)| self.write(to, &value));
                }
                Item::Set(flag, truth) => {
                    let truth = self.builder.truth(*truth);
                    self.builder.set(Variable(self.frame.first_flag.0 + flag), truth);
                }
                Item::If(condition, then, otherwise) => {
                    let condition = self.condition(*condition);
                    self.branch(condition, [then, otherwise], loops)?;
                }
                Item::Loop(described) => self.repeat(described, loops)?,
                Item::Continue(number) => {
                    let found =
                        loops.iter().rfind(|it| it.described.number == *number).expect("the loop is open");
                    let yes = self.builder.truth(true);
                    self.builder.set(found.goes_on, yes);
                    for (next, &local) in (found.goes_on.0 + 1..).zip(&found.described.carried) {
                        self.builder.set(Variable(next), self.builder.get(self.local(local)));
                    }
                }
            }
        }
        Ok(())
    }

    fn condition(&mut self, condition: Condition) -> Value {
        let (relation, operand, bits) = match condition {
            Condition::Flag(flag) => return self.builder.get(Variable(self.frame.first_flag.0 + flag)),
            Condition::Test(Test::IsTrue(operand)) => return self.leaf(operand, 0),
            Condition::Test(Test::Equals(operand, bits)) => (Relation::Equal, operand, bits),
            Condition::Test(Test::IsBelow(operand, bits)) => (Relation::Less(Sign::Unsigned), operand, bits),
        };
        let value = self.leaf(operand, 0);
        let value = super::integers::as_number(&mut self.builder, value);
        self.builder.compare_with(relation, value, bits)
    }

    fn branch<'l>(
        &mut self,
        condition: Value,
        arms: [&'l [Item<'l>]; 2],
        loops: &mut Vec<Repetition<'l>>,
    ) -> Result {
        if let Some(truth) = self.builder.decide(condition) {
            return self.items(arms[usize::from(!truth)], loops);
        }
        let nodes_before = self.builder.function.nodes.len();
        let mut arm = |truth: bool| {
            let open = self.builder.begin_arm(condition, truth);
            self.items(arms[usize::from(!truth)], loops)?;
            Ok(self.builder.end_arm(open))
        };
        let arms = [arm(true)?, arm(false)?];
        let is_cheap = self.builder.function.nodes.len() - nodes_before <= CHEAP_ARMS;
        let prefers_selects = is_cheap && arms.iter().all(|arm| arm.is_empty());
        self.builder.join(condition, arms, prefers_selects);
        Ok(())
    }

    /// The next round's values have variables of their own, which stay undefined on the paths that leave. So a counter
    /// stays uniform even if lanes leave before it is stepped.
    fn repeat<'l>(&mut self, described: &'l Loop<'l>, loops: &mut Vec<Repetition<'l>>) -> Result {
        let carried: Vec<_> = described.carried.iter().map(|&local| (self.local(local), None)).collect();
        let no = self.builder.truth(false);
        let goes_on = self.builder.variable(no);
        for &(variable, _) in &carried {
            let undefined = self.builder.undefined(self.builder.ty(self.builder.get(variable)));
            self.builder.variable(undefined);
        }
        let open = self.builder.begin_loop(&carried, &[Clobber::Everything]);
        loops.push(Repetition { described, goes_on });
        self.items(&described.body, loops)?;
        loops.pop();
        let next =
            (1..=carried.len() as u32).map(|index| self.builder.get(Variable(goes_on.0 + index))).collect();
        let condition = self.builder.get(goes_on);
        self.builder.drop_variables(goes_on);
        self.builder.end_loop(open, condition, next, described.hints);
        Ok(())
    }
}
