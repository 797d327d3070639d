//! Finds this program again, also if it was started as `ld.so OPTIONS wavesmith`.
//!
//! That is how a ROCm is used that needs a newer libc than the system's. `current_exe` is then the loader.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs, io,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    process::Command,
};

/// The loader's arguments, of which the last is this program. There are none if it was started as usual.
fn loader_arguments() -> Vec<OsString> {
    let line = fs::read("/proc/self/cmdline").unwrap_or_default();
    let words: Vec<_> = line.strip_suffix(b"\0").unwrap_or_default().split(|&byte| byte == 0).collect();
    let count = words.len().saturating_sub(env::args_os().len());
    words.into_iter().skip(1).take(count).map(|word| OsStr::from_bytes(word).into()).collect()
}

pub fn executable() -> io::Result<PathBuf> {
    loader_arguments().pop().map_or_else(env::current_exe, |path| Ok(path.into()))
}

/// Starts it the same way as this process.
pub fn command() -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(loader_arguments());
    Ok(command)
}
