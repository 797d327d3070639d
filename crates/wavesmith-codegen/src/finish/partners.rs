//! Finds two independent instructions that one can stand for, and moves the later up.

use crate::machine::{Instruction, Operand, Program};
use smallvec::SmallVec;
use wavesmith_isa::{Register, Unit};

pub fn writes_part_of(writer: &Instruction, operands: impl Iterator<Item = Operand>) -> bool {
    operands
        .filter_map(Operand::as_fixed)
        .any(|it| writer.results().filter_map(Operand::as_fixed).any(|own| own.overlaps(it)))
}

fn depends_on(later: &Instruction, earlier: &Instruction) -> bool {
    writes_part_of(earlier, later.sources().chain(later.results()))
        || writes_part_of(later, earlier.sources())
}

/// Looks so far ahead as `window` says. `join` gets two instructions that `can_join`.
pub fn join_partners(
    program: &mut Program,
    window: usize,
    can_join: fn(&Instruction) -> bool,
    join: impl Fn(&Instruction, &Instruction) -> Option<Instruction>,
) {
    for block in &mut program.blocks {
        let (instructions, mut index) = (&mut block.instructions, 0);
        let (mut is_candidate, mut is_gone): (Vec<_>, _) =
            (instructions.iter().map(can_join).collect(), vec![false; instructions.len()]);
        // The VGPRs that a load has written, and that nothing has read since.
        let mut is_pending = [false; 256];
        while index < instructions.len() {
            let is_load = matches!(instructions[index].unit(), Some(Unit::VectorMemory | Unit::Lds));
            note_loads(&mut is_pending, &instructions[index], is_load);
            let mut passed = SmallVec::<[usize; 16]>::new();
            for later in (index + 1..instructions.len()).filter(|&later| !is_gone[later]).take(window) {
                let (first, second) = (&instructions[index], &instructions[later]);
                if !is_candidate[index]
                    || second.writes_exec()
                    || (second.result_count == 0 && second.unit() == Some(Unit::Scalar))
                {
                    break;
                }
                // A partner that is not ready would hold the first instruction up.
                let must_wait =
                    later > index + 4 && vgprs(second).any(|number| is_pending[usize::from(number)]);
                if is_candidate[later]
                    && !must_wait
                    && !writes_part_of(first, second.sources().chain(second.results()))
                    && !passed.iter().any(|&between| depends_on(second, &instructions[between]))
                    && let Some(both) = join(first, second)
                {
                    (instructions[index], is_gone[later], is_candidate[later]) = (both, true, false);
                    break;
                }
                passed.push(later);
            }
            index += 1;
        }
        let mut is_gone = is_gone.into_iter();
        instructions.retain(|_| is_gone.next() == Some(false));
    }
}

fn vgprs(instruction: &Instruction) -> impl Iterator<Item = u16> {
    instruction
        .sources()
        .filter_map(Operand::as_fixed)
        .filter(|it| it.is_vector())
        .flat_map(Register::indices)
}

fn note_loads(is_pending: &mut [bool; 256], instruction: &Instruction, is_load: bool) {
    vgprs(instruction).for_each(|number| is_pending[usize::from(number)] = false);
    let results = instruction.results().filter_map(Operand::as_fixed).filter(|it| it.is_vector());
    results.flat_map(Register::indices).for_each(|number| is_pending[usize::from(number)] = is_load);
}
