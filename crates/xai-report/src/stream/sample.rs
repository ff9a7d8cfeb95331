//! A uniform sample that depends on the rows' numbers alone, not on their order.

use std::collections::BTreeMap;

use rand::Rng;
use xai_core::internal::random::StreamKey;

/// A row's place in a fixed shuffle of all rows. The lowest lots are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lot(u64, u64);

impl Lot {
    /// `arrival` settles only between records with the same row number.
    pub fn new(row: u64, arrival: u64) -> Self {
        let shuffle = |word| StreamKey::new(0, "report sample").with(word).stream().next_u64();
        Self(shuffle(row), shuffle(arrival))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Sample<T> {
    kept: BTreeMap<Lot, T>,
    capacity: usize,
    offered: u64,
}

impl<T> Sample<T> {
    pub fn new(capacity: usize) -> Self {
        Self { kept: BTreeMap::new(), capacity, offered: 0 }
    }

    /// `item` is called only if it is to be kept.
    pub fn offer(&mut self, lot: Lot, item: impl FnOnce() -> T) {
        self.offered += 1;
        let beats_last = self.kept.last_key_value().is_some_and(|(last, _)| lot < *last);
        if self.kept.len() < self.capacity || beats_last {
            self.kept.insert(lot, item());
            self.shrink_to(self.capacity);
        }
    }

    /// What is left is the sample that this capacity would have given from the start.
    pub fn shrink_to(&mut self, capacity: usize) {
        self.capacity = self.capacity.min(capacity);
        while self.kept.len() > self.capacity {
            self.kept.pop_last();
        }
    }

    pub fn offered(&self) -> u64 {
        self.offered
    }

    /// In shuffled order, so any first few are a uniform sample too.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.kept.values()
    }
}
