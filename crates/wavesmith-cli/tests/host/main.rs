//! No job ends the host, or costs it a file.
#![allow(missing_docs, clippy::panic, clippy::unwrap_used)]

mod endless_inputs;
mod file_sizes;
mod memory;
mod overwriting;
mod upgrades;

use wavesmith_testkit::{Finished, Scratch, executable};

const KERNEL: &str = "kernel void k(global int *p) { *p = 1; }";

/// Runs a script of the shell, in which `$0` is the command.
fn shell(scratch: &Scratch, script: &str) -> Finished {
    Finished::of(scratch.command("bash").args(["-c", &format!("ulimit -c 0; {script}")]).arg(executable()))
}
