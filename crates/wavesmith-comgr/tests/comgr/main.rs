//! The tree that `make dist` lays out, as C programs and real clients use it.
#![allow(clippy::panic, clippy::unwrap_used)]

mod actions;
mod atomics;
mod backends;
mod endurance;
mod environment;
mod hiprtc;
mod hiprtc7;
mod llvm19;
mod odd_inputs;
mod python;
mod runtimes;
mod same;
mod support;
mod tree;
