//! Instructions that run once for a whole wave.

mod alu;
mod load;
mod state;

use super::{Instruction, Translation, control, vector};

pub fn translate(instruction: &Instruction, name: &str) -> Translation {
    control::translate(instruction, name)
        .or_else(|| load::translate(instruction, name))
        .or_else(|| state::translate(instruction, name))
        .or_else(|| alu::translate(instruction, name))
        .unwrap_or_else(|| vector::translate_scalar_float(instruction, name))
}
