//! The worker's view of the cache, for the work that jobs have in common.

use serde::{Serialize, de::DeserializeOwned};
use wavesmith_cache::{Identity, Key, Kind, Store};

#[derive(Clone, Default)]
pub struct DiskCache {
    store: Option<Store>,
    identity: Identity,
}

impl DiskCache {
    pub fn new(store: Option<Store>) -> Self {
        let identity = Identity::of("/proc/self/exe".as_ref());
        Self { store: store.filter(|_| identity.is_some()), identity: identity.unwrap_or_default() }
    }

    pub fn key(&self, kind: Kind, parts: &impl Serialize) -> Key {
        Key::new(kind, &self.identity, parts)
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.store.as_ref()?.get(key)
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        if let Some(store) = &self.store {
            store.put(key, value);
        }
    }
}
