//! Work that rows share. A rule's samples depend on the rule alone, so a hit changes no result.

use std::{
    collections::HashMap,
    fmt, mem,
    sync::{Arc, Mutex, PoisonError},
};

use xai_core::internal::random::StreamKey;

/// What an entry takes besides its classes, with the map's spare room.
const BYTES_PER_ENTRY: usize = 96;

/// The model's class for each sample of a batch, by the batch's key.
pub(crate) struct Cache {
    generations: Mutex<Generations>,
    entries_in_each: usize,
}

/// When the young fill their half of the memory, they replace the old. An entry that is used is
/// young again, so the rules that many rows try stay, and those of single rows go.
#[derive(Default)]
struct Generations {
    young: HashMap<StreamKey, Arc<[u16]>>,
    old: HashMap<StreamKey, Arc<[u16]>>,
}

impl Cache {
    pub fn new(bytes: usize, batch_size: usize) -> Self {
        let entries_in_each = bytes / 2 / (BYTES_PER_ENTRY + size_of::<u16>() * batch_size);
        Self { generations: Mutex::default(), entries_in_each }
    }

    pub fn get(&self, key: StreamKey) -> Option<Arc<[u16]>> {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(classes) = generations.young.get(&key) {
            return Some(classes.clone());
        }
        let classes = generations.old.remove(&key)?;
        drop(generations);
        self.insert(key, classes.clone());
        Some(classes)
    }

    pub fn insert(&self, key: StreamKey, classes: Arc<[u16]>) {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        generations.young.insert(key, classes);
        if generations.young.len() > self.entries_in_each {
            let Generations { young, old } = &mut *generations;
            old.clear();
            mem::swap(young, old);
        }
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}
