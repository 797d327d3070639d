//! Where slices come from: the built-in pack, and ROCm's files in a folder that the job names.

use crate::{
    ffi::{self, Callback, Slice},
    pack::Pack,
};
use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{OsString, c_void},
    fs,
    path::{Path, PathBuf},
};
use wavesmith_job::{Found, Job, LibraryGroup, Lookup};
use wavesmith_target::Processor;
use zstd::bulk::Decompressor;

static PACK: Pack<'static> = Pack::new(include_bytes!(concat!(env!("OUT_DIR"), "/library.pack")));

const ROCM_GROUPS: [LibraryGroup; 3] = [LibraryGroup::OpenCl, LibraryGroup::Ocml, LibraryGroup::Ockl];
const LARGEST_SLICE: usize = 16 << 20;

#[derive(Default)]
pub struct Shelf {
    decompressor: RefCell<Option<Decompressor<'static>>>,
    /// The folder that the latest job to name one named.
    folder: Option<Folder>,
    folder_in_use: bool,
}

impl Shelf {
    /// Takes ROCm's part of the library from where `job` says, and returns the files that this read.
    pub fn choose(&mut self, job: &Job) -> Result<Vec<Lookup>, String> {
        self.folder_in_use = false;
        let Some(named) = &job.device_libs else { return Ok(Vec::new()) };
        let (mut files, mut lookups) = (Vec::new(), Vec::new());
        let in_full = |path: &Path| Path::new(&job.working_dir).join(path);
        let path = ["", "amdgcn/bitcode", "lib/amdgcn/bitcode"]
            .iter()
            .map(|sub| Path::new(named).join(sub))
            .find(|path| {
                let is_there = in_full(path).join("ocml.bc").is_file();
                lookups.extend(
                    (!is_there).then(|| Lookup { path: path.join("ocml.bc").into(), found: Found::Nothing }),
                );
                is_there
            });
        let path = path.ok_or_else(|| {
            format!("there are no device libraries in {}: ocml.bc is missing", named.display())
        })?;
        for group in ROCM_GROUPS {
            let file = path.join(format!("{group}.bc"));
            let bytes = fs::read(in_full(&file))
                .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
            lookups.push(Lookup {
                path: OsString::from(&file),
                found: Found::File(blake3::hash(&bytes).into()),
            });
            files.push((group, file, bytes));
        }
        if self
            .folder
            .as_ref()
            .is_none_or(|folder| folder.lookups != lookups || folder.path != in_full(&path))
        {
            self.folder = Some(Folder::open(in_full(&path), files, lookups.clone())?);
        }
        self.folder_in_use = true;
        Ok(lookups)
    }

    /// Tells this library from any other.
    pub fn identity(&self) -> Vec<Found> {
        self.folder().iter().flat_map(|folder| &folder.lookups).map(|lookup| lookup.found).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.folder().is_some_and(|folder| folder.owners.contains_key(name)) || self.packed(name).is_some()
    }

    /// The group that has `name`. The profiling hooks are in none, and so cannot be dropped.
    pub fn group(&self, name: &str) -> Option<LibraryGroup> {
        let in_folder =
            self.folder().and_then(|folder| folder.owners.get(name)).map(|file| ROCM_GROUPS[*file]);
        in_folder.or_else(|| self.packed(name)?.0)
    }

    pub fn is_rocms(&self, name: &str) -> bool {
        self.group(name).is_some_and(|group| ROCM_GROUPS.contains(&group))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        PACK.entries().map(|(name, _)| name)
    }

    /// Whether ROCm's part knows this processor.
    pub fn supports(&self, processor: Processor) -> bool {
        match self.folder() {
            Some(folder) => {
                folder.path.join(format!("oclc_isa_version_{}.bc", &processor.name()[3..])).is_file()
            }
            None => PACK
                .get("/isa")
                .unwrap_or_default()
                .split(|byte| *byte == b'\n')
                .any(|name| name == processor.name().as_bytes()),
        }
    }

