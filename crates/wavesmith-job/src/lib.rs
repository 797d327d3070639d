//! What crosses the pipe between a caller and a worker.

mod blob;
mod diagnostic;
mod disassembly;
mod disk;
pub mod input;
mod job;
mod language;
pub mod mailbox;
mod message;
mod names;
pub mod options;
pub mod progress;
pub mod response_file;
mod sealed;

pub use blob::Blob;
pub use diagnostic::{Cause, Diagnostic, Severity};
pub use disassembly::{DisassembledInstruction, Disassembly};
pub use disk::{AtPath, Inode, aliases};
pub use job::{
    Found, Header, Job, LibraryGroup, Linkage, Lookup, Outcome, PrintfKind, Product, Side, Source, Stage,
};
pub use language::Language;
pub use message::{
    PROTOCOL, Reply, Request, Response, WORKER_SUBCOMMAND, encode_frame, encode_frame_in, read_frame,
};
pub use names::{BitcodeNames, NAME_EXPRESSION, printable, undefined_symbol};
pub use sealed::SealedDisk;
pub use wavesmith_object::{Excerpt, Place};
