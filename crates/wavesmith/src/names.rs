//! Has a worker answer the questions about names that the C ABI passes on.

use crate::{Compiler, pool::wrong_answer};
use wavesmith_job::{BitcodeNames, Diagnostic, Request, Response};

impl Compiler {
    /// A symbol as LLVM's demangler words it.
    #[doc(hidden)]
    pub fn demangle(&self, name: &str) -> Result<String, Box<Diagnostic>> {
        match self.ask(&Request::Demangle(name.into()))?.response {
            Response::Demangle(text) => Ok(text),
            _ => Err(wrong_answer().into()),
        }
    }

    /// The names in a bitcode module.
    #[doc(hidden)]
    pub fn bitcode_names(&self, bitcode: Vec<u8>) -> Result<BitcodeNames, Box<Diagnostic>> {
        match self.ask(&Request::BitcodeNames(bitcode.into()))?.response {
            Response::BitcodeNames(answer) => answer.map_err(|reason| Diagnostic::error(reason).into()),
            _ => Err(wrong_answer().into()),
        }
    }
}
