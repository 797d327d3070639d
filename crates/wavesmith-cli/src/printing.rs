//! Long results on standard output.

use crate::failure::Failure;
use std::io::{self, BufWriter, Write};

/// Gives `write` a buffered standard output. A reader that has had enough, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print_with(|out| {
        // The serialiser writes a few bytes at a time, which is slow through a trait object.
        let mut out = BufWriter::with_capacity(64 << 10, out);
        serde_json::to_writer_pretty(&mut out, value)?;
        writeln!(out).and_then(|()| out.flush())
    })
}
