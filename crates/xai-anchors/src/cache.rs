//! Work that rows share. A rule's samples depend on the rule alone, so a hit changes no result.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use xai_core::internal::random::StreamKey;

/// Each of the two maps is emptied when it holds about this many bytes.
const MOST_BYTES: usize = 64 << 20;
const BYTES_PER_ENTRY: usize = 64;

#[derive(Debug)]
pub(crate) struct Cache {
    /// The model's class for each sample of a batch.
    pub batches: BoundedMap<Arc<[u16]>>,
    /// Each rule's coverage.
    pub coverage: BoundedMap<f64>,
}

impl Cache {
    pub fn new(batch_size: usize) -> Self {
        Self {
            batches: BoundedMap::new(MOST_BYTES / (BYTES_PER_ENTRY + 2 * batch_size)),
            coverage: BoundedMap::new(MOST_BYTES / BYTES_PER_ENTRY),
        }
    }
}

#[derive(Debug)]
pub(crate) struct BoundedMap<V> {
    entries: RwLock<HashMap<StreamKey, V>>,
    most_entries: usize,
}

impl<V: Clone> BoundedMap<V> {
    fn new(most_entries: usize) -> Self {
        Self { entries: RwLock::default(), most_entries }
    }

    pub fn get(&self, key: StreamKey) -> Option<V> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    pub fn insert(&self, key: StreamKey, value: V) {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if entries.len() >= self.most_entries {
            entries.clear();
        }
        entries.insert(key, value);
    }
}
