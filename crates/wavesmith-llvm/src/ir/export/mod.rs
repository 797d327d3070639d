//! Describes a module's kernels, and all that they reach, in the terms of `wavesmith-codegen`.

mod arguments;
mod constants;
mod exporter;
mod function;
mod instruction;
mod kernel;
mod memory;

pub use exporter::Exporter;
