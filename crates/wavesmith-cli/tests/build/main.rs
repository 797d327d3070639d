//! Building: from source to a code object, through the Rust API and the command.
#![allow(clippy::panic, clippy::unwrap_used, unsafe_code)]

mod cache;
mod cases;
mod command;
mod diagnostics;
mod files;
mod flags;
mod hidden_arguments;
mod inputs;
mod isolation;
mod library;
mod mistakes;
mod pieces;
mod precompiled;
mod printf;
mod reproducible;
mod reuse;
mod source_start;
mod support;
mod targets;
