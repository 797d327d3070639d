//! The `wavesmith` executable: the command, and under a hidden subcommand the worker.

mod arch;
mod backends;
mod batch;
mod build;
mod build_args;
mod cache;
mod check;
mod check_args;
mod clang_flags;
mod depfile;
mod device_lib;
mod disasm;
mod doctor;
mod exec;
mod extract;
mod failure;
mod files;
mod hip_libraries;
mod hipcc;
mod inspect;
mod manual;
mod messages;
mod overwriting;
mod printing;
mod profile;
mod rocm;
mod run;
mod selection;
mod selftest;
mod shipped;
mod table;
mod targets;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Failure;
use std::{ffi::OsString, process::ExitCode, sync::Arc};

// It also replaces `malloc` and `new`, in which LLVM spends much of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Build, inspect and run AMD GPU kernels, with no ROCm and no GPU.
#[derive(Parser)]
#[command(name = "wavesmith", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
enum Command {
    /// Compile and link source, IR, assembly and objects into a code object
    Build(build::Arguments),
    /// Compile and link a whole HIP program or library, host code included, as AMD's hipcc does
    Hipcc(hipcc::Arguments),
    /// Show a file's targets and kernels, or say whether it will load on a GPU
    Inspect(inspect::Arguments),
    /// Write one target's code object out of a bundle, program or library
    Extract(extract::Arguments),
    /// Print machine code as assembly, with labels, symbols and source lines
    Disasm(disasm::Arguments),
    /// List the GPUs, with their product names and limits
    Targets(targets::Arguments),
    /// Run a kernel on the CPU, building it first if need be
    Run(run::Arguments),
    /// Run a whole HIP program with no GPU, its kernels on the CPU
    Exec(exec::Arguments),
    /// Find missing waits, hazards and other faults in machine code, without running it
    Check(check::Arguments),
    /// Write the device library as one bitcode file, for use with another compiler
    DeviceLib(device_lib::Arguments),
    /// Show or clear the cache of results and precompiled headers
    Cache(cache::Arguments),
    /// Build many sources, for many targets and sets of defines, on all cores
    Batch(batch::Arguments),
    /// Check the installation, the GPUs and the comgr that programs load
    Doctor(doctor::Arguments),
    /// Test both back ends' code on this machine's GPU, and write a report
    Selftest(selftest::Arguments),
    /// Print a shell's script for completing commands
    Completions(manual::CompletionsArguments),
    /// Write the manual pages
    Man(manual::ManArguments),
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Build(arguments) => build::run(&arguments),
            Self::Hipcc(arguments) => hipcc::run(&arguments),
            Self::Inspect(arguments) => inspect::run(&arguments),
            Self::Extract(arguments) => extract::run(&arguments),
            Self::Disasm(arguments) => disasm::run(&arguments),
            Self::Targets(arguments) => targets::run(&arguments),
            Self::Run(arguments) => run::run(&arguments),
            Self::Exec(arguments) => exec::run(&arguments),
            Self::Check(arguments) => check::run(&arguments),
            Self::DeviceLib(arguments) => device_lib::run(&arguments),
            Self::Cache(arguments) => cache::run(&arguments),
            Self::Batch(arguments) => batch::run(&arguments),
            Self::Doctor(arguments) => doctor::run(&arguments),
            Self::Selftest(arguments) => selftest::run(&arguments),
            Self::Completions(arguments) => manual::completions(&arguments, &Cli::command()),
            Self::Man(arguments) => manual::man(&arguments, Cli::command()),
        }
    }
}

fn main() -> ExitCode {
    // With the signal caught, a write past the limit on file sizes fails like any other.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == wavesmith_job::WORKER_SUBCOMMAND) {
        wavesmith_llvm::serve(&words[2..]);
    }
    if words.first().is_some_and(|name| hipcc::is_its_name(name.as_ref())) {
        words.splice(..1, ["wavesmith".into(), "hipcc".into()]);
    }
    match Cli::parse_from(clang_flags::wrap(words, &Cli::command())).command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
