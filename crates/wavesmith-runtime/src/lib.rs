//! What the libraries that `wavesmith exec` gives to a program have in common: HIP's runtime, and the one below AMD's.
//! The libraries of comgr and hiprtc use only `host` and `symbol`.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `host`, `pointer`, `symbol` | The process that a library is in, and C's side of a call |
//! | `boards` | The product that the GPU claims to be |
//! | `reports` | Tells the user of mistakes and costs |
//! | `arena` | The host's memory behind allocations |
//! | `emulator` | Runs a kernel, and reports on it |
// These items are public only to reach those libraries.
#![allow(missing_docs)]

pub mod arena;
mod boards;
mod emulator;
pub mod host;
mod pointer;
mod reports;
mod symbol;

pub use boards::Board;
pub use emulator::{Emulator, Failure};
pub use pointer::{NullPointer, Pointer, Text};
pub use reports::Reports;
