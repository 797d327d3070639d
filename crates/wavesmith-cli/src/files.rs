//! Writes results.

use crate::failure::Failure;
use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// Writes `bytes` to `path`, or to standard output for `-`. A file is replaced whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = if path == "-" { print(bytes) } else { replace(path, bytes) };
    written.map_err(|error| Failure::input(format!("cannot write {}: {error}", path.display())))
}

/// A reader that has had enough, as `head` does, is no error.
fn print(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe is written to, and a link is followed.
    if existing.as_ref().is_some_and(|info| !info.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let partial = path.with_file_name(format!(
        ".wavesmith-{}-{:?}.partial",
        std::process::id(),
        std::thread::current().id()
    ));
    let keep_permissions =
        |()| existing.map_or(Ok(()), |info| fs::set_permissions(&partial, info.permissions()));
    let result =
        fs::write(&partial, bytes).and_then(keep_permissions).and_then(|()| fs::rename(&partial, &path));
    if result.is_err() {
        let _ = fs::remove_file(&partial);
    }
    result
}
