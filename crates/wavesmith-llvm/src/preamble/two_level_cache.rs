//! Keeps the latest values in memory, in front of the cache on disk.

use crate::disk_cache::DiskCache;
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::VecDeque, rc::Rc};
use wavesmith_cache::Key;
use wavesmith_job::Blob;

/// hiprtc's header takes about 3 MB, and the full headers 15 MB or more.
const KEPT_IN_MEMORY: usize = 8;

pub struct TwoLevelCache<T> {
    pub disk: DiskCache,
    latest: VecDeque<(Key, Rc<T>)>,
    load: fn(&DiskCache, Key) -> Option<T>,
    save: fn(&DiskCache, Key, &T),
}

impl<T: Serialize + DeserializeOwned> TwoLevelCache<T> {
    pub fn new(disk: DiskCache) -> Self {
        Self { disk, latest: VecDeque::new(), load: DiskCache::get, save: DiskCache::put }
    }
}

impl TwoLevelCache<Blob> {
    pub fn of_bytes(disk: DiskCache) -> Self {
        Self { disk, latest: VecDeque::new(), load: DiskCache::get_bytes, save: DiskCache::put_bytes }
    }
}

impl<T> TwoLevelCache<T> {
    pub fn get(&mut self, key: Key) -> Option<Rc<T>> {
        let value = match self.latest.iter().find(|(known, _)| *known == key) {
            Some((_, value)) => Rc::clone(value),
            None => Rc::new((self.load)(&self.disk, key)?),
        };
        Some(self.remember(key, value))
    }

    pub fn put(&mut self, key: Key, value: T) -> Rc<T> {
        (self.save)(&self.disk, key, &value);
        self.remember(key, Rc::new(value))
    }

    fn remember(&mut self, key: Key, value: Rc<T>) -> Rc<T> {
        self.latest.retain(|(known, _)| *known != key);
        self.latest.push_front((key, Rc::clone(&value)));
        self.latest.truncate(KEPT_IN_MEMORY);
        value
    }
}
