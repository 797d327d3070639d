//! Wavesmith's own back end, held against arithmetic and against LLVM's.
#![allow(missing_docs, clippy::panic, clippy::unwrap_used)]

mod atomics;
mod choosing;
mod conformance;
mod fallback;
mod images;
mod memory_model;
mod metadata;
mod passes;
mod results;
mod scratch;
mod support;
