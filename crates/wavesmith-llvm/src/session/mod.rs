//! Carries out jobs.
//!
//! `compile` takes a job from its inputs to one module. `plan` decides what is to be done with that module, and
//! `pipeline` does it. `leftovers` keeps the module for a next step.

mod compile;
mod leftovers;
mod pipeline;
mod plan;
mod timer;

pub use compile::Session;
