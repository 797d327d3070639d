//! Wavesmith's worker: the process that runs LLVM and Clang on a caller's behalf.
//!
//! The modules are listed in layers. A module imports only from its own layer and those before it.
#![allow(unsafe_code)]

// Basics: LLVM's interfaces, a job's files and its diagnostics.
mod arc4random;
mod attributes;
mod bitstream;
mod disk_cache;
mod encoding;
mod ffi;
mod files;
mod hidden_arguments;
mod ir;
mod pack;
mod progress;
mod report;
mod stack;
mod wording;

// Settings: what a job's flags mean.
mod driver;
mod headers;
mod invocation;
mod llvm_options;
mod prologue;
mod refusals;
mod settings;

// Stages: the single steps of a compile.
mod library;
mod llvm19;
mod pieces;
mod preamble;
mod stages;

// Workarounds: corrections for LLVM's faults.
mod workarounds;

// Machine code: reading it, reviewing it, and making it with our own back end.
mod disassemble;
mod fast;
mod review;

// Session: answers one request.
mod names;
mod session;

// Worker: the process and its socket.
mod worker;

pub use files::hip_headers;
pub use library::library_knows;
pub use worker::serve;

/// The version of the LLVM and Clang that are built in.
pub const LLVM_VERSION: &str = env!("LLVM_VERSION");
