//! Gives every virtual register a real one, for all its life. Nothing is spilled: a kernel that needs more is LLVM's.

mod assign;
mod budget;
mod coalesce;
mod prove;
mod ranges;

pub use budget::schedule_and_allocate;
