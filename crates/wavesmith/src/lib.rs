//! Builds AMD GPU kernels in memory, with no ROCm and no GPU.
//!
//! ```
//! use wavesmith::{Build, Compiler, Input};
//!
//! let source = "#include \"scale.h\"\nkernel void twice(global float *x) { x[get_global_id(0)] *= SCALE; }";
//! let build = Build::new("gfx1100".parse()?).input(Input::opencl("twice.cl", source)).header("scale.h", "#define SCALE 2");
//! let output = Compiler::new().build(&build)?;
//! assert!(output.bytes.starts_with(b"\x7fELF") && output.diagnostics.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! LLVM never enters your process. It runs in worker processes, which are the `wavesmith` executable, so that
//! executable must be installed; [`CompilerBuilder::worker`] says where it is looked for. Whatever happens to a
//! worker, you get an error and can go on.

#![warn(unnameable_types)]

mod backend;
mod build;
mod bundle;
mod cache;
mod compile;
mod compiler;
mod decode;
mod device_library;
mod emit;
pub mod gather;
mod input;
pub mod inspect;
mod linking;
mod names;
pub mod native;
mod options;
mod output;
mod plan;
mod pool;
mod results;
pub mod run;
#[doc(hidden)]
pub mod runtime_flags;

pub use backend::default_backend;
pub use build::Build;
pub use bundle::Packing;
pub use cache::{Cache, CacheUsage};
pub use compiler::{Compiler, CompilerBuilder};
pub use emit::Emit;
pub use input::Input;
pub use output::{BuildError, Output};
pub use wavesmith_job::{
    Diagnostic, Excerpt, Language, LibraryGroup, Place, PrintfKind, Severity, Stage, options::Backend,
};
pub use wavesmith_target::{
    CodeObjectVersion, Generation, HiddenArgument, IsaVersion, MatrixUnit, Mismatch, Processor, RegisterFile,
    Setting, Target, TargetError, Usage, WaveSize,
};
