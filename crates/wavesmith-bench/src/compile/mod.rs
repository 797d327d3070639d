//! Compile times and the quality of the code. docs/performance.md gives the method.

pub mod beside_baseline;
pub mod beside_comgr;
mod calls;
mod chart;
mod clang;
pub mod client;
pub mod fast;
pub mod headers;
mod kernel_sets;
pub mod own;
pub mod quality;
pub mod regression;

use wavesmith_conformance::corpus;
