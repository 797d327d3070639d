//! Holds Wavesmith's compiler and emulator against answers that come from elsewhere.
//!
//! [`piglit`] runs piglit's OpenCL tests, which carry their expected values. [`generated`] makes random
//! kernels and compares what they give with the same source compiled for the host. [`idioms`] does the same
//! for short expressions, by the million, and [`branching`] interprets kernels that are all control flow.
//! [`backends`] counts fallbacks. [`mistakes`] has faulty kernels for the checks to find, and [`deletions`] takes
//! waits and hazard remedies out of the [`corpus`]. [`debian`] runs the test programs of AMD's libraries, and
//! [`rocm`] runs OpenCL programs on AMD's own runtime.

pub mod backends;
pub mod branching;
pub mod corpus;
pub mod debian;
pub mod deletions;
pub mod generated;
pub mod idioms;
pub mod mistakes;
pub mod piglit;
mod random;
pub mod rocm;
mod without_run;

pub use random::Random;
pub use without_run::check_without_run;

/// The GPUs on which all of piglit is run.
pub const GPUS: [&str; 6] = ["gfx803", "gfx90a", "gfx942", "gfx1031", "gfx1100", "gfx1201"];

/// The GPUs on which the fast back end is tested.
pub const FAST_GPUS: [&str; 6] = ["gfx90a", "gfx942", "gfx950", "gfx1031", "gfx1100", "gfx1201"];
