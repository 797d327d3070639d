//! The earlier build that some areas compare with.

use std::{env, path::PathBuf};

/// One of its files, if `$WAVESMITH_BASELINE` names the folder in which Cargo has put them.
pub fn file(name: &str) -> Option<PathBuf> {
    let folder = env::var_os("WAVESMITH_BASELINE").filter(|folder| !folder.is_empty())?;
    Some(PathBuf::from(folder).canonicalize().unwrap().join(name))
}

/// `None`, with a word to the user, if there is no baseline.
pub fn executable() -> Option<PathBuf> {
    let executable = file("wavesmith");
    if executable.is_none() {
        println!("This area compares with an earlier build. Name one: make bench BASELINE=COMMIT");
    }
    executable
}
