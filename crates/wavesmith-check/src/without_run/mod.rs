//! Finds faults in machine code by reading it, along every path that its branches allow.
//!
//! | File | Job |
//! |---|---|
//! | `code`, `computed`, `program` | The instructions, where jumps and calls go, and the functions that they form |
//! | `paths` | Follows an access for as long as no wait proves that it has finished |
//! | `operands`, `sequences`, `descriptor` | The rules for one instruction, for neighbours, and for a kernel's settings |
//! | `early_uses`, `fences` | What may not happen while an access is unfinished |
//! | `histories` | Applies the rules for hazards along every path |
//! | `blocks`, `waits`, `hazards` | Ask LLVM what it would add, and judge its answer by what hardware needs |
//! | `checks` | Runs them |

mod blocks;
mod checks;
mod code;
mod computed;
mod descriptor;
mod early_uses;
mod fences;
mod hazards;
mod histories;
mod operands;
mod paths;
mod program;
mod sequences;
mod waits;

pub use checks::{broken_rules, check_without_run, undecoded_targets};
pub use code::{EntryPoint, MachineCode};
pub use operands::is_wide_shift;
