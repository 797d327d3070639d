//! One signal, laid out as the device library expects it.

use crate::{
    abi::{Address, Handle},
    status::{Error, Result},
};
use std::{
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Instant,
};

pub const WORDS: usize = 8;
const KIND: usize = 0;
const VALUE: usize = 1;
const START_TIME: usize = 4;
const END_TIME: usize = 5;
/// The hardware has no use for this word.
const IS_DOORBELL: usize = 7;
/// The kind whose value is in the signal itself.
const USER: u64 = 1;

/// The ticks of [`now`] in a second.
pub const TICKS: u64 = 1_000_000_000;

pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Runtimes take 0 for a time that was never set.
    START.elapsed().as_nanos() as u64 + 1
}

#[derive(Clone, Copy)]
pub struct Signal(pub &'static [AtomicU64; WORDS]);

impl Signal {
    pub fn handle(self) -> Handle {
        self.0.as_ptr().expose_provenance() as Handle
    }

    pub fn begin(self, value: i64) {
        self.0.iter().for_each(|word| word.store(0, SeqCst));
        self.0[VALUE].store(value as u64, SeqCst);
        self.0[KIND].store(USER, SeqCst);
    }

    /// Its value stays, for any packet that still names it.
    pub fn end(self) {
        self.0[KIND].store(0, SeqCst);
    }

    pub fn exists(self) -> bool {
        self.0[KIND].load(SeqCst) == USER
    }

    pub fn make_doorbell(self) {
        self.0[IS_DOORBELL].store(1, SeqCst);
    }

    pub fn value(self) -> i64 {
        self.0[VALUE].load(SeqCst) as i64
    }

    pub fn value_address(self) -> Address {
        self.0[VALUE].as_ptr().expose_provenance() as Address
    }

    /// Gives the value that it had.
    pub fn update(self, change: impl Fn(i64) -> i64) -> i64 {
        // Threads may ring a doorbell out of order.
        let is_doorbell = self.0[IS_DOORBELL].load(SeqCst) != 0;
        let change = |old: i64| if is_doorbell { change(old).max(old) } else { change(old) };
        let (Ok(old) | Err(old)) =
            self.0[VALUE].fetch_update(SeqCst, SeqCst, |old| Some(change(old as i64) as u64));
        old as i64
    }

    /// When the work that it last marked the end of began and ended.
    pub fn times(self) -> [u64; 2] {
        [START_TIME, END_TIME].map(|word| self.0[word].load(SeqCst))
    }

    pub fn set_times(self, [start, end]: [u64; 2]) {
        self.0[START_TIME].store(start, SeqCst);
        self.0[END_TIME].store(end, SeqCst);
    }
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtLeast,
}

impl Comparison {
    pub fn from_number(number: u32) -> Result<Self> {
        let all = [Self::Equal, Self::NotEqual, Self::Less, Self::AtLeast];
        all.get(number as usize).copied().ok_or(Error::INVALID_ARGUMENT)
    }
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub signal: Signal,
    pub comparison: Comparison,
    pub value: i64,
    /// The bits of the signal that count.
    pub mask: i64,
}

impl Condition {
    pub fn new(signal: Signal, comparison: Comparison, value: i64) -> Self {
        Self { signal, comparison, value, mask: !0 }
    }

    pub fn is_zero(signal: Signal) -> Self {
        Self::new(signal, Comparison::Equal, 0)
    }

    /// The signal's value, if the condition holds for it.
    pub fn met(&self) -> Option<i64> {
        let value = self.signal.value();
        let order = (value & self.mask).cmp(&self.value);
        let holds = match self.comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtLeast => order.is_ge(),
        };
        holds.then_some(value)
    }
}
