//! Loads AMD GPU code objects and runs their kernels on the CPU.
//!
//! This crate holds no encoding tables. [`Executable::decode_request`] says what has to be decoded,
//! and [`Module::load`] takes the answer. The `wavesmith` crate joins the two with a worker process.
//!
//! Each part uses only those above it.
//!
//! | Part | Job |
//! |---|---|
//! | `simd`, `bits`, `float` | Rows of lanes, and exact arithmetic |
//! | `memory` | Checked global memory, LDS and scratch |
//! | `code`, `state` | The decoded instructions; the registers of a wave |
//! | `op` | An instruction's checked operands, and the handler that it becomes |
//! | `pixel_format`, `pixel_rows`, `resource`, `image` | Pixels, and the descriptors of buffers, images and samplers |
//! | `instructions` | What each operation computes |
//! | `program` | The loop that executes one wave |
//! | `load` | Lays a code object out in memory |
//! | `variables` | Where a launch's LDS and private variables lie |
//! | `profile`, `touched_bytes` | What a launch cost and what it touched, as its caller sees that |
//! | `observe` | Watches waves execute: the checks and the profile |
//! | `launch` | Checks a launch, starts its waves, and shares its work-groups among threads |
//! | `explain` | Says what went wrong, and where |
//! | `execution` | Supplies what a runtime would, runs a launch, and reports |
//! | `module` | One code object with memory of its own: the entry points for single kernels |
//! | `device` | Many code objects on the host's memory: the entry points for whole programs |

mod bits;
mod checks;
mod code;
mod device;
mod error;
mod execution;
mod explain;
mod fault;
mod float;
pub mod image;
mod instructions;
mod launch;
mod limit;
mod load;
mod memory;
mod module;
mod observe;
mod op;
mod options;
mod pixel_format;
mod pixel_rows;
mod profile;
mod program;
mod report;
mod resource;
mod simd;
mod state;
mod touched_bytes;
mod variables;
mod words;

pub use checks::Check;
pub use device::{Decode, Device, DeviceLaunch, DeviceModule, Packet};
pub use error::RunError;
pub use fault::{Access, Fault, FaultKind};
pub use launch::{Argument, Launch};
pub use limit::Limit;
pub use load::{Executable, Variable};
pub use memory::{HostMemory, PAGE, Permission};
pub use module::Module;
pub use options::RunOptions;
pub use profile::{Bottleneck, Costs, InstructionProfile, LineProfile, Profile};
pub use report::{Report, Warning};
pub use touched_bytes::{AccessKind, Overlap, TouchedBytes};
pub use wavesmith_printf::Stream;
