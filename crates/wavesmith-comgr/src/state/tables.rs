//! Everything that handles name, under one lock.
//!
//! The lock is never held across a callback, a copy of contents or a worker's job. It is held across `fork`, so
//! that the child finds the tables whole and unlocked.

use crate::{
    host::Host,
    objects::{
        action_info::ActionInfo,
        data::Data,
        disassembler::Disassembler,
        instructions::InstructionCache,
        metadata::Node,
        symbolizer::Symbolizer,
        symbols::Symbol,
        table::{Handle, Table},
    },
};
use std::{
    cell::Cell,
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};
use wavesmith::Processor;

pub struct State {
    pub data: Table<Data>,
    pub sets: Table<Vec<Handle>>,
    pub infos: Table<ActionInfo>,
    pub nodes: Table<Arc<Node>>,
    /// Each table is under the handle of its first symbol, and the others follow on.
    pub symbols: BTreeMap<Handle, Arc<[Symbol]>>,
    pub disassemblers: Table<Disassembler>,
    pub symbolizers: Table<Arc<Symbolizer>>,
    pub instructions: BTreeMap<Processor, InstructionCache>,
    /// The hashes of the latest bitcode that actions made, which is therefore known to be sound.
    pub own_bitcode: VecDeque<blake3::Hash>,
    host: Option<&'static Host>,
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

/// The host is made under the lock, so that `fork` never copies one that is half made.
pub fn host() -> &'static Host {
    state().host.get_or_insert_with(|| Box::leak(Box::new(Host::from_environment())))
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
