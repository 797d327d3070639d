//! Runs OpenCL programs that others wrote, unchanged, on AMD's own runtime with the emulator as its GPU.

mod command;
mod known;
mod suites;
mod tally;

pub use command::OnRocm;
pub use suites::{Job, Suite};
pub use tally::{Miss, Tally};
