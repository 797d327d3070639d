//! Wavesmith's own optimiser and code generator, for compute kernels. [`compile`] reads as the list of its passes.
//!
//! It links no LLVM. A caller gives it functions as [`source`] describes them, and a [`Table`] of the GPU's instructions.
//! What it cannot compile, it refuses with a reason. The modules are listed in layers.
#![forbid(unsafe_code)]

// What comes in.
mod context;
pub mod source;
mod table;
mod unsupported;

// The optimiser.
mod build;
mod graph;
mod ir;
mod lower;
mod optimize;
mod structure;
mod translate;

// The code generator.
mod allocate;
mod finish;
mod machine;
mod output;
mod select;

pub use context::Platform;
pub use output::{CompiledKernel, Contents, write_object};
pub use table::{Form, InstructionSet, Table};
pub use unsupported::Unsupported;

use context::Context;
use optimize::Usage;

type Trace<'a> = &'a mut dyn FnMut(&str, String);

/// What to do besides compiling.
#[derive(Default)]
pub struct Scrutiny<'a> {
    /// Validates the function between passes and proves the register allocation. A fault is a panic.
    pub checks: bool,
    /// Gets the name of each pass, and the function's text after it.
    pub trace: Option<Trace<'a>>,
}

impl Scrutiny<'_> {
    fn after(&mut self, pass: &str, function: &ir::Function, usage: &Usage) {
        let is_live = |value| usage.is_live(value);
        if let Some(trace) = &mut self.trace {
            trace(pass, function.text(&is_live));
        }
        if self.checks {
            assert_eq!(ir::validate(function, &is_live), Ok(()), "after {pass}");
        }
    }
}

/// Compiles one kernel of `module`.
pub fn compile<'a>(
    module: &'a source::Module,
    kernel: &'a source::Kernel,
    platform: Platform,
    table: &'a Table,
    mut scrutiny: Scrutiny<'_>,
) -> Result<CompiledKernel<'a>, Unsupported> {
    let context = Context { module, kernel, platform, table };
    let function = translate::translate(context)?;
    let mut passes = std::iter::once("translate").chain(std::iter::repeat("optimize"));
    let (function, usage) = optimize::optimize(context, function, &mut |function, usage| {
        scrutiny.after(passes.next().unwrap_or_default(), function, usage)
    })?;

    let (mut function, layout) = lower::lower(context, &function, &usage)?;
    let usage = Usage::of(&function);
    optimize::sink(&mut function, &usage);
    scrutiny.after("lower", &function, &usage);

    let mut program = select::select(context, &function, &usage, &layout)?;
    machine::drop_dead_code(&mut program);
    let assignment = allocate::schedule_and_allocate(&context, &layout, &mut program, scrutiny.checks)?;
    assignment.apply(&mut program);
    let inputs = std::mem::take(&mut program.inputs);
    let code = finish::finish(&context, program)?;
    Ok(CompiledKernel::new(&context, code, &layout, &inputs, assignment.counts))
}
