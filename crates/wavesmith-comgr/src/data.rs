//! Data objects: named bytes with a kind.

use crate::{
    action::LibraryPart,
    boundary::{Failure, Result, require},
    numbering::Kind,
    state::{Handle, State, state},
};
use memmap2::{Mmap, MmapOptions};
use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    os::{fd::BorrowedFd, unix::fs::FileExt},
    sync::Arc,
};

/// A file slice of this size is mapped: HIP names a whole library and then reads one table in it.
const LEAST_MAPPED: u64 = 1 << 20;

pub struct Data {
    pub item: Item,
    /// The caller's references are counted apart, so that one release too many cannot rob a set.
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
    Owned(Vec<u8>),
    Mapped(Mmap),
    Library(LibraryPart),
}

impl Item {
    pub fn new(kind: Kind, name: impl Into<Vec<u8>>, bytes: Vec<u8>) -> Self {
        Self { kind, name: Some(name.into()), contents: Some(Arc::new(Contents::Owned(bytes))) }
    }

    pub fn of(handle: Handle) -> Result<Self> {
        Ok(state().data.get(handle)?.item.clone())
    }

    /// Like [`of`](Self::of), for a function that takes only these kinds.
    pub fn of_kind(handle: Handle, kinds: &[Kind]) -> Result<Self> {
        Self::of(handle).and_then(|item| require(kinds.contains(&item.kind)).map(|()| item))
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

impl State {
    /// A new object that nothing holds yet.
    pub fn add_data(&mut self, item: Item) -> Handle {
        self.data.add(Data { item, held_by_caller: 0, held_by_sets: 0, derived: Derived::default() })
    }

    /// Gives the caller one more reference.
    pub fn lend(&mut self, handle: Handle) -> Result<Handle> {
        self.data.get_mut(handle)?.held_by_caller += 1;
        Ok(handle)
    }

    pub fn give_to_caller(&mut self, item: Item) -> Result<Handle> {
        let handle = self.add_data(item);
        self.lend(handle)
    }

    pub fn free_if_unheld(&mut self, handle: Handle) -> Result {
        let data = self.data.get(handle)?;
        if data.held_by_caller + data.held_by_sets == 0 {
            self.forget_derived(handle)?;
            self.data.remove(handle)?;
        }
        Ok(())
    }

    fn forget_derived(&mut self, handle: Handle) -> Result {
        if let Some(first) = std::mem::take(&mut self.data.get_mut(handle)?.derived).symbols {
            self.symbols.remove(&first);
        }
        Ok(())
    }

    fn set_contents(&mut self, handle: Handle, contents: Contents) -> Result {
        self.data.get_mut(handle)?.item.contents = Some(Arc::new(contents));
        self.forget_derived(handle)
    }
}

/// A range that runs past the end of the file stops there, since HIP gives an offset with the whole file's size.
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
    file.read_exact_at(&mut bytes, offset).ok().map(|()| Contents::Owned(bytes))
}

pub mod entry {
    use super::*;
    use crate::boundary::{Array, Out, Status, Text, guard};

    pub extern "C" fn create_data(kind: Kind, data: Out<Handle>) -> Status {
        guard(|| {
            data.put_with(|| state().give_to_caller(Item { kind: kind.check()?, name: None, contents: None }))
        })
    }

    pub extern "C" fn release_data(data: Handle) -> Status {
        guard(|| {
            let mut state = state();
            let count = &mut state.data.get_mut(data)?.held_by_caller;
            *count = count.checked_sub(1).ok_or(Failure::Invalid)?;
            state.free_if_unheld(data)
        })
    }

    pub extern "C" fn get_data_kind(data: Handle, kind: Out<Kind>) -> Status {
        guard(|| {
            let found = state().data.get(data).map(|data| data.item.kind);
            kind.put(found.unwrap_or(Kind::UNDEFINED)).and(found.map(drop))
        })
    }

    pub extern "C" fn set_data(data: Handle, size: usize, bytes: Array<u8>) -> Status {
        guard(|| {
            require(size > 0 && state().data.get(data).is_ok())?;
            let (bytes, mut copy) = (bytes.get(size)?, Vec::new());
            copy.try_reserve_exact(size).map_err(|_| Failure::OutOfResources)?;
            copy.extend_from_slice(bytes);
            state().set_contents(data, Contents::Owned(copy))
        })
    }

    pub extern "C" fn set_data_from_file_slice(data: Handle, file: i32, offset: u64, size: u64) -> Status {
        guard(|| {
            state().data.get(data)?;
            let contents = read_slice(file, offset, size).ok_or(Failure::Error)?;
            state().set_contents(data, contents)
        })
    }

    pub extern "C" fn get_data(data: Handle, size: Out<usize>, bytes: Out<u8>) -> Status {
        guard(|| {
            let item = Item::of(data)?;
            require(item.contents.is_some())?;
            size.give_bytes(&bytes, item.bytes()?)
        })
    }

    pub extern "C" fn set_data_name(data: Handle, name: Text) -> Status {
        guard(|| state().data.get_mut(data).map(|data| data.item.name = Some(name.or_empty().into())))
    }

    pub extern "C" fn get_data_name(data: Handle, size: Out<usize>, name: Out<u8>) -> Status {
        guard(|| size.give_text(&name, Item::of(data)?.name()))
    }
}
