//! Has a worker decode machine code.

use crate::{Compiler, pool::wrong_answer};
use wavesmith_isa::{DecodeRequest, Decoded, Review, ReviewRequest};
use wavesmith_job::{Diagnostic, Disassembly, Request, Response};
use wavesmith_target::{Processor, WaveSize};

impl Compiler {
    /// Decodes machine code with LLVM's disassembler. This is what disassembly and the emulator are built on.
    #[doc(hidden)]
    pub fn decode(&self, request: DecodeRequest) -> Result<Decoded, Box<Diagnostic>> {
        match self.ask(&Request::Decode(request))?.response {
            Response::Decode(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }

    /// Only the text of machine code, which is quicker to get.
    #[doc(hidden)]
    pub fn text_of_code(&self, processor: Processor, code: Vec<u8>) -> Result<Disassembly, Box<Diagnostic>> {
        match self.ask_briefly(&Request::Disassemble(processor, code))? {
            Response::Disassemble(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }

    /// Asks what LLVM's own passes would add to machine code.
    pub(crate) fn review(&self, request: ReviewRequest) -> Result<Review, Box<Diagnostic>> {
        match self.ask(&Request::Review(request))?.response {
            Response::Review(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }

    /// Machine code with one instruction for each opcode that the processor has.
    #[doc(hidden)]
    pub fn instruction_set(
        &self,
        processor: Processor,
        wave_size: WaveSize,
    ) -> Result<Vec<u8>, Box<Diagnostic>> {
        match self.ask(&Request::InstructionSet(processor, wave_size))?.response {
            Response::InstructionSet(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }
}
