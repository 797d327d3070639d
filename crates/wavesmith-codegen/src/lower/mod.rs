//! The last rewrite, after which each node is one instruction or a few. It lays out memory, shapes addresses, merges
//! accesses, fuses products, and expands what the GPU has no instruction for.

mod addresses;
mod atomics;
mod chunks;
mod float_division;
mod forms;
mod fusing;
mod halves;
mod integer_division;
mod layout;
mod pass;
mod stepping;
mod survey;
mod wide;

pub use layout::Layout;
pub use pass::lower;
