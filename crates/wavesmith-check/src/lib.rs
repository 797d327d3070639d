//! What AMD GPUs demand of machine code, and the [`Finding`]s that say where code falls short.
//!
//! The rules here know instructions, and nothing of values. The emulator applies them along the path that a wave
//! takes, and `wavesmith check` to code that does not run.

mod brief;
mod finding;
mod footprint;
mod hazards;
mod memory_model;
mod outstanding;
mod register_set;
mod site;
mod without_run;

pub use brief::brief;
pub use finding::{Finding, FindingKind};
pub use footprint::{Footprint, Touch};
pub use hazards::{AluCounter, Hazard, HazardTracker, Histories, Remedy, frees_vgprs};
pub use memory_model::{Invalidation, MemoryModel, Scope};
pub use outstanding::{Outstanding, Queue, WaitLimit};
pub use register_set::RegisterSet;
pub use site::{Site, SourceLine, WorkItem};
pub use without_run::{
    EntryPoint, MachineCode, broken_rules, check_without_run, is_wide_shift, undecoded_targets,
};
