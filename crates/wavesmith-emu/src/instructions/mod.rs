//! The meaning of instructions.
//!
//! An instruction is translated once, when a wave first comes near it, into a closure that holds its checked operands.
//! The few rules in which generations differ are settled then, so the closures are shared by all of them.

mod barrier;
mod control;
mod fork;
mod grid_barrier;
mod hardware_register;
mod lanes;
mod matrix;
mod memory;
mod message;
mod scalar;
mod state;
mod translate;
mod vector;

pub use hardware_register::changing_modes;
pub use memory::{Element, Lanes, Resource, Transfer};
pub use translate::{has_no_effect, translate};
pub use vector::Indexing;
