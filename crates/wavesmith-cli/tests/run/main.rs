//! `wavesmith run`, `Compiler::run` and the emulator behind them.
#![allow(missing_docs, clippy::panic, clippy::unwrap_used)]

mod bounds;
mod buffers;
mod command;
mod conformance;
mod damage;
mod faults;
mod foreign;
mod halves;
mod images;
mod instructions;
mod lanes;
mod launch;
mod limits;
mod loader;
mod matrix;
mod mistakes;
mod model;
mod opcodes;
mod output;
mod profile;
mod races;
mod rare;
mod resources;
mod rules;
mod schedule;
mod sections;
mod shortcuts;
mod stalls;
mod support;
mod types;
mod uninitialized;
mod without_run;
