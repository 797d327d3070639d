//! Sequences of instructions that hardware gets wrong, found along one path through the code.
//!
//! Each file keeps what its rules need of the instructions so far. The numbers are those of LLVM 22. Where LLVM pads
//! more than a GPU needs, the rules here ask only for what the GPU needs.

mod distances;
mod first_rdna;
mod forwarding;
mod hazard;
mod histories;
mod issued;
mod matrix;
mod neighbours;
mod program_counter;
mod replay;
mod scalar_writes;
mod tracker;
mod window;

pub use hazard::{AluCounter, Hazard, Remedy};
pub use histories::Histories;
pub use issued::frees_vgprs;
pub use replay::MOST_EARLIER_MEMBERS;
pub use tracker::HazardTracker;
