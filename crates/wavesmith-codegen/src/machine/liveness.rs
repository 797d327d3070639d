//! Which virtual registers are still needed at the end of each block.

use super::program::Program;

pub struct Liveness {
    pub at_end: Vec<Vec<u32>>,
}

impl Liveness {
    /// Follows each register back from its uses, so the work is in proportion to the result.
    pub fn of(program: &Program) -> Self {
        const NONE: u32 = u32::MAX;
        // Each is a register, whether the block reads it before any write, and the block.
        let mut events = Vec::new();
        let (mut written_in, mut read_in) =
            (vec![NONE; program.registers.len()], vec![NONE; program.registers.len()]);
        let mut is_shared = vec![false; program.registers.len()];
        for (index, block) in (0u32..).zip(&program.blocks) {
            for instruction in &block.instructions {
                for number in instruction.used() {
                    if written_in[number] != index && std::mem::replace(&mut read_in[number], index) != index
                    {
                        is_shared[number] = true;
                        events.push((number as u32, true, index));
                    }
                }
                for number in instruction.defined() {
                    if std::mem::replace(&mut written_in[number], index) != index {
                        events.push((number as u32, false, index));
                    }
                }
            }
        }
        events.retain(|event| is_shared[event.0 as usize]);
        events.sort_unstable();
        let count = program.blocks.len();
        let (mut at_end, mut writes, mut waiting) = (vec![Vec::new(); count], vec![NONE; count], Vec::new());
        for (number, is_read, block) in events {
            if !is_read {
                writes[block as usize] = number;
                continue;
            }
            waiting.push(block);
            while let Some(block) = waiting.pop() {
                for &before in
                    &program.blocks[block as usize].predecessors[program.bank(number as usize) as usize]
                {
                    let live: &mut Vec<u32> = &mut at_end[before as usize];
                    if live.last() != Some(&number) {
                        live.push(number);
                        waiting.extend((writes[before as usize] != number).then_some(before));
                    }
                }
            }
        }
        Self { at_end }
    }
}
