//! Reads mnemonics. Nothing else in Wavesmith learns what an instruction is from its name.

mod alu;
mod control;
mod image;
mod lanes;
mod matrix;
mod memory;
mod read;

pub use memory::Keywords;
