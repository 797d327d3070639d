//! `wavesmith extract`.

use crate::{failure::Failure, files, selection::FileArgs};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use wavesmith::inspect::{EntryKind, Extracted};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: FileArgs,

    /// Where to write; `-` is standard output, and a folder gets every selected entry
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Arguments { file, output }: &Arguments) -> Result<(), Failure> {
    let (binary, selection) = (file.open()?, file.selection());
    let write = |path: &Path, entry: &Extracted<'_>| {
        if path.canonicalize().is_ok_and(|path| file.file.canonicalize().is_ok_and(|input| input == path)) {
            return Err(Failure::usage(format!(
                "the output would overwrite the input {}; name another with -o",
                path.display()
            )));
        }
        files::write(path, &entry.bytes)
    };
    if !output.is_dir() {
        return write(output, &binary.extract_one(&selection)?);
    }
    let mut taken = HashSet::new();
    for (position, entry) in binary.extract(&selection)?.iter().enumerate() {
        // The target comes from the file, so it must not be able to name another folder.
        let mut stem = format!(
            "{}-{}",
            entry.group,
            entry
                .target
                .replace(|letter: char| !letter.is_ascii_alphanumeric() && !"+-".contains(letter), "_")
        );
        if !taken.insert(stem.clone()) {
            stem = format!("{stem}.{position}");
        }
        write(&output.join(format!("{stem}.{}", ending(entry.kind))), entry)?;
    }
    Ok(())
}

fn ending(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Executable => "hsaco",
        EntryKind::Relocatable => "o",
        EntryKind::Bitcode => "bc",
        EntryKind::Spirv => "spv",
        EntryKind::Archive => "a",
        _ => "bin",
    }
}
