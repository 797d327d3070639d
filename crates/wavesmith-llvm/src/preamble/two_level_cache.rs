//! Keeps the latest values in memory, in front of the cache on disk.

use crate::disk_cache::DiskCache;
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::VecDeque, rc::Rc};
use wavesmith_cache::Key;

/// hiprtc's header takes about 3 MB, and the full headers 15 MB or more.
const KEPT_IN_MEMORY: usize = 8;

pub struct TwoLevelCache<T> {
    pub disk: DiskCache,
    latest: VecDeque<(Key, Rc<T>)>,
}

impl<T: Serialize + DeserializeOwned> TwoLevelCache<T> {
    pub fn new(disk: DiskCache) -> Self {
        Self { disk, latest: VecDeque::new() }
    }

    pub fn get(&mut self, key: Key) -> Option<Rc<T>> {
        let value = match self.latest.iter().find(|(known, _)| *known == key) {
            Some((_, value)) => Rc::clone(value),
            None => Rc::new(self.disk.get(key)?),
        };
        Some(self.remember(key, value))
    }

    pub fn put(&mut self, key: Key, value: T) -> Rc<T> {
        self.disk.put(key, &value);
        self.remember(key, Rc::new(value))
    }

    fn remember(&mut self, key: Key, value: Rc<T>) -> Rc<T> {
        self.latest.retain(|(known, _)| *known != key);
        self.latest.push_front((key, Rc::clone(&value)));
        self.latest.truncate(KEPT_IN_MEMORY);
        value
    }
}
