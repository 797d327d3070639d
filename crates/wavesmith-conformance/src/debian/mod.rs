//! Runs the test programs of AMD's libraries, as Debian built them, under `wavesmith exec`.
//!
//! AMD wrote them for real GPUs and others compiled them, and they check their own results.

mod framework;
mod known;
mod printed;
mod program;
mod rocblas_data;
mod suite;
mod watched;

pub use program::{Outcome, Program, Verdict};
pub use suite::Suite;
