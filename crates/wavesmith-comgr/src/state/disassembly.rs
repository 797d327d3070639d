//! Finds an instruction for a disassembler: among those that are remembered, or else by asking a worker.

use super::tables::{host, state};
use crate::{
    objects::{
        callbacks::UserData,
        disassembler::Disassembler,
        instructions::{Instruction, LONGEST},
        table::Handle,
    },
    status::{Failure, Result},
};
use wavesmith::Processor;
use wavesmith_job::Disassembly;

/// The instruction at `address`, and the disassembler to print it with.
pub fn instruction_at(
    info: Handle,
    address: u64,
    user_data: UserData,
) -> Result<(Disassembler, Instruction)> {
    let mut disassembler = *state().disassemblers.get(info)?;
    disassembler.begin(address);
    let mut window = [0; LONGEST];
    let window = disassembler.read(address, &mut window, user_data)?;
    let mut tables = state();
    let known = tables.instructions.get(&disassembler.processor).and_then(|cache| cache.at_start_of(window));
    let instruction = match known {
        Some(known) => known,
        None => {
            drop(tables);
            let decoded = decode(&disassembler, address, window, user_data)?;
            tables = state();
            decoded
        }
    };
    disassembler.end(address, &instruction);
    *tables.disassemblers.get_mut(info)? = disassembler;
    Ok((disassembler, instruction))
}

/// The new instruction at the start of `window`, which is at `address`.
fn decode(
    disassembler: &Disassembler,
    address: u64,
    window: &[u8],
    user_data: UserData,
) -> Result<Instruction> {
    let processor = disassembler.processor;
    let ahead = disassembler.read_ahead(address, window, user_data);
    let new = state().instructions.entry(processor).or_default().new_in(ahead.as_deref().unwrap_or(window));
    // A failure may be due to bytes that the caller will never ask about.
    if ask_and_remember(processor, &new).is_ok()
        && let Some(known) = state().instructions.entry(processor).or_default().at_start_of(window)
    {
        return Ok(known);
    }
    Instruction::first_of(&ask_and_remember(processor, window)?).ok_or(Failure::Error)
}

fn ask_and_remember(processor: Processor, code: &[u8]) -> Result<Disassembly> {
    let disassembly = host().compiler.text_of_code(processor, code.into()).map_err(|_| Failure::Error)?;
    state().instructions.entry(processor).or_default().add(code, &disassembly);
    Ok(disassembly)
}
