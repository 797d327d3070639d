//! The files that go with one build.

use super::group::SharedGroup;
use crate::{
    build::Build,
    compiler::Compiler,
    emit::Emit,
    options,
    output::{BuildError, Output},
};
use std::{path::PathBuf, sync::Arc};
use wavesmith_job::{
    Header,
    options::{BACKEND_FLAG, DEFAULT_LIBRARIES_FLAG},
};

/// A copy of the files that a build may read, from [`Gatherer::gather`](super::Gatherer::gather).
#[derive(Clone, Debug)]
pub struct Gathered {
    group: SharedGroup,
    entries: Arc<Vec<Header>>,
    flags: Vec<String>,
}

impl Gathered {
    pub(super) fn new(group: SharedGroup, build: &Build) -> Self {
        let entries = group.lock().snapshot.entries();
        // A sealed build ignores the environment, so this process's choices go along as flags.
        let mut flags = Vec::new();
        if build.device_libs.is_none()
            && let Some(folder) = build.chosen_device_libs()
        {
            flags.push(format!("{DEFAULT_LIBRARIES_FLAG}{}", folder.display()));
        }
        if let Some(default) = build.default_backend_name() {
            // This flag comes last, so it repeats the build's own choice if there is one.
            let name = options::of_build(build).map_or(default, |own| own.backend.to_string());
            flags.push(format!("{BACKEND_FLAG}{name}"));
        }
        Self { group, entries, flags }
    }

    /// `build` with these files in place of the disk. It can be serialised, and built anywhere.
    pub fn seal(&self, build: Build) -> Build {
        Build { sealed_disk: Some(self.entries.to_vec()), ..build }.options(&self.flags)
    }

    /// Whether there is something at any of the paths that [`Compiler::build_noting_absent`] gave for the sealed build.
    ///
    /// If so, its result is not that of the real build: take that from [`Self::build_again`]. Later builds of the
    /// group get the file.
    pub fn lacks_any(&self, absent: Vec<PathBuf>) -> bool {
        self.group.lock().add(absent)
    }

    /// Builds here, adding files until none is lacking. Those that were gathered stay as they were then.
    pub fn build_again(&self, compiler: &Compiler, build: &Build) -> Result<Output, BuildError> {
        // One file may lead to hundreds, as the host's headers do. A round for each of those would be slow.
        let mut lookups = Vec::new();
        let _ = compiler.build_noting_lookups(&build.clone().emit(Emit::Preprocessed), &mut lookups);
        self.group.lock().add(lookups.into_iter().map(|lookup| lookup.path.into()).collect());

        let mut tried = self.clone();
        loop {
            let entries = self.group.lock().snapshot.entries();
            if entries.len() == tried.entries.len() {
                // Only the real disk has a file whose name is not UTF-8.
                return compiler.build(build);
            }
            tried.entries = entries;
            let mut absent = Vec::new();
            let result = compiler.build_noting_absent(&tried.seal(build.clone()), &mut absent);
            if !self.lacks_any(absent) {
                return result;
            }
        }
    }

    /// What [`Self::seal`] gives to [`Build::sealed`], for a caller that sends each file only once.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.entries.iter().map(|entry| (entry.name.as_str(), &*entry.bytes))
    }

    /// What [`Self::seal`] adds to the build's flags.
    #[doc(hidden)]
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// The same number for all that have the same [`Self::files`], for as long as one of them lives.
    #[doc(hidden)]
    pub fn files_id(&self) -> usize {
        Arc::as_ptr(&self.entries).addr()
    }
}
