//! All signals, and the threads that wait for them.

use crate::{
    abi::Handle,
    memory::Memory,
    signal::{self, Condition, Signal, WORDS},
    status::{Error, Result, require},
};
use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, atomic::AtomicU64},
    thread::{self, Thread},
    time::{Duration, Instant},
};
use wavesmith_runtime::{arena::Mapping, host::lock};

const SIGNAL_BYTES: u64 = 8 * WORDS as u64;
const SIGNALS_IN_A_BLOCK: u64 = 4096;
/// A destroyed signal is used again only after so many others.
const RESTING: usize = 2048;
/// A running kernel, or the program through a pointer, changes a signal unseen. So waiters look again, less and less often.
const FIRST_LOOK: Duration = Duration::from_millis(1);
const RAREST_LOOK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Signals {
    store: Mutex<Store>,
    waiters: Mutex<Vec<Waiter>>,
    waiter_added: Condvar,
}

#[derive(Default)]
struct Store {
    blocks: Vec<&'static [[AtomicU64; WORDS]]>,
    /// The longest unused first.
    unused: VecDeque<Signal>,
}

struct Waiter {
    thread: Thread,
    conditions: Vec<Condition>,
}

/// The position of the first that holds, and its signal's value.
fn first_met(conditions: &[Condition]) -> Option<(usize, i64)> {
    conditions.iter().enumerate().find_map(|(position, condition)| Some((position, condition.met()?)))
}

impl Signals {
    pub fn create(&self, memory: &Memory, value: i64) -> Result<Signal> {
        let mut store = lock(&self.store);
        if store.unused.len() <= RESTING {
            let block = memory.allocate_own(SIGNALS_IN_A_BLOCK * SIGNAL_BYTES, "the runtime's signals")?;
            let block: &'static Arc<Mapping> = Box::leak(Box::new(block));
            let (signals, _) = block.words().as_chunks();
            store.blocks.push(signals);
            store.unused.extend(signals.iter().map(Signal));
        }
        let signal = store.unused.pop_front().ok_or(Error::OUT_OF_RESOURCES)?;
        signal.begin(value);
        Ok(signal)
    }

    pub fn destroy(&self, signal: Signal) {
        signal.end();
        lock(&self.store).unused.push_back(signal);
    }

    pub fn get(&self, handle: Handle) -> Result<Signal> {
        self.get_for_work(handle)
            .and_then(|signal| require(signal.exists(), Error::INVALID_SIGNAL).map(|()| signal))
    }

    /// It may have been destroyed. AMD's OpenCL does that to a signal that has fired while a barrier still names it.
    pub fn get_for_work(&self, handle: Handle) -> Result<Signal> {
        let in_block = |block: &&'static [[AtomicU64; WORDS]]| {
            let offset = handle.checked_sub(block.as_ptr().addr() as u64)?;
            block.get((offset / SIGNAL_BYTES) as usize).map(Signal)
        };
        let found = lock(&self.store).blocks.iter().find_map(in_block);
        found.filter(|signal| signal.handle() == handle).ok_or(Error::INVALID_SIGNAL)
    }

    /// Gives the value that it had.
    pub fn change(&self, signal: Signal, change: impl Fn(i64) -> i64) -> i64 {
        let old = signal.update(change);
        self.wake();
        old
    }

    /// Marks the end of work that began at the time `start`.
    pub fn complete(&self, signal: Option<Signal>, start: u64) {
        if let Some(signal) = signal {
            signal.set_times([start, signal::now()]);
            signal.update(|value| value.wrapping_sub(1));
        }
        self.wake();
    }

    fn wake(&self) {
        for waiter in lock(&self.waiters).iter().filter(|waiter| first_met(&waiter.conditions).is_some()) {
            waiter.thread.unpark();
        }
    }

    /// The position of a condition that has come to hold, and its signal's value. `None` if the time is up first.
    pub fn wait_for_any(&self, conditions: &[Condition], timeout: Duration) -> Option<(usize, i64)> {
        if let met @ Some(_) = first_met(conditions) {
            return met;
        }
        let (thread, start, mut pause) = (thread::current(), Instant::now(), FIRST_LOOK);
        lock(&self.waiters).push(Waiter { thread: thread.clone(), conditions: conditions.into() });
        self.waiter_added.notify_all();
        let met = loop {
            let (met, left) = (first_met(conditions), timeout.saturating_sub(start.elapsed()));
            if met.is_some() || left.is_zero() {
                break met;
            }
            thread::park_timeout(pause.min(left));
            pause = RAREST_LOOK.min(2 * pause);
        };
        lock(&self.waiters).retain(|waiter| waiter.thread.id() != thread.id());
        met
    }

    /// Waits until the thread that listens to `signal` has dealt with all that it listens for, and waits again.
    pub fn wait_until_heard(&self, signal: Signal, timeout: Duration) {
        self.wake();
        let listens =
            |waiter: &Waiter| waiter.conditions.iter().any(|it| it.signal.handle() == signal.handle());
        let is_idle = |waiter: &Waiter| listens(waiter) && first_met(&waiter.conditions).is_none();
        let is_busy = |waiters: &mut Vec<Waiter>| !waiters.iter().any(is_idle);
        drop(self.waiter_added.wait_timeout_while(lock(&self.waiters), timeout, is_busy));
    }
}
