//! Proves an assignment right, knowing nothing of how it was made. It follows, along every path, which virtual
//! registers have their present values in their places.

use super::assign::Assignment;
use crate::machine::{Bank, Block, Instruction, Program, VCC, Virtual, What};
use wavesmith_isa::{Register, RegisterFile};

/// For each place, the virtual registers whose values it holds. After a copy, those include the source.
type State = Vec<Vec<u32>>;

struct Prover<'a> {
    program: &'a Program,
    assignment: &'a Assignment,
    bank: Bank,
    /// For each virtual register, whether any copy reads it.
    is_copied: &'a [bool],
}

pub fn prove(program: &Program, assignment: &Assignment, aligns_vgprs: bool) -> Result<(), String> {
    for instruction in program.blocks.iter().flat_map(|block| &block.instructions) {
        check_shape(program, assignment, instruction, aligns_vgprs)
            .map_err(|fault| format!("{fault} in {instruction:?}"))?;
    }
    let mut is_copied = vec![false; program.registers.len()];
    for (_, from) in
        program.blocks.iter().flat_map(|block| &block.instructions).filter_map(Instruction::as_copy)
    {
        from.numbers().for_each(|number| is_copied[number as usize] = true);
    }
    [Bank::Scalar, Bank::Vector]
        .into_iter()
        .try_for_each(|bank| Prover { program, assignment, bank, is_copied: &is_copied }.run())
}

fn check_shape(
    program: &Program,
    assignment: &Assignment,
    instruction: &Instruction,
    aligns_vgprs: bool,
) -> Result<(), &'static str> {
    let mut registers = Vec::new();
    for (index, (_, operand)) in instruction.operands.iter().enumerate() {
        let Some(register) = operand.as_virtual() else { continue };
        let (bank, first) =
            (program.bank(register.first as usize), assignment.places[register.first as usize]);
        if !register
            .numbers()
            .map(|number| assignment.places[number as usize])
            .eq(first..first + u16::from(register.count))
        {
            return Err("a row is torn");
        }
        if u32::from(first) % bank.alignment(register.count, aligns_vgprs) != 0 {
            return Err("a row is misaligned");
        }
        registers.push((index < instruction.result_count.into(), assignment.register(bank, register)));
    }
    let clashes = |&(is_result, result): &(bool, Register)| {
        is_result && registers.iter().any(|it| !it.0 && it.1.overlaps(result))
    };
    if instruction.clobbers_early && registers.iter().any(clashes) {
        Err("a result overlaps a source")
    } else {
        Ok(())
    }
}

impl Prover<'_> {
    fn run(&self) -> Result<(), String> {
        let blocks = &self.program.blocks;
        let (mut at_end, mut has_changed): (Vec<Option<State>>, _) = (vec![None; blocks.len()], true);
        // A state only shrinks from round to round, so a fault in any round is one in the last.
        while std::mem::take(&mut has_changed) {
            for (index, block) in blocks.iter().enumerate() {
                let state = Some(self.through(block, &at_end)?);
                has_changed |= state != at_end[index];
                at_end[index] = state;
            }
        }
        Ok(())
    }

    fn through(&self, block: &Block, at_end: &[Option<State>]) -> Result<State, String> {
        let mut arrivals = block.predecessors[self.bank as usize]
            .iter()
            .filter_map(|&before| at_end[before as usize].as_ref());
        let mut state = arrivals.next().cloned().unwrap_or_else(|| {
            vec![Vec::new(); self.assignment.counts[self.bank as usize].max(128) as usize]
        });
        for other in arrivals {
            state
                .iter_mut()
                .zip(other)
                .for_each(|(held, other)| held.retain(|number| other.contains(number)));
        }
        let is_ours = |number: &usize| self.program.bank(*number) == self.bank;
        let place = |number: usize| usize::from(self.assignment.places[number]);
        for instruction in &block.instructions {
            if let Some(lost) =
                instruction.used().filter(is_ours).find(|&it| !state[place(it)].contains(&(it as u32)))
            {
                return Err(format!("register {lost} is not in its place at {instruction:?}"));
            }
            let source = instruction.as_copy().map(|(_, from)| from.first as usize).filter(is_ours);
            for (offset, number) in instruction.defined().filter(is_ours).enumerate() {
                let (source, own) = (source.map(|from| (from + offset) as u32), number as u32);
                let changes_nothing = matches!(instruction.what, What::Define)
                    || source.is_some_and(|from| state[place(number)].contains(&from));
                if self.is_copied[number] {
                    state.iter_mut().for_each(|held| held.retain(|&other| other != own));
                }
                let held = &mut state[place(number)];
                held.retain(|&other| changes_nothing && other != own && Some(other) != source);
                held.extend(source.into_iter().chain([own]));
            }
            if self.bank == Bank::Scalar && instruction.results().any(|result| result.is_in(VCC)) {
                self.overwrite_vcc(&mut state);
            }
        }
        Ok(state)
    }

    fn overwrite_vcc(&self, state: &mut State) {
        let is_in_vcc = |&number: &u32| {
            let register = Virtual { first: number, count: 1 };
            self.assignment.register(Bank::Scalar, register).file == RegisterFile::Vcc
        };
        state.iter_mut().for_each(|held| held.retain(|number| !is_in_vcc(number)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Operand;
    use wavesmith_isa::Role;

    /// Block 1 is a loop that defines `inner`, while `outer` from block 0 is read at its start.
    #[test]
    fn a_register_that_is_overwritten_before_the_next_round_is_caught() {
        let mut program = Program { blocks: vec![Block::default(); 2], ..Program::default() };
        let [outer, inner] = [(); 2].map(|()| program.new_register(Bank::Vector, 1));
        program.blocks[0].instructions.push(Instruction::copy(outer, Operand::Immediate(1)));
        program.blocks[1].instructions.push(Instruction::new(What::Define).with(Role::Src0, outer));
        program.blocks[1].instructions.push(Instruction::copy(inner, Operand::Immediate(2)));
        let verdict =
            |program: &Program, places| prove(program, &Assignment { places, counts: [0, 2] }, false);
        program.blocks[1].predecessors[Bank::Vector as usize].push(0);
        assert_eq!(verdict(&program, vec![0, 0]), Ok(()));
        program.blocks[1].predecessors[Bank::Vector as usize].push(1);
        assert_eq!(verdict(&program, vec![0, 1]), Ok(()));
        assert!(verdict(&program, vec![0, 0]).unwrap_err().starts_with("register 0 is not in its place"));
    }

    #[test]
    fn two_copies_share_a_place_until_their_source_changes() {
        let verdict = |source_changes: bool| {
            let mut program = Program { blocks: vec![Block::default()], ..Program::default() };
            let [source, first, second] = [(); 3].map(|()| program.new_register(Bank::Vector, 1));
            let code = &mut program.blocks[0].instructions;
            code.extend([Instruction::copy(source, Operand::Immediate(1)), Instruction::copy(first, source)]);
            code.extend(source_changes.then(|| Instruction::copy(source, Operand::Immediate(2))));
            code.extend([
                Instruction::copy(second, source),
                Instruction::new(What::Define).with(Role::Src0, first),
            ]);
            prove(&program, &Assignment { places: vec![0, 1, 1], counts: [0, 2] }, false)
        };
        assert_eq!(verdict(false), Ok(()));
        assert!(verdict(true).unwrap_err().starts_with("register 1 is not in its place"));
    }
}
