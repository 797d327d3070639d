//! Shows what a program's processes have left in the journal.

use crate::{
    check_args::CheckArgs, failure::Failure, files, messages::Format, overwriting::InputFiles, profile,
};
use std::{collections::HashSet, ffi::OsString, io::Write, path::Path};
use wavesmith::Diagnostic;
use wavesmith_exec::{Entry, Journal, Profiles, StreamIdentity};

/// The file gets them all.
const PROFILES_SHOWN: usize = 5;

/// Finds a mistake in the profile's path before the run rather than after it.
pub fn check_destination(file: Option<&Path>, command: &[OsString]) -> Result<(), Failure> {
    let Some(file) = file else { return Ok(()) };
    files::check_writable(file)?;
    InputFiles::new(command).protect_from(file, "--profile")
}

pub struct Summary {
    pub findings: usize,
    /// Whether any process has started one of AMD's runtimes.
    pub has_started: bool,
}

pub fn show(journal: &Journal, watching: &CheckArgs, format: Format) -> Result<Summary, Failure> {
    let entries = journal
        .read()
        .map_err(|error| Failure::input(format!("cannot read what the program found: {error}")))?;
    let (mut profiles, mut findings) = (Profiles::default(), HashSet::new());
    let own_stream = StreamIdentity::of_standard_error();
    let mut has_started = false;
    for entry in entries {
        match entry {
            Entry::Started => has_started = true,
            Entry::Profile(symbol, profile) => profiles.add(symbol, *profile),
            Entry::Finding { text, stream } => {
                if stream != own_stream && !findings.contains(&text) {
                    let _ = anstream::stderr().write_all(text.as_bytes());
                }
                findings.insert(text);
            }
        }
    }
    let profiles: Vec<_> = profiles.into_sorted().into_iter().map(|(_, profile)| profile).collect();
    let shown = if format == Format::Json { profiles.len() } else { PROFILES_SHOWN };
    profiles.iter().take(shown).for_each(|it| profile::show(it, format));
    if profiles.len() > shown {
        let note = format!(
            "these are the costliest of {} kernels; --profile=FILE.json writes them all",
            profiles.len()
        );
        format.print(&[Diagnostic::note(note)]);
    }
    if let Some(path) = watching.profile_file() {
        profile::save(path, &profiles, &profiles)?;
    }
    Ok(Summary { findings: findings.len(), has_started })
}
