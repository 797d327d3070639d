//! Runs kernels on the CPU.
//!
//! ```
//! use wavesmith::run::{Argument, Launch, RunOptions};
//! use wavesmith::{Build, Compiler, Input};
//!
//! let source = r#"kernel void scale(global float *x, float by) {
//!     x[get_global_id(0)] *= by;
//!     if (get_global_id(0) == 0) printf("by %g\n", by);
//! }"#;
//! let compiler = Compiler::new();
//! let code = compiler.build(&Build::new("gfx1100".parse()?).input(Input::opencl("scale.cl", source)))?.bytes;
//!
//! let (mut x, mut printed) = ([1.0f32, 2.0, 3.0, 4.0], Vec::new());
//! let launch = Launch::new().grid([2]).block([2]).arg(Argument::buffer(&mut x)).arg(Argument::value(2.5f32));
//! compiler.run(&code, launch, RunOptions::new().output(|_, text| printed.extend_from_slice(text)))?;
//! assert_eq!(x, [2.5, 5.0, 7.5, 10.0]);
//! assert_eq!(printed, b"by 2.5\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To launch more than once, or to reach global variables, keep the [`Module`] from [`Compiler::load`].
//!
//! An [`Argument`] is only bytes. To have the types of its numbers checked too, use a [`TypedArgument`]:
//!
//! ```
//! use wavesmith::run::{Launch, RunOptions, Signature, TypedArgument};
//! use wavesmith::{Build, Compiler, Input};
//!
//! let source = "kernel void twice(global float *x) { *x *= 2; }";
//! let compiler = Compiler::new();
//! let code = compiler.build(&Build::new("gfx1100".parse()?).input(Input::opencl("twice.cl", source)))?.bytes;
//! let mut module = compiler.load(&code, RunOptions::new())?;
//! let signature = Signature::of(module.kernel(None)?);
//!
//! let mistake = signature.check([TypedArgument::buffer(&mut [4f64])]).unwrap_err();
//! assert!(mistake.to_string().ends_with("it is float*, so it takes float32, not float64"));
//!
//! let mut x = [4f32];
//! module.run(Launch::new().args(signature.check([TypedArgument::buffer(&mut x)])?), RunOptions::new())?;
//! assert_eq!(x, [8.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod images;
mod numbers;
mod types;

use crate::Compiler;
pub use arguments::{Number, Signature, TypeMismatch, TypedArgument};
pub use images::ImageOptions;
pub use numbers::{NumberClass, NumberType};
pub use types::ParameterType;
pub use wavesmith_check::{Finding, FindingKind, Site, SourceLine, WorkItem};
use wavesmith_emu::Executable;
pub use wavesmith_emu::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Geometry, ImageError, ImageFormat, ImageShape, Sampler,
};
pub use wavesmith_emu::{
    Access, Argument, Bottleneck, Check, Costs, Fault, FaultKind, InstructionProfile, Launch, Limit,
    LineProfile, Module, Permission, Profile, Report, RunError, RunOptions, Stream, Variable, Warning,
};
pub use wavesmith_object::{
    Argument as Parameter, ArgumentKind as ParameterKind, Hidden, Kernel, KernelKind,
};
pub use wavesmith_printf::Overflow;

impl Compiler {
    /// Loads an executable code object into the emulator, and runs its constructors under `options`.
    pub fn load(&self, code_object: &[u8], options: RunOptions) -> Result<Module, RunError> {
        let executable = Executable::parse(code_object)?;
        let decoded =
            self.decode(executable.decode_request()).map_err(|error| RunError::Load(error.message))?;
        Module::load(executable, decoded, options)
    }

    /// Loads an executable code object, runs one kernel, and unloads it.
    pub fn run(
        &self,
        code_object: &[u8],
        launch: Launch,
        mut options: RunOptions,
    ) -> Result<Report, RunError> {
        let mut module = self.load(code_object, options.by_ref())?;
        let report = module.run(launch, options.by_ref())?;
        module.unload(options).map(|()| report)
    }
}