    /// A module that defines `name` and declares what it uses.
    pub fn slice(&self, name: &str) -> Result<Vec<u8>, String> {
        if let Some((folder, file)) =
            self.folder().and_then(|folder| Some((folder, *folder.owners.get(name)?)))
        {
            return folder.slicers[file].cut(name);
        }
        let (_, compressed) = self.packed(name).ok_or("it is not in the library")?;
        let mut slot = self.decompressor.borrow_mut();
        let decompressor = match &mut *slot {
            Some(decompressor) => decompressor,
            None => slot.insert(
                Decompressor::with_dictionary(PACK.get("/dictionary").unwrap_or_default())
                    .map_err(|error| error.to_string())?,
            ),
        };
        let size = zstd::zstd_safe::get_frame_content_size(compressed)
            .ok()
            .flatten()
            .map_or(LARGEST_SLICE, |size| size as usize);
        decompressor.decompress(compressed, size).map_err(|error| error.to_string())
    }

    fn folder(&self) -> Option<&Folder> {
        self.folder.as_ref().filter(|_| self.folder_in_use)
    }

    fn packed(&self, name: &str) -> Option<(Option<LibraryGroup>, &'static [u8])> {
        let entry = PACK.get(name).filter(|_| !name.starts_with('/'))?;
        let (group, compressed) = entry.split_at(entry.iter().position(|byte| *byte == 0)?);
        let group = LibraryGroup::ALL.iter().copied().find(|known| known.name().as_bytes() == group);
        let replaced = self.folder_in_use && group.is_some_and(|group| ROCM_GROUPS.contains(&group));
        (!replaced).then_some((group, &compressed[1..]))
    }
}

struct Folder {
    path: PathBuf,
    lookups: Vec<Lookup>,
    slicers: Vec<Slicer>,
    /// Which of `slicers` has each symbol.
    owners: HashMap<String, usize>,
}

impl Folder {
    fn open(
        path: PathBuf,
        files: Vec<(LibraryGroup, PathBuf, Vec<u8>)>,
        lookups: Vec<Lookup>,
    ) -> Result<Self, String> {
        let mut folder = Self { path, lookups, slicers: Vec::new(), owners: HashMap::new() };
        for (index, (group, file, bytes)) in files.into_iter().enumerate() {
            let slicer = Slicer::open(bytes, &format!("__{group}"))
                .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
            slicer.for_each_name(|name| folder.owners.extend([(name.into(), index)]));
            folder.slicers.push(slicer);
        }
        Ok(folder)
    }
}

struct Slicer {
    raw: *mut c_void,
    _bitcode: Vec<u8>,
}

impl Slicer {
    fn open(bitcode: Vec<u8>, prefix: &str) -> Result<Self, String> {
        // SAFETY: the slicer reads `bitcode` lazily, and the two are kept and dropped together.
        let (raw, error) = ffi::collect(|error| unsafe {
            ffi::wavesmith_open_slicer(Slice::new(&bitcode), Slice::new(prefix), error)
        });
        if raw.is_null() {
            Err(String::from_utf8_lossy(&error).into())
        } else {
            Ok(Self { raw, _bitcode: bitcode })
        }
    }

    fn for_each_name(&self, mut visit: impl FnMut(&str)) {
        // SAFETY: `raw` is open.
        unsafe {
            ffi::wavesmith_list_symbols(
                self.raw,
                Callback::new(&mut |name: &mut Slice<'_>| visit(&name.text())),
            )
        };
    }

    fn cut(&self, name: &str) -> Result<Vec<u8>, String> {
        // SAFETY: `raw` is open, and `name` is one that it listed.
        let (cut, bytes) =
            ffi::collect(|out| unsafe { ffi::wavesmith_cut_slice(self.raw, Slice::new(name), out) });
        if cut { Ok(bytes) } else { Err(String::from_utf8_lossy(&bytes).into()) }
    }
}

impl Drop for Slicer {
    fn drop(&mut self) {
        // SAFETY: `raw` is open, and is not used again.
        unsafe { ffi::wavesmith_close_slicer(self.raw) };
    }
}
