//! Chooses instructions for a lowered function, and turns its `if`s and loops into branches and changes of EXEC.

mod bytes;
mod control;
mod emit;
mod entry;
mod floats;
mod integers;
mod lanes;
mod masks;
mod memory;
mod mixed;
mod nodes;
mod ordering;
mod selector;
mod tuples;

pub use control::select;
pub use emit::{MODIFIERS, SOURCES, commuted, is_inline_dword};
