//! C programs on our library, and on AMD's as the oracle.
#![allow(clippy::unwrap_used)]

mod backends;
mod compiling;
mod interface;
mod linking;
mod support;
