//! Turns a kernel and all that it calls into one function of our own.
//!
//! It follows the source as an interpreter would, with values in place of numbers. So calls are inlined, vectors split and
//! locals turned into SSA in one walk, and an arm whose condition is known is never looked at.

mod amdgcn;
mod casts;
mod floats;
mod images;
mod instructions;
mod integers;
mod intrinsics;
mod maths;
mod matrices;
mod memory;
mod originals;
mod translator;
mod walk;

pub use walk::translate;
