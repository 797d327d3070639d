//! Says which back end has made a kernel, in a build that asked for the fast one.

use crate::table::write_table;
use std::io::{self, Write};
use wavesmith::inspect::{Binary, Kernel, Selection};
use wavesmith_object::BackendNote;

/// As in `fast`, or `LLVM, since it has inline assembly`.
pub fn backend_of(kernel: &Kernel) -> Option<String> {
    kernel.backend.map(|_| BackendNote::new(&kernel.name, kernel.fallback_reason.clone()).to_string())
}

/// A table of the kernels in what a build has made. Text and bitcode have none.
pub fn write(out: &mut dyn Write, built: Vec<u8>) -> io::Result<()> {
    let Ok(report) = Binary::from_bytes("", built).report(&Selection::all()) else { return Ok(()) };
    let mut rows = Vec::new();
    for entry in report.entries() {
        for kernel in &entry.kernels {
            if let Some(backend) = backend_of(kernel) {
                rows.push([entry.target.clone(), kernel.demangled_name.clone(), backend]);
            }
        }
    }
    if !rows.is_empty() {
        writeln!(out)?;
    }
    write_table(out, 0, ["TARGET", "KERNEL", "BACK END"], &rows)
}
