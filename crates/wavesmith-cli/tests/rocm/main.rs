//! `wavesmith exec --runtime rocm`: AMD's own OpenCL and HIP, on Wavesmith's comgr and emulator.
//!
//! The programs check their own results against arithmetic. Each has several cases, since building one takes seconds.
#![cfg(test)]

mod command;
mod hip;
mod hsa;
mod opencl;
mod others;
mod support;
