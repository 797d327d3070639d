//! The files that a job brings along in place of the disk.

use crate::files::normalize;
use std::{cell::OnceCell, collections::HashMap, path::Path};
use wavesmith_job::Header;

#[derive(Default)]
pub struct SealedDisk {
    /// The position of each file. A folder has none.
    index: OnceCell<HashMap<(bool, String), Option<usize>>>,
}

impl SealedDisk {
    /// `None` if nothing is at `path`, and otherwise the contents unless it is a folder.
    pub fn find<'a>(&self, files: &'a [Header], path: &Path) -> Option<Option<&'a [u8]>> {
        let key = |path: &Path| (path.is_absolute(), normalize(&path.to_string_lossy()));
        let index = self.index.get_or_init(|| {
            let paths = || files.iter().map(|file| Path::new(&file.name));
            let folders = paths().flat_map(|path| path.ancestors().skip(1)).chain([Path::new("")]);
            let files = paths().enumerate().map(|(position, path)| (key(path), Some(position)));
            folders.map(|folder| (key(folder), None)).chain(files).collect()
        });
        Some(index.get(&key(path))?.map(|position| &files[position].bytes[..]))
    }
}
