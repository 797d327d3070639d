//! Drops the branches and the changes of EXEC that have turned out to be needless, and makes instructions of the rest.

use crate::{
    context::Context,
    machine::{Block, EXEC, Exit, Instruction, Program, What},
    unsupported::Result,
};
use wavesmith_isa::Unit;

/// With no more instructions than this, an arm is cheaper to run with no lane than to jump over.
const LONGEST_UNSKIPPED: usize = 8;

/// Whether it does nothing with no lane active, or only what does not matter. A load would be waited for.
fn is_harmless(instruction: &Instruction) -> bool {
    match instruction.unit() {
        Some(Unit::Scalar) => instruction.result_count > 0 || instruction.name().starts_with("S_CMP"),
        Some(Unit::Vector | Unit::Transcendental) => !instruction.name().starts_with("V_READ"),
        Some(Unit::VectorMemory | Unit::Lds) => {
            instruction.result_count == 0
                && !instruction.operands.is_empty()
                && instruction.mnemonic().is_some_and(|it| it.long.opcode.slots.len() > 1)
        }
        _ => false,
    }
}

pub fn simplify(context: &Context<'_>, program: &mut Program) -> Result {
    let blocks = &mut program.blocks;
    // Whether EXEC is written or the wave ends before anything reads it, from the start of the next block.
    let mut is_exec_dead = true;
    for index in (0..blocks.len()).rev() {
        let passed = |target: u32| blocks.get(index + 1..target as usize);
        let is_straight = |passed: &[Block]| passed.iter().all(|block| matches!(block.exit, Exit::Next));
        let length = |passed: &[Block]| passed.iter().map(|block| block.instructions.len()).sum::<usize>();
        blocks[index].exit = match blocks[index].exit {
            Exit::Branch(_, target)
                if passed(target).is_some_and(|it| is_straight(it) && length(it) == 0) =>
            {
                Exit::Next
            }
            Exit::Skip(target) => {
                let passed = passed(target).expect("it jumps forward");
                let is_cheap = is_straight(passed) && length(passed) <= LONGEST_UNSKIPPED;
                if is_cheap && passed.iter().flat_map(|block| &block.instructions).all(is_harmless) {
                    Exit::Next
                } else {
                    Exit::Branch(context.table.get("S_CBRANCH_EXECZ")?, target)
                }
            }
            exit => exit,
        };
        let block = &mut blocks[index];
        is_exec_dead &= matches!(block.exit, Exit::Next);
        for position in (0..block.instructions.len()).rev() {
            let instruction = &block.instructions[position];
            let only_writes_exec = instruction.results().any(|result| result.is_in(EXEC));
            if only_writes_exec && is_exec_dead {
                block.instructions.remove(position);
            } else if instruction.name() != "S_ENDPGM" && !matches!(instruction.what, What::Wait { .. }) {
                is_exec_dead = only_writes_exec && !instruction.sources().any(|source| source.is_in(EXEC));
            }
        }
    }
    Ok(())
}
