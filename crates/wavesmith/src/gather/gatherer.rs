//! Sorts builds into groups, and asks Clang what the first of each reads.

use super::{
    file_names::FileNames,
    gathered::Gathered,
    group::SharedGroup,
    snapshot::{SharedContents, Snapshot},
};
use crate::{
    build::Build,
    compiler::Compiler,
    emit::Emit,
    input::{Input, Kind},
};
use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
};
use wavesmith_job::{
    Found, Language, Lookup,
    options::{Meaning, without},
};
use wavesmith_target::{Processor, Target};

/// With more than this, it starts afresh, so that endless jobs do not fill the memory.
const MOST_GROUPS: usize = 256;

/// Gathers the files of many builds. Those that differ only in their macros, or in their code, share the work.
#[derive(Debug, Default)]
pub struct Gatherer {
    has_fixed_files: bool,
    groups: HashMap<GroupKey, SharedGroup>,
    contents: SharedContents,
}

/// What the builds of a group have in common.
#[derive(Debug, PartialEq, Eq, Hash)]
struct GroupKey {
    working_dir: PathBuf,
    target: Option<Target>,
    flags_without_macros: Vec<String>,
    device_libs: Option<OsString>,
    default_backend: Option<String>,
    /// The folder of each input, and its language if that is plain without the flags.
    inputs: Vec<(PathBuf, Option<Language>)>,
    /// From the inputs, and the headers in memory.
    names: FileNames,
}

impl Gatherer {
    /// One that gives each build the files as they are when it is gathered.
    pub fn new() -> Self {
        Self::default()
    }

    /// One for files that stay as they are while it is in use. It saves looking at them again for each build.
    pub fn for_fixed_files() -> Self {
        Self { has_fixed_files: true, ..Self::default() }
    }

    /// Copies the files that `build` may read. A fault in the build is left for the build to report.
    pub fn gather(&mut self, compiler: &Compiler, build: &Build) -> Gathered {
        let key = GroupKey::of(build);
        let known = self.current_group(&key);
        let needs_clang = known.as_ref().is_none_or(|group| group.lock().has_computed_names);
        let group = known.unwrap_or_else(|| self.new_group(compiler, build, key));
        if needs_clang {
            let lookups = lookups_of(compiler, &build.clone().emit(Emit::Preprocessed));
            group.lock().add(lookups.into_iter().map(|lookup| lookup.path.into()).collect());
        }
        Gathered::new(group, build)
    }

    /// What [`Self::gather`] gives, if that needs no worker and so takes no time to speak of.
    #[doc(hidden)]
    pub fn gather_at_once(&mut self, build: &Build) -> Option<Gathered> {
        let group = self.current_group(&GroupKey::of(build))?;
        let needs_clang = group.lock().has_computed_names;
        (!needs_clang).then(|| Gathered::new(group, build))
    }

    fn current_group(&self, key: &GroupKey) -> Option<SharedGroup> {
        let group = self.groups.get(key)?;
        (self.has_fixed_files || group.lock().snapshot.is_current()).then(|| group.clone())
    }

    fn new_group(&mut self, compiler: &Compiler, build: &Build, key: GroupKey) -> SharedGroup {
        let (mut paths, mut folders) = (Vec::new(), Vec::new());
        for lookup in lookups_of(compiler, &without_code(build)) {
            let path = PathBuf::from(lookup.path);
            match lookup.found {
                Found::Folder => folders.push(path.clone()),
                Found::File(_) => paths.extend(processor_files_beside(&path)),
                Found::Nothing => {}
            }
            paths.push(path);
        }
        let snapshot = Snapshot::new(key.working_dir.clone(), self.contents.clone());
        let group = SharedGroup::new(snapshot, folders);
        group.lock().add(paths);
        for (folder, _) in &key.inputs {
            group.lock().add_named(&key.names, folder);
        }
        if self.groups.len() == MOST_GROUPS {
            self.groups.clear();
            self.contents = SharedContents::default();
        }
        self.groups.insert(key, group.clone());
        group
    }
}

impl GroupKey {
    fn of(build: &Build) -> Self {
        let (mut inputs, mut names) = (Vec::new(), FileNames::default());
        for input in &build.inputs {
            let language = match input.kind() {
                Ok(Kind::Object) => continue,
                Ok(Kind::Source(language)) => Some(language),
                Err(_) => None,
            };
            let folder = if input.on_disk { Path::new(&input.name).parent() } else { None };
            inputs.push((folder.map(PathBuf::from).unwrap_or_default(), language));
            names.add_from(&input.bytes);
        }
        for header in &build.headers {
            names.add_from(&header.bytes);
        }
        Self {
            working_dir: build.absolute_working_dir(),
            target: build.target,
            flags_without_macros: without(&build.options, |meaning| meaning == Meaning::Macro),
            device_libs: build.chosen_device_libs(),
            default_backend: build.default_backend_name(),
            inputs,
            names,
        }
    }
}

fn lookups_of(compiler: &Compiler, build: &Build) -> Vec<Lookup> {
    let mut lookups = Vec::new();
    // A build that fails has still looked at what it needs in order to fail in the same way.
    let _ = compiler.build_noting_lookups(build, &mut lookups);
    lookups
}

/// `build` with empty inputs. It looks only at what the flags name: folders, forced headers, `@files` and libraries.
fn without_code(build: &Build) -> Build {
    let mut inputs = Vec::new();
    for input in &build.inputs {
        match input.kind() {
            Ok(Kind::Object) => {}
            // Only a front end checks which of the folders exist.
            Ok(Kind::Source(Language::LlvmIr | Language::Assembly)) => inputs.push(Input::new("empty.c", "")),
            _ => inputs.push(Input { bytes: Default::default(), on_disk: false, ..input.clone() }),
        }
    }
    Build { inputs, ..build.clone() }
}

/// The names of these files say which GPUs ROCm's libraries know. No build reads them, so none reports them.
fn processor_files_beside(path: &Path) -> Vec<PathBuf> {
    if !path.ends_with("ocml.bc") {
        return Vec::new();
    }
    let version = |processor: Processor| processor.name().trim_start_matches("gfx");
    Processor::all().map(|it| path.with_file_name(format!("oclc_isa_version_{}.bc", version(it)))).collect()
}
