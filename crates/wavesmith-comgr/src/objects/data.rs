//! Data objects: named bytes with a kind.

use super::{library_part::LibraryPart, table::Handle};
use crate::{
    numbering::Kind,
    status::{Failure, Result, require},
};
use memmap2::{Mmap, MmapOptions};
use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    os::{fd::BorrowedFd, unix::fs::FileExt},
    sync::Arc,
};
use wavesmith_job::Blob;

/// A file slice of this size is mapped: HIP names a whole library and then reads one table in it.
const LEAST_MAPPED: u64 = 1 << 20;

pub struct Data {
    pub item: Item,
    /// The caller's references are counted apart, so that one release too many cannot free a set's member.
    pub held_by_caller: usize,
    pub held_by_sets: usize,
    pub derived: Derived,
}

/// What has been worked out from the contents, and goes when they change.
#[derive(Default)]
pub struct Derived {
    /// The handle of the first symbol.
    pub symbols: Option<Handle>,
    pub mangled_names: Vec<String>,
    pub name_expressions: HashMap<String, String>,
}

/// A data object as it was at one moment. Cloning shares the contents.
#[derive(Clone)]
pub struct Item {
    pub kind: Kind,
    pub name: Option<Vec<u8>>,
    pub contents: Option<Arc<Contents>>,
}

pub enum Contents {
    Owned(Blob),
    Mapped(Mmap),
    Library(LibraryPart),
}

impl Item {
    pub fn new(kind: Kind, name: impl Into<Vec<u8>>, bytes: Vec<u8>) -> Self {
        Self { kind, name: Some(name.into()), contents: Some(Arc::new(Contents::Owned(bytes.into()))) }
    }

    /// An object with no name or contents yet.
    pub fn empty(kind: Kind) -> Result<Self> {
        Ok(Self { kind: kind.check()?, name: None, contents: None })
    }

    pub fn library_part(&self) -> Option<&LibraryPart> {
        match self.contents.as_deref()? {
            Contents::Library(part) => Some(part),
            _ => None,
        }
    }

    /// The contents, if they can be shared with no copy.
    pub fn blob(&self) -> Option<Blob> {
        match self.contents.as_deref()? {
            Contents::Owned(bytes) => Some(bytes.clone()),
            _ => None,
        }
    }

    /// The contents, which must have been set.
    pub fn required_bytes(&self) -> Result<&[u8]> {
        require(self.contents.is_some())?;
        self.bytes()
    }

    pub fn name(&self) -> &[u8] {
        self.name.as_deref().unwrap_or_default()
    }

    /// The name, for messages.
    pub fn label(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name())
    }

    /// The contents, which are empty until they are set.
    pub fn bytes(&self) -> Result<&[u8]> {
        match self.contents.as_deref() {
            None => Ok(&[]),
            Some(Contents::Owned(bytes)) => Ok(bytes),
            Some(Contents::Mapped(map)) => Ok(map),
            Some(Contents::Library(part)) => part.bitcode(),
        }
    }
}

impl Contents {
    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        require(!bytes.is_empty())?;
        let mut copy = Vec::new();
        copy.try_reserve_exact(bytes.len()).map_err(|_| Failure::OutOfResources)?;
        copy.extend_from_slice(bytes);
        Ok(Self::Owned(copy.into()))
    }

    /// A range that runs past the end of the file stops there, since HIP gives an offset with the whole file's size.
    pub fn of_file_slice(descriptor: i32, offset: u64, size: u64) -> Result<Self> {
        read_slice(descriptor, offset, size).ok_or(Failure::Error)
    }
}

fn read_slice(descriptor: i32, offset: u64, size: u64) -> Option<Contents> {
    // SAFETY: the descriptor is only duplicated, which fails harmlessly if it is not open.
    let borrowed = (descriptor >= 0).then(|| unsafe { BorrowedFd::borrow_raw(descriptor) })?;
    let file = File::from(borrowed.try_clone_to_owned().ok()?);
    let size = size.min(file.metadata().ok()?.len().checked_sub(offset).filter(|rest| *rest > 0)?);
    if size >= LEAST_MAPPED {
        // SAFETY: the header tells the caller to leave the file as it is while the object lives.
        let map = unsafe { MmapOptions::new().offset(offset).len(size as usize).map_copy_read_only(&file) };
        return map.ok().map(Contents::Mapped);
    }
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, offset).ok().map(|()| Contents::Owned(bytes.into()))
}
