//! Where slices come from: the built-in pack, and ROCm's files in a folder that the job names.

use super::folder::{Contents, Folder};
use crate::pack::Pack;
use std::cell::RefCell;
use wavesmith_job::{Found, Job, LibraryGroup, Lookup};
use wavesmith_target::Processor;
use zstd::bulk::Decompressor;

static PACK: Pack<'static> = Pack::new(include_bytes!(concat!(env!("OUT_DIR"), "/library.pack")));

const LARGEST_SLICE: usize = 16 << 20;

/// Whether the built-in device libraries know this processor. LLVM does not run.
pub fn library_knows(processor: Processor) -> bool {
    LibraryIndex::default().supports(processor)
}

/// Finds the slice of each of the library's symbols.
#[derive(Default)]
pub struct LibraryIndex {
    decompressor: RefCell<Option<Decompressor<'static>>>,
    /// The folder that was named last. It stays open for the next job that names it.
    folder: Option<Folder>,
    folder_in_use: bool,
}

impl LibraryIndex {
    /// Takes ROCm's part of the library from where `job` says, and returns the files that this read.
    pub fn choose(&mut self, job: &Job) -> Result<Vec<Lookup>, String> {
        self.folder_in_use = false;
        let Some(named) = &job.device_libs else { return Ok(Vec::new()) };
        let contents = Contents::read(job, named.as_ref())?;
        let lookups = contents.lookups.clone();
        if !self.folder.as_ref().is_some_and(|folder| folder.holds(&contents)) {
            self.folder = Some(Folder::open(contents)?);
        }
        self.folder_in_use = true;
        Ok(lookups)
    }

    /// Tells this library from any other.
    pub fn identity(&self) -> Vec<Found> {
        self.folder().iter().flat_map(|folder| &folder.lookups).map(|lookup| lookup.found).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.group_in_folder(name).is_some() || self.packed(name).is_some()
    }

    /// The group that has `name`. The profiling hooks are in none, and so cannot be dropped.
    pub fn group(&self, name: &str) -> Option<LibraryGroup> {
        self.group_in_folder(name).or_else(|| self.packed(name)?.group)
    }

    pub fn is_from_rocm(&self, name: &str) -> bool {
        self.group_in_folder(name).is_some() || self.packed(name).is_some_and(|packed| packed.is_from_rocm)
    }

    /// Whether `name` is in one of the `dropped` groups.
    pub fn is_dropped(&self, name: &str, dropped: &[LibraryGroup]) -> bool {
        !dropped.is_empty() && self.group(name).is_some_and(|group| dropped.contains(&group))
    }

    /// Every symbol, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names_starting_with("")
    }

    pub fn names_starting_with<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        let is_replaced = |name: &str| self.folder_in_use && (self.is_from_rocm(name) || !self.has(name));
        let packed = PACK
            .entries_from(start)
            .map(|(name, _)| name)
            .take_while(move |name| name.starts_with(start))
            .filter(move |name| !name.starts_with('/') && !is_replaced(name));
        let in_folder = self.folder().into_iter().flat_map(Folder::names);
        packed.chain(in_folder.filter(move |name| name.starts_with(start)))
    }

    /// Whether ROCm's part knows this processor.
    pub fn supports(&self, processor: Processor) -> bool {
        match self.folder() {
            Some(folder) => folder.processors.contains(&processor),
            None => {
                let names = PACK.get("/isa").unwrap_or_default();
                names.split(|byte| *byte == b'\n').any(|name| name == processor.name().as_bytes())
            }
        }
    }

    /// A module that defines `name` and declares what it uses.
    pub fn slice(&self, name: &str) -> Result<Vec<u8>, String> {
        if let Some(slice) = self.folder().and_then(|folder| folder.slice(name)) {
            return slice;
        }
        let compressed = self.packed(name).ok_or("it is not in the library")?.compressed;
        let mut slot = self.decompressor.borrow_mut();
        let decompressor = match &mut *slot {
            Some(decompressor) => decompressor,
            None => slot.insert(
                Decompressor::with_dictionary(PACK.get("/dictionary").unwrap_or_default())
                    .map_err(|error| error.to_string())?,
            ),
        };
        let size = match zstd::zstd_safe::get_frame_content_size(compressed) {
            Ok(Some(size)) => size as usize,
            _ => LARGEST_SLICE,
        };
        decompressor.decompress(compressed, size).map_err(|error| error.to_string())
    }

    fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref().filter(|_| self.folder_in_use)
    }

    fn group_in_folder(&self, name: &str) -> Option<LibraryGroup> {
        self.folder()?.group(name)
    }

    fn packed(&self, name: &str) -> Option<Packed> {
        // These entries are not symbols. `build/library.rs` describes them.
        if name.starts_with('/') {
            return None;
        }
        let (origin, entry) = PACK.get(name)?.split_first()?;
        let (group, compressed) = entry.split_at(entry.iter().position(|byte| *byte == 0)?);
        let group = LibraryGroup::ALL.iter().copied().find(|known| known.name().as_bytes() == group);
        let is_from_rocm = *origin == 1;
        let is_replaced = is_from_rocm && self.folder_in_use;
        (!is_replaced).then_some(Packed { is_from_rocm, group, compressed: &compressed[1..] })
    }
}

/// A symbol's entry in the built-in pack.
struct Packed {
    is_from_rocm: bool,
    group: Option<LibraryGroup>,
    compressed: &'static [u8],
}
