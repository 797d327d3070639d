//! Disassembly, one instruction a call.
//!
//! A worker decodes, and asking one costs as much as decoding dozens of instructions. So decodes are remembered by
//! their bytes, and a caller that is going through code in order has what is new in the rest of the page decoded in one go.

use super::{
    callbacks::{Annotate, Print, ReadMemory, UserData},
    instructions::{Instruction, LONGEST},
};
use crate::status::{Failure, Result};
use wavesmith::Processor;

const PAGE: u64 = 4096;
/// After so many calls that each start where the last one ended, the caller is taken to be going through the code.
const SEQUENTIAL_CALLS: u32 = 32;

#[derive(Clone, Copy)]
pub struct Disassembler {
    pub processor: Processor,
    read: ReadMemory,
    print: Print,
    annotate: Annotate,
    /// Where the last instruction ended, and how many have followed on from each other.
    next: u64,
    calls_in_order: u32,
}

impl Disassembler {
    pub fn new(processor: Processor, read: ReadMemory, print: Print, annotate: Annotate) -> Self {
        Self { processor, read, print, annotate, next: 0, calls_in_order: 0 }
    }

    /// Notes that the caller asks for the instruction at `address`.
    pub fn begin(&mut self, address: u64) {
        self.calls_in_order = if address == self.next { self.calls_in_order.saturating_add(1) } else { 0 };
    }

    /// Notes that `instruction` was at `address`.
    pub fn end(&mut self, address: u64, instruction: &Instruction) {
        self.next = address.wrapping_add(instruction.size as u64);
    }

    pub fn read<'b>(&self, address: u64, buffer: &'b mut [u8], user_data: UserData) -> Result<&'b [u8]> {
        let size = (self.read)(address, buffer.as_mut_ptr(), buffer.len() as u64, user_data);
        buffer.get(..size as usize).filter(|code| !code.is_empty()).ok_or(Failure::Error)
    }

    /// The code from `address`, where `window` lies, to the end of the page. `None` unless it is likely to be wanted.
    pub fn read_ahead(&self, address: u64, window: &[u8], user_data: UserData) -> Option<Vec<u8>> {
        if self.calls_in_order < SEQUENTIAL_CALLS || window.len() < LONGEST {
            return None;
        }
        // Staying in the page keeps this safe for a callback that trusts the address.
        let rest_of_page = (PAGE - address % PAGE) as usize;
        let (mut code, mut buffer) = (window.to_vec(), [0; LONGEST]);
        // Callbacks are written for comgr, which asks for one instruction's bytes at a time.
        while code.len() < rest_of_page {
            let wanted = LONGEST.min(rest_of_page - code.len());
            let supplied =
                self.read(address + code.len() as u64, &mut buffer[..wanted], user_data).unwrap_or_default();
            code.extend_from_slice(supplied);
            // By comgr's contract, a short read says that there is no more.
            if supplied.len() < wanted {
                break;
            }
        }
        (code.len() > LONGEST).then_some(code)
    }

    /// Gives the caller the text of `instruction`, and the target if it is a branch.
    pub fn print(&self, address: u64, instruction: &Instruction, user_data: UserData) {
        (self.print)(instruction.text.as_ptr().cast(), user_data);
        if let Some(distance) = instruction.branch {
            (self.annotate)(address.wrapping_add_signed(distance.into()), user_data);
        }
    }
}
