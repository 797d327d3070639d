//! Everything that handles name, under one lock.
//!
//! A handle is a number that is never used again, so a stale or made-up one is simply not found. The lock is
//! never held across a callback, a copy of contents or a worker's job. It is held across `fork`, so that the
//! child finds the tables whole and unlocked.

use crate::{
    boundary::{Failure, Result},
    data::Data,
    disassembler::{Disassembler, Remembered},
    host::Host,
    info::ActionInfo,
    metadata::Node,
    symbolizer::Symbolizer,
    symbols::Symbol,
};
use std::{
    cell::Cell,
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};
use wavesmith::Processor;

/// C's handles are structs of one `uint64_t`, which are passed as the number alone is.
pub type Handle = u64;

pub struct State {
    pub data: Table<Data>,
    pub sets: Table<Vec<Handle>>,
    pub infos: Table<ActionInfo>,
    pub nodes: Table<Arc<Node>>,
    /// Each table is under the handle of its first symbol, and the others follow on.
    pub symbols: BTreeMap<Handle, Arc<[Symbol]>>,
    pub disassemblers: Table<Disassembler>,
    pub symbolizers: Table<Arc<Mutex<Symbolizer>>>,
    pub instructions: BTreeMap<Processor, Remembered>,
    /// The hashes of the latest bitcode that actions made, which is therefore known to be sound.
    pub own_bitcode: VecDeque<blake3::Hash>,
    pub host: Option<&'static Host>,
}

static STATE: Mutex<State> = Mutex::new(State {
    data: Table::new(),
    sets: Table::new(),
    infos: Table::new(),
    nodes: Table::new(),
    symbols: BTreeMap::new(),
    disassemblers: Table::new(),
    symbolizers: Table::new(),
    instructions: BTreeMap::new(),
    own_bitcode: VecDeque::new(),
    host: None,
});

pub fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first of `count` new handles in a row. They start high, so that a small number is never one.
pub fn new_handles(count: usize) -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 40);
    NEXT.fetch_add(count.max(1) as u64, Ordering::Relaxed)
}

pub struct Table<T>(BTreeMap<Handle, T>);

impl<T> Table<T> {
    const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn add(&mut self, object: T) -> Handle {
        let handle = new_handles(1);
        self.0.insert(handle, object);
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<&T> {
        self.0.get(&handle).ok_or(Failure::Invalid)
    }

    pub fn get_mut(&mut self, handle: Handle) -> Result<&mut T> {
        self.0.get_mut(&handle).ok_or(Failure::Invalid)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<T> {
        self.0.remove(&handle).ok_or(Failure::Invalid)
    }
}

pub fn hold_across_forks() {
    thread_local!(static HELD: Cell<Option<MutexGuard<'static, State>>> = const { Cell::new(None) });
    extern "C" fn before() {
        let _ = HELD.try_with(|held| held.set(Some(state())));
    }
    extern "C" fn after() {
        let _ = HELD.try_with(Cell::take);
    }
    // SAFETY: the handlers never unwind, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
}
