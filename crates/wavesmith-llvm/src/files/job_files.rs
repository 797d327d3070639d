//! The files that a job can see: its own in memory, the built-in headers, and the disk.

use super::{
    built_in,
    entry::{Entry, NumberedEntry},
    paths::{BUILT_IN, CLOCK, MEMORY, WORKING_DIR, below, normalize},
};
use crate::{
    encoding,
    ffi::{self, Callback, FileQuery},
};
use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    rc::Rc,
};
use wavesmith_job::{AtPath, Blob, Found, Inode, Job, Lookup, SealedDisk, Source, aliases};

/// What makes two paths the same file, for `#pragma once`.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Input(usize),
    Named(String),
    Inode(Inode),
    Sealed(usize),
    Missing,
}

pub struct Files<'job> {
    job: &'job Job,
    sealed: SealedDisk,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// The path and number of the input being compiled.
    input: Option<(String, usize)>,
    /// The same for the file that headers are precompiled for.
    source_start: Option<(String, usize)>,
    /// No entry is removed before the job ends, since Clang keeps pointers into the contents.
    entries: HashMap<Identity, NumberedEntry>,
    disk: HashMap<PathBuf, OnDisk>,
    lookups: Vec<Lookup>,
    saw_clock: bool,
    endless_paths: Vec<PathBuf>,
    /// Where inline assembly finds what is not in the working directory.
    assembly_folders: Vec<String>,
}

/// What was read from a path. A job reads each path only once.
struct OnDisk {
    entry: NumberedEntry,
    found: Found,
    is_in_lookups: bool,
}

impl State {
    fn entry(&mut self, identity: Identity, load: impl FnOnce() -> Entry) -> NumberedEntry {
        let number = self.entries.len() as u64 + 1;
        self.entries
            .entry(identity)
            .or_insert_with(|| NumberedEntry { number, entry: Rc::new(load()) })
            .clone()
    }

    fn missing(&mut self) -> NumberedEntry {
        self.entry(Identity::Missing, || Entry::Missing)
    }
}

impl<'job> Files<'job> {
    pub fn new(job: &'job Job) -> Self {
        Self { job, sealed: SealedDisk::default(), state: RefCell::default() }
    }

    /// Makes `text` the file at the returned path, in place of whatever else has that name.
    pub fn set_input(&self, source: &Source, text: &[u8]) -> String {
        let name = if source.name.is_empty() || source.name.contains('\0') { "input" } else { &source.name };
        let path = match source.on_disk {
            true if name.starts_with(['-', '@']) => format!("./{name}"),
            true => name.into(),
            false => format!("{MEMORY}/{name}"),
        };
        let mut state = self.state.borrow_mut();
        let number = state.entries.len();
        state.entry(Identity::Input(number), || Entry::file(&source.bytes, text));
        state.input = Some((path.clone(), number));
        path
    }

    /// Makes `text` the file at `path`, for which headers are precompiled.
    pub fn set_source_start(&self, path: &str, text: &[u8]) {
        let mut state = self.state.borrow_mut();
        let number = state.entries.len();
        state.entry(Identity::Input(number), || Entry::file(text, text));
        state.source_start = Some((path.into(), number));
    }

    /// The callback that answers the bridge's questions about paths.
    pub fn answerer(&self) -> impl FnMut(&mut FileQuery<'_>) {
        |query| self.find(query.path.bytes()).answer(query)
    }

    /// Runs `work`. Meanwhile LLVM gets these files wherever it would read the disk itself.
    pub fn while_serving_llvm<R>(&self, work: impl FnOnce() -> R) -> R {
        let mut search = |query: &mut FileQuery<'_>| self.find_for_assembly(query.path.bytes()).answer(query);
        let callback = Callback::new(&mut search);
        // SAFETY: the callback is withdrawn before it ends, and a panic ends the process.
        unsafe { ffi::wavesmith_set_job_files(&callback) };
        let result = work();
        // SAFETY: null stands for no files.
        unsafe { ffi::wavesmith_set_job_files(std::ptr::null()) };
        result
    }

