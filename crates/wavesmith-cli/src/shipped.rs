//! Finds the libraries that are shipped with the executable, and gives them AMD's names in a private folder.
//!
//! They are installed under names of their own, so that no program takes them for a real runtime by accident.

use crate::failure::Failure;
use std::{
    env,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

/// From the executable's folder: where Cargo puts them, where the tree has them, and where the wheel has.
const FOLDERS: [&str; 3] = [".", "../lib/wavesmith", "../libexec/wavesmith"];

pub fn find(file: &str) -> Result<PathBuf, Failure> {
    let executable = env::current_exe()
        .map_err(|error| Failure::input(format!("cannot find this executable: {error}")))?;
    let mut places = FOLDERS.iter().map(|folder| executable.with_file_name(folder).join(file));
    places.find_map(|path| path.canonicalize().ok()).ok_or_else(|| {
        Failure::input(format!(
            "{file} is not installed with {}; the tree, the Debian package and the wheel have it, \
             but `cargo install` does not",
            executable.display()
        ))
    })
}

/// Makes a link to `file` in `folder` under each of the `names`.
pub fn link(
    file: &str,
    folder: &Path,
    names: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Failure> {
    let library = find(file)?;
    for link in names.into_iter().map(|name| folder.join(name)) {
        symlink(&library, &link)
            .map_err(|error| Failure::input(format!("cannot make {}: {error}", link.display())))?;
    }
    Ok(())
}
