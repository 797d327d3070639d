//! The files that a run writes, which must be none that it reads.

use super::spec::Spec;
use crate::{
    build_args::BuildArgs,
    failure::Failure,
    files,
    overwriting::{InputFiles, is_same_output},
    profile,
};
use std::path::{Path, PathBuf};
use wavesmith::run::Report;

pub struct Outputs<'a> {
    /// The number of an argument, and the file for its buffer.
    pub saved: &'a [(usize, PathBuf)],
    pub profile: Option<&'a Path>,
}

impl Outputs<'_> {
    /// Finds a mistake before the run rather than after it.
    pub fn check(&self, build: &BuildArgs, arguments: &[Spec]) -> Result<(), Failure> {
        for (path, _) in self.all() {
            files::check_writable(path)?;
        }
        self.protect(&build.inputs)?;
        self.protect(&build.response_files)?;
        let arrays = InputFiles::new(arguments.iter().filter_map(Spec::file));
        for (position, (index, path)) in self.saved.iter().enumerate() {
            // A buffer may be saved to the file that it came from.
            if !arguments[*index].file().is_some_and(|own| is_same_output(own, path)) {
                arrays.protect_from(path, "--save")?;
            }
            let mut earlier = self.saved[..position].iter();
            if earlier.any(|(other, earlier)| other != index && is_same_output(earlier, path)) {
                return Err(Failure::usage(format!("--save names {} for two buffers", path.display())));
            }
            if self.profile.is_some_and(|profile| is_same_output(profile, path)) {
                return Err(Failure::usage(format!("--save and --profile both name {}", path.display())));
            }
        }
        self.profile.map_or(Ok(()), |path| arrays.protect_from(path, "--profile"))
    }

    /// Refuses to write to any of `inputs`.
    pub fn protect(&self, inputs: &[impl AsRef<Path>]) -> Result<(), Failure> {
        self.all().try_for_each(|(path, option)| InputFiles::new(inputs).protect_from(path, option))
    }

    pub fn save_profile(&self, report: &Report) -> Result<(), Failure> {
        let (Some(path), Some(profile)) = (self.profile, &report.profile) else { return Ok(()) };
        profile::save(path, std::slice::from_ref(profile), profile)
    }

    /// Each file, with the option that names it.
    fn all(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        let saved = self.saved.iter().map(|(_, path)| (path.as_path(), "--save"));
        saved.chain(self.profile.map(|path| (path, "--profile")))
    }
}
