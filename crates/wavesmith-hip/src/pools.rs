//! Memory pools. Nothing is cached, so that a use after `hipFreeAsync` is caught, and a pool only counts.

use crate::{
    error::{Error, Result, valid},
    host::lock,
};
use std::sync::Mutex;

pub const RELEASE_THRESHOLD: u32 = 4;
pub const RESERVED_NOW: u32 = 5;
pub const RESERVED_AT_MOST: u32 = 6;
pub const USED_NOW: u32 = 7;
pub const USED_AT_MOST: u32 = 8;

pub struct Pool(Mutex<State>);

struct State {
    /// The three rules for reuse, and the threshold.
    settings: [u64; 4],
    /// Zero for none.
    limit: u64,
    used: u64,
    most_used: u64,
}

impl Pool {
    pub fn new() -> Self {
        Self::with_limit(0)
    }

    pub fn with_limit(limit: u64) -> Self {
        Self(Mutex::new(State { settings: [1, 1, 1, 0], limit, used: 0, most_used: 0 }))
    }

    pub fn has_room_for(&self, bytes: u64) -> bool {
        let state = lock(&self.0);
        state.limit == 0 || state.used.saturating_add(bytes) <= state.limit
    }

    pub fn take(&self, bytes: u64) {
        let mut state = lock(&self.0);
        state.used += bytes;
        state.most_used = state.most_used.max(state.used);
    }

    pub fn give_back(&self, bytes: u64) {
        lock(&self.0).used -= bytes;
    }

    pub fn attribute(&self, attribute: u32) -> Result<u64> {
        let state = lock(&self.0);
        match attribute {
            1..=RELEASE_THRESHOLD => Ok(state.settings[attribute as usize - 1]),
            RESERVED_NOW | USED_NOW => Ok(state.used),
            RESERVED_AT_MOST | USED_AT_MOST => Ok(state.most_used),
            _ => Err(Error::InvalidValue),
        }
    }

    pub fn set_attribute(&self, attribute: u32, value: u64) -> Result {
        let mut state = lock(&self.0);
        match attribute {
            1..=RELEASE_THRESHOLD => state.settings[attribute as usize - 1] = value,
            RESERVED_AT_MOST | USED_AT_MOST => {
                valid(value == 0)?;
                state.most_used = 0;
            }
            _ => return Err(Error::InvalidValue),
        }
        Ok(())
    }
}
