//! Has a worker decode machine code.

use crate::{Compiler, pool::wrong_answer};
use wavesmith_job::{
    Diagnostic, Request, Response,
    decode::{DecodeRequest, Decoded},
};

impl Compiler {
    /// Decodes machine code with LLVM's disassembler. This is what disassembly and the emulator are built on.
    #[doc(hidden)]
    pub fn decode(&self, request: DecodeRequest) -> Result<Decoded, Box<Diagnostic>> {
        match self.ask(&Request::Decode(request))?.response {
            Response::Decode(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }
}
