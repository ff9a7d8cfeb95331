//! The commonest of more distinct things than can be kept, after Misra and Gries (1982).

use std::{cmp::Reverse, collections::BTreeMap};

#[derive(Debug, Clone)]
pub(crate) struct Frequent<K, V> {
    entries: BTreeMap<K, Entry<V>>,
    capacity: usize,
    sweeps: u64,
}

#[derive(Debug, Clone)]
struct Entry<V> {
    /// Sightings since it was last taken in.
    seen: u64,
    /// Those less the sweeps since; it is dropped at 0.
    credit: u64,
    value: V,
}

impl<K: Ord, V> Frequent<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: BTreeMap::new(), capacity, sweeps: 0 }
    }

    /// Counts `key`, and gives the value that goes with it unless there was no room.
    pub fn count(&mut self, key: K, first_value: impl FnOnce() -> V) -> Option<&mut V> {
        if self.entries.len() >= self.capacity && !self.entries.contains_key(&key) {
            self.sweeps += 1;
            self.entries.retain(|_, entry| {
                entry.credit -= 1;
                entry.credit > 0
            });
            return None;
        }
        let first = || Entry { seen: 0, credit: 0, value: first_value() };
        let entry = self.entries.entry(key).or_insert_with(first);
        entry.seen += 1;
        entry.credit += 1;
        Some(&mut entry.value)
    }

    /// The most by which any count, given or not, falls short of the truth.
    pub fn shortfall(&self) -> u64 {
        self.sweeps
    }

    /// The commonest first; ties in the order of the keys.
    pub fn ranked(&self) -> Vec<(&K, u64, &V)> {
        let mut ranked: Vec<_> = self.entries.iter().map(|(k, e)| (k, e.seen, &e.value)).collect();
        ranked.sort_by_key(|&(_, seen, _)| Reverse(seen));
        ranked
    }
}
