//! The things that a program holds by their handles.

use crate::{
    abi::Handle,
    status::{Error, Result},
};
use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};
use wavesmith_runtime::host::lock;

/// A handle that nothing has had before, of any kind.
pub fn new_handle() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(0x1000);
    NEXT.fetch_add(1, Relaxed)
}

pub struct Table<T> {
    items: Mutex<BTreeMap<Handle, Arc<T>>>,
    missing: Error,
}

impl<T> Table<T> {
    /// `missing` is the error for a handle that is not in it.
    pub fn new(missing: Error) -> Self {
        Self { items: Mutex::default(), missing }
    }

    pub fn insert(&self, handle: Handle, item: impl Into<Arc<T>>) -> Handle {
        lock(&self.items).insert(handle, item.into());
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        lock(&self.items).get(&handle).cloned().ok_or(self.missing)
    }

    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        lock(&self.items).remove(&handle).ok_or(self.missing)
    }
}