    /// Names the folders in which `.include` and `.incbin` look, in inline assembly.
    pub fn search_for_assembly<'a>(&self, folders: impl Iterator<Item = &'a str>) {
        // The driver gives the front end no include path for IR.
        let named = self.job.flags.iter().filter_map(|flag| flag.value_of("-I")).map(String::from);
        let mut all = vec![MEMORY.to_owned()];
        for folder in folders.map(String::from).chain(named) {
            if !all.contains(&folder) {
                all.push(folder);
            }
        }
        self.state.borrow_mut().assembly_folders = all;
    }

    pub fn has(&self, path: &str) -> bool {
        self.find(path.as_bytes()).entry.contents(false).is_some()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        matches!(*self.find(path.as_bytes()).entry, Entry::Folder)
    }

    /// The source text of the file at `path`, and a number that all paths to that file share.
    pub fn text(&self, path: &str) -> Option<(Vec<u8>, u64)> {
        let found = self.find(path.as_bytes());
        Some((found.entry.contents(true)?.to_vec(), found.number))
    }

    /// The file that a flag names, as it is stored: a header in memory, or else a file on disk.
    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let paths = [format!("{MEMORY}/{path}"), path.into()];
        paths.iter().find_map(|path| Some(self.find(path.as_bytes()).entry.contents(false)?.to_vec()))
    }

    /// A line, counted from 1, of a file that diagnostics know by `name`.
    pub fn line(&self, name: &str, line: u32) -> Option<Vec<u8>> {
        let nth_line = |text: &[u8]| {
            Some(text.split(|byte| *byte == b'\n').nth(line.checked_sub(1)? as usize)?.to_vec())
        };
        if let Some(source) = self.job.sources.iter().find(|source| source.name == name) {
            return nth_line(&encoding::clean_source(&source.bytes));
        }
        let paths = [format!("{MEMORY}/{name}"), name.into()];
        paths.iter().find_map(|path| nth_line(self.find(path.as_bytes()).entry.contents(true)?))
    }

    /// Makes a precompiled header the file at the returned path.
    pub fn add_preamble(&self, bytes: &Blob) -> String {
        let mut state = self.state.borrow_mut();
        let path = format!("{BUILT_IN}/{}.pch", state.entries.len());
        state.entry(Identity::Named(path.clone()), || Entry::Preamble(bytes.clone()));
        path
    }

    /// Whether what is at `path` can differ from one job to the next.
    pub fn may_change(path: &[u8]) -> bool {
        !path.starts_with(BUILT_IN.as_bytes()) && path != CLOCK.as_bytes()
    }

    /// For each of `paths`: what is there, and the position of the first path that leads to the same thing.
    pub fn describe(&self, paths: &[Vec<u8>]) -> Vec<(Found, usize)> {
        let mut first_positions = HashMap::new();
        let mut descriptions = Vec::new();
        for (position, path) in paths.iter().enumerate() {
            let NumberedEntry { number, entry } = self.find(path);
            let found = match &*entry {
                Entry::File { stored, source } => {
                    // The same bytes can give different source text in memory and on disk, so both count.
                    let mut hasher = blake3::Hasher::new();
                    hasher.update(stored).update(source.as_deref().unwrap_or_default());
                    Found::File(hasher.finalize().into())
                }
                Entry::Folder => Found::Folder,
                Entry::Missing | Entry::Preamble(_) => Found::Nothing,
            };
            descriptions.push((found, *first_positions.entry(number).or_insert(position)));
        }
        descriptions
    }

    /// Whether `word` is in the text of a header that is held in memory.
    pub fn memory_mentions(&self, word: &str) -> bool {
        self.job.headers.iter().any(|header| memchr::memmem::find(&header.bytes, word.as_bytes()).is_some())
    }

    /// How many lookups on disk have been recorded.
    pub fn lookup_count(&self) -> usize {
        self.state.borrow().lookups.len()
    }

    /// Keeps only the first `count` lookups, because the result does not depend on the others after all.
    pub fn truncate_lookups(&self, count: usize) {
        let state = &mut *self.state.borrow_mut();
        for lookup in state.lookups.drain(count..) {
            state.disk.entry(lookup.path.into()).and_modify(|known| known.is_in_lookups = false);
        }
    }

    pub fn saw_clock(&self) -> bool {
        self.state.borrow().saw_clock
    }

    /// The devices and the like that counted as missing.
    pub fn endless_paths(&self) -> Vec<PathBuf> {
        self.state.borrow().endless_paths.clone()
    }

    /// The paths on disk that led to the same file or folder as an earlier one.
    pub fn aliases(&self) -> Vec<(OsString, OsString)> {
        let state = self.state.borrow();
        let mut numbered_paths = Vec::new();
        for lookup in state.lookups.iter().filter(|lookup| lookup.found != Found::Nothing) {
            if let Some(known) = state.disk.get(Path::new(&lookup.path)) {
                numbered_paths.push((&*lookup.path, known.entry.number));
            }
        }
        aliases(numbered_paths)
    }

    pub fn into_lookups(self) -> Vec<Lookup> {
        self.state.into_inner().lookups
    }

    /// Finds a file that inline assembly names: in the working directory, or else in the include folders.
    fn find_for_assembly(&self, path: &[u8]) -> NumberedEntry {
        let mut found = self.find(path);
        if !path.starts_with(b"/") {
            let folders = self.state.borrow().assembly_folders.clone();
            for folder in folders {
                if found.entry.contents(false).is_some() {
                    break;
                }
                found = self.find(&[folder.as_bytes(), b"/", path].concat());
            }
        }
        found
    }

    fn find(&self, path: &[u8]) -> NumberedEntry {
        let state = &mut *self.state.borrow_mut();
        let text = String::from_utf8_lossy(path);
        if let Some((_, number)) = state.input.iter().chain(&state.source_start).find(|(own, _)| *own == text)
        {
            return state.entry(Identity::Input(*number), || Entry::Missing);
        }
        if text == CLOCK {
            state.saw_clock = true;
            return state.missing();
        }
        if let Some(rest) = below(path, BUILT_IN) {
            let name = normalize(&String::from_utf8_lossy(rest));
            return state.entry(Identity::Named(format!("{BUILT_IN}/{name}")), || {
                match built_in::find(&name) {
                    Some(contents) => Entry::File { stored: contents.into(), source: None },
                    None if built_in::is_folder(&name) => Entry::Folder,
                    None => Entry::Missing,
                }
            });
        }
        if let Some(found) = self.find_in_memory(state, path) {
            return found;
        }
        let on_disk: &[u8] = match below(path, WORKING_DIR) {
            Some(b"" | b"/") => b".",
            Some(rest) => &rest[1..],
            None => path,
        };
        self.find_on_disk(state, Path::new(OsStr::from_bytes(on_disk)))
    }

    /// `None` if the disk decides what is at `path`.
    ///
    /// Every header in memory is below [`MEMORY`]. One with an absolute name is at that name too, and hides the disk.
    fn find_in_memory(&self, state: &mut State, path: &[u8]) -> Option<NumberedEntry> {
        let text = String::from_utf8_lossy(path);
        let (name, is_below_memory) = match below(path, MEMORY) {
            Some(rest) => (normalize(&String::from_utf8_lossy(rest)), true),
            None if text.starts_with('/') => (normalize(&text), false),
            None => return None,
        };
        let mut headers =
            self.job.headers.iter().filter(|header| is_below_memory || header.name.starts_with('/'));
        if let Some(header) = headers.clone().rfind(|header| normalize(&header.name) == name) {
            return Some(state.entry(Identity::Named(name), || Entry::in_memory(&header.bytes)));
        }
        let holds_input =
            state.input.as_ref().is_some_and(|(input, _)| input.starts_with(&format!("{text}/")));
        let is_folder = name.is_empty()
            || holds_input
            || headers.any(|header| normalize(&header.name).starts_with(&format!("{name}/")));
        if is_folder && (is_below_memory || !Path::new(&*text).is_dir()) {
            return Some(state.entry(Identity::Named(format!("{name}/")), || Entry::Folder));
        }
        is_below_memory.then(|| state.missing())
    }

    fn find_on_disk(&self, state: &mut State, path: &Path) -> NumberedEntry {
        if let Some(files) = &self.job.sealed_disk {
            return match self.sealed.find(files, path) {
                Some((number, Some(bytes))) => {
                    state.entry(Identity::Sealed(number), || Entry::on_disk(bytes))
                }
                Some((number, None)) => state.entry(Identity::Sealed(number), || Entry::Folder),
                None => {
                    state.lookups.push(Lookup { path: path.into(), found: Found::Nothing });
                    state.missing()
                }
            };
        }
        let mut known = state.disk.remove(path).unwrap_or_else(|| self.read(state, path));
        if !known.is_in_lookups {
            known.is_in_lookups = true;
            state.lookups.push(Lookup { path: path.into(), found: known.found });
        }
        state.disk.entry(path.into()).or_insert(known).entry.clone()
    }

    fn read(&self, state: &mut State, path: &Path) -> OnDisk {
        let (found, entry) = match AtPath::read(&Path::new(&self.job.working_dir).join(path)) {
            AtPath::File(inode, bytes) => (
                Found::File(blake3::hash(&bytes).into()),
                state.entry(Identity::Inode(inode), || Entry::on_disk(&bytes)),
            ),
            AtPath::Folder(inode) => (Found::Folder, state.entry(Identity::Inode(inode), || Entry::Folder)),
            // Clang counts on a working directory, even one that is deleted or closed to the user.
            AtPath::Nothing if path == Path::new(".") => {
                (Found::Nothing, state.entry(Identity::Named(WORKING_DIR.into()), || Entry::Folder))
            }
            AtPath::Nothing => (Found::Nothing, state.missing()),
            AtPath::Endless => {
                state.endless_paths.push(path.into());
                (Found::Nothing, state.missing())
            }
        };
        OnDisk { entry, found, is_in_lookups: false }
    }
}
