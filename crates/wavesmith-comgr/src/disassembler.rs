//! Disassembly, one instruction a call.
//!
//! A worker decodes, and asking one costs as much as decoding dozens of instructions. So decodes are remembered by
//! their bytes, and a caller that is walking through code has the rest of the page decoded in one go.

use crate::{
    boundary::{Failure, Result, UserData},
    host::Host,
    state::{Handle, state},
};
use std::{
    collections::hash_map::{Entry, HashMap},
    ffi::c_char,
    sync::Arc,
};
use wavesmith::Processor;
use wavesmith_job::decode::{self, CodePiece, DecodeRequest};

/// The longest instruction, and so what comgr asks the caller to read.
const LONGEST: usize = 20;
const PAGE: u64 = 4096;
/// After so many calls that each start where the last one ended, the caller is taken to be walking.
const WALKING: u32 = 32;
const MOST_REMEMBERED: usize = 1 << 17;

type Read = extern "C" fn(u64, *mut u8, u64, UserData) -> u64;
type Print = extern "C" fn(*const c_char, UserData);
type Annotate = extern "C" fn(u64, UserData);

#[derive(Clone, Copy)]
pub struct Disassembler {
    processor: Processor,
    read: Read,
    print: Print,
    annotate: Annotate,
    /// Where the last instruction ended, and how many have followed on from each other.
    next: u64,
    streak: u32,
}

#[derive(Clone)]
struct Instruction {
    size: usize,
    /// With the tab before it and the NUL after it.
    text: Arc<str>,
    /// From its own address to a branch's target.
    branch: Option<u64>,
}

impl Instruction {
    fn new(found: &decode::Instruction) -> Self {
        let branch = found.branch_target.map(|target| target.wrapping_sub(found.address));
        Self { size: found.size.into(), text: ["\t", &found.text, "\0"].concat().into(), branch }
    }
}

/// An instruction's size, its bytes, and then zeros.
type Key = [u8; 1 + LONGEST];

fn key(bytes: &[u8]) -> Key {
    let mut key = [0; 1 + LONGEST];
    key[0] = bytes.len() as u8;
    key[1..=bytes.len()].copy_from_slice(bytes);
    key
}

/// The instructions of one processor.
#[derive(Default)]
pub struct Remembered(HashMap<Key, Instruction, foldhash::fast::RandomState>);

impl Remembered {
    fn at_start_of(&self, window: &[u8]) -> Option<Instruction> {
        (1..=window.len() / 4).find_map(|words| self.0.get(&key(&window[..4 * words]))).cloned()
    }
}

impl Disassembler {
    fn read<'b>(&self, address: u64, buffer: &'b mut [u8], user_data: UserData) -> Result<&'b [u8]> {
        let size = (self.read)(address, buffer.as_mut_ptr(), buffer.len() as u64, user_data);
        buffer.get(..size as usize).filter(|code| !code.is_empty()).ok_or(Failure::Error)
    }

    fn instruction(&self, address: u64, user_data: UserData) -> Result<Instruction> {
        let mut window = [0; LONGEST];
        let window = self.read(address, &mut window, user_data)?;
        if let Some(known) = state().instructions.get(&self.processor).and_then(|all| all.at_start_of(window))
        {
            return Ok(known);
        }
        // Staying in the page keeps this safe for a callback that trusts the address.
        let rest_of_page = (PAGE - address % PAGE) as usize;
        if self.streak >= WALKING && window.len() == LONGEST && rest_of_page > LONGEST {
            let mut page = vec![0; rest_of_page];
            if let Some(code) =
                self.read(address, &mut page, user_data).ok().filter(|code| code.starts_with(window))
            {
                return self.decode(code);
            }
        }
        self.decode(window)
    }

    /// The first instruction of `code`. All of them are remembered.
    fn decode(&self, code: &[u8]) -> Result<Instruction> {
        let request = DecodeRequest {
            processor: self.processor,
            wave_size: self.processor.default_wave_size(),
            pieces: vec![CodePiece { address: 0, bytes: code.into() }],
            with_operands: false,
            with_text: true,
        };
        let decoded = Host::get().compiler.decode(request).map_err(|_| Failure::Error)?;
        let mut state = state();
        let Remembered(remembered) = state.instructions.entry(self.processor).or_default();
        if remembered.len() > MOST_REMEMBERED {
            remembered.clear();
        }
        for found in decoded.instructions.iter().filter(|found| found.opcode.is_some()) {
            let bytes = &code[found.address as usize..][..found.size.into()];
            // LLVM comments on an operand that it cannot read, and may read it given other bytes after it.
            if let Entry::Vacant(slot) = remembered.entry(key(bytes))
                && !found.text.contains('*')
            {
                slot.insert(Instruction::new(found));
            }
        }
        let first = decoded.instructions.first().filter(|found| found.opcode.is_some());
        first.map(Instruction::new).ok_or(Failure::Error)
    }
}

pub mod entry {
    use super::*;
    use crate::{
        boundary::{Out, Status, Text, guard},
        isa,
    };

    pub extern "C" fn create_disassembly_info(
        isa_name: Text,
        read: Option<Read>,
        print: Option<Print>,
        annotate: Option<Annotate>,
        info: Out<Handle>,
    ) -> Status {
        guard(|| {
            let processor = isa::parse(isa_name.utf8()?)?.processor();
            let (Some(read), Some(print), Some(annotate)) = (read, print, annotate) else {
                return Err(Failure::Invalid);
            };
            let disassembler = Disassembler { processor, read, print, annotate, next: 0, streak: 0 };
            info.put_with(|| Ok(state().disassemblers.add(disassembler)))
        })
    }

    pub extern "C" fn destroy_disassembly_info(info: Handle) -> Status {
        guard(|| state().disassemblers.remove(info).map(drop))
    }

    pub extern "C" fn disassemble_instruction(
        info: Handle,
        address: u64,
        user_data: UserData,
        size: Out<u64>,
    ) -> Status {
        guard(|| {
            size.check()?;
            let mut disassembler = *state().disassemblers.get(info)?;
            disassembler.streak =
                if address == disassembler.next { disassembler.streak.saturating_add(1) } else { 0 };
            let instruction = disassembler.instruction(address, user_data)?;
            disassembler.next = address.wrapping_add(instruction.size as u64);
            *state().disassemblers.get_mut(info)? = disassembler;
            size.put(instruction.size as u64)?;
            (disassembler.print)(instruction.text.as_ptr().cast(), user_data);
            if let Some(distance) = instruction.branch {
                (disassembler.annotate)(address.wrapping_add(distance), user_data);
            }
            Ok(())
        })
    }
}
