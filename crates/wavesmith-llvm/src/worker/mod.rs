//! The worker process.
//!
//! The caller sets up its descriptors: 0 is the socket, 1 the progress page, and 2 a log for whatever LLVM prints.

mod crash;
mod huge_pages;
mod memory;
mod serve;

pub use serve::serve;
