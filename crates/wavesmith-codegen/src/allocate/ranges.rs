//! Where each virtual register is live, as segments of positions. A position is the moment after an instruction.

use crate::machine::{Instruction, Liveness, Program, VCC, What};
use smallvec::SmallVec;
use wavesmith_isa::Unit;

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    /// Registers with the same label hold the same value, so they can share a place even while both are live.
    pub label: u32,
}

/// In order, and apart.
pub type Segments = SmallVec<[Segment; 2]>;

pub struct Ranges {
    pub of_register: Vec<Segments>,
    pub positions: usize,
    /// The positions at which VCC holds something of its own.
    pub vcc_taken: Vec<u32>,
}

const DEAD: u32 = u32::MAX;

/// For each register, the one that it is a plain copy of, or else itself.
fn origins(program: &Program) -> Vec<u32> {
    let instructions = || program.blocks.iter().flat_map(|block| &block.instructions);
    let mut definitions = vec![0u8; program.registers.len()];
    instructions()
        .flat_map(Instruction::defined)
        .for_each(|number| definitions[number] = definitions[number].saturating_add(1));
    let mut origins: Vec<_> = (0..program.registers.len() as u32).collect();
    for (to, from) in instructions().filter_map(Instruction::as_copy) {
        for (to, from) in to.numbers().zip(from.numbers()) {
            if definitions[to as usize] == 1 && program.bank(to as usize) == program.bank(from as usize) {
                origins[to as usize] = origins[from as usize];
            }
        }
    }
    origins
}

fn load_unit(instruction: &Instruction) -> Option<Unit> {
    instruction.unit().filter(|unit| {
        matches!(unit, Unit::VectorMemory | Unit::ScalarMemory) && instruction.result_count > 0
    })
}

impl Ranges {
    /// With `protects_runs`, no load overwrites what another in the same run reads, so that a page fault can repeat them.
    pub fn of(program: &Program, liveness: &Liveness, protects_runs: bool) -> Self {
        let (origins, count) = (origins(program), program.registers.len());
        let positions = program.blocks.iter().map(|block| block.instructions.len() + 1).sum();
        let mut ranges = Self { of_register: vec![Segments::new(); count], positions, vcc_taken: Vec::new() };
        // Where the segment ends that is being followed back.
        let (mut ends, mut next_start, mut unique) = (vec![DEAD; count], positions as u32, count as u32);
        for (block, live_out) in program.blocks.iter().zip(&liveness.at_end).rev() {
            let start = next_start - block.instructions.len() as u32 - 1;
            live_out.iter().for_each(|&number| ends[number as usize] = next_start - 1);
            let mut run: Option<(Unit, u32)> = None;
            for (index, instruction) in block.instructions.iter().enumerate().rev() {
                let position = start + 1 + index as u32;
                let source = instruction.as_copy().map(|(_, from)| from.first);
                for (offset, number) in (0..).zip(instruction.defined()) {
                    unique += 1;
                    let label = match (instruction.what, source) {
                        (_, Some(from)) if program.bank(from as usize) == program.bank(number) => {
                            origins[(from + offset) as usize]
                        }
                        (What::Machine(_), _) => number as u32,
                        _ if ends[number] != DEAD
                            && origins[number] == number as u32
                            && !instruction.is_pinned =>
                        {
                            number as u32
                        }
                        _ => unique,
                    };
                    let end = Some(std::mem::replace(&mut ends[number], DEAD)).filter(|&end| end != DEAD);
                    ranges.of_register[number].push(Segment {
                        start: position,
                        end: end.unwrap_or(position),
                        label,
                    });
                }
                if instruction.results().any(|result| result.is_in(VCC)) {
                    ranges.vcc_taken.push(position);
                }
                let mut last_use = position - u32::from(!instruction.clobbers_early);
                if let Some(unit) = load_unit(instruction).filter(|_| protects_runs) {
                    let (_, end) =
                        *run.insert(run.filter(|&(own, _)| own == unit).unwrap_or((unit, position)));
                    let follows_load = index > 0 && load_unit(&block.instructions[index - 1]) == Some(unit);
                    last_use = if end > position || follows_load { end } else { last_use };
                } else if source.is_none() {
                    run = None;
                }
                for number in instruction.used() {
                    ends[number] = if ends[number] == DEAD { last_use } else { ends[number].max(last_use) };
                }
            }
            let live_in = block
                .instructions
                .iter()
                .flat_map(Instruction::used)
                .chain(live_out.iter().map(|&it| it as usize));
            for number in live_in {
                let end = std::mem::replace(&mut ends[number], DEAD);
                ranges.of_register[number].extend((end != DEAD).then_some(Segment {
                    start,
                    end,
                    label: origins[number],
                }));
            }
            next_start = start;
        }
        for segments in &mut ranges.of_register {
            segments.reverse();
            segments.dedup_by(|later, earlier| {
                let continues = later.start == earlier.end + 1 && later.label == earlier.label;
                earlier.end = if continues { later.end } else { earlier.end };
                continues
            });
        }
        ranges
    }
}
