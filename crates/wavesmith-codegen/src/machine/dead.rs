//! Drops instructions whose results nothing needs. Selection leaves those behind when it folds one into another.

use super::{
    instruction::{Instruction, Spaces},
    program::Program,
};

fn is_needed(instruction: &Instruction, is_read: &[bool], is_next_needed: bool) -> bool {
    instruction.writes != Spaces::NONE
        || (instruction.feeds_next && is_next_needed)
        || (instruction.is_pinned
            && (instruction.result_count == 0 || instruction.sets_condition || instruction.writes_exec()))
        || instruction.defined().any(|number| is_read[number])
}

pub fn drop_dead_code(program: &mut Program) {
    let mut is_read = vec![false; program.registers.len()];
    let mut is_kept: Vec<_> =
        program.blocks.iter().map(|block| vec![false; block.instructions.len()]).collect();
    let has_loop = program.blocks.iter().any(|block| block.loop_depth > 0);
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (block, is_kept) in program.blocks.iter().zip(&mut is_kept).rev() {
            let mut is_next_needed = false;
            for (instruction, is_kept) in block.instructions.iter().zip(is_kept).rev() {
                if !*is_kept && is_needed(instruction, &is_read, is_next_needed) {
                    (*is_kept, has_grown) = (true, has_loop);
                    instruction.used().for_each(|number| is_read[number] = true);
                }
                is_next_needed = *is_kept;
            }
        }
    }
    for (block, is_kept) in program.blocks.iter_mut().zip(is_kept) {
        // The last of a group that is left ends it.
        let mut has_follower = false;
        for (instruction, &is_kept) in block.instructions.iter_mut().zip(&is_kept).rev() {
            instruction.joins_next &= has_follower;
            has_follower = is_kept || instruction.joins_next;
        }
        let mut is_kept = is_kept.into_iter();
        block.instructions.retain(|_| is_kept.next() == Some(true));
    }
}
