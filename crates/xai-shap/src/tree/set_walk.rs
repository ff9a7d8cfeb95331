//! Interventional values of a few rows against many reference rows, for paths too long to tabulate.
//!
//! For each feature on the path, the walk keeps the set of the reference rows that have followed it, as
//! bits. A hybrid can reach a leaf only if its reference row has followed wherever the explained row has
//! strayed. In a deep tree that leaves a few reference rows in a hundred, which intersecting the sets
//! finds. Only those are looked at further.

use super::{
    class_walk::ClassWalk,
    leaf_weights::{LANES, MOST_LISTED, shares_of_partners},
    reference::Reference,
    shape::{Fork, Place, Term},
    slabs::{Block, Slab, WORDS, both, differing},
};

/// Walks trees for a block of rows. No row's arithmetic depends on the others.
pub(super) struct SetWalk<'a> {
    reference: &'a Reference,
    /// For each depth, the reference rows that follow the fork's feature to the left and to the right.
    sets: Vec<Block>,
    /// For each node that waits, each slot's set. The last is the current node's.
    slots: Vec<[u8; MOST_LISTED]>,
    /// For the same nodes, the slots on which each explained row strays.
    strays: Vec<u64>,
    /// The position and the bits of each word that has rows that can reach the leaf.
    reaching: Vec<(usize, u64)>,
    /// Patterns of those rows, each with the weight of some that have it.
    partners: Vec<(u64, f64)>,
}

impl<'a> SetWalk<'a> {
    pub fn new(reference: &'a Reference) -> Self {
        let (sets, slots, strays, reaching, partners) = Default::default();
        Self { reference, sets, slots, strays, reaching, partners }
    }

    /// A split that takes zero for missing would have to be asked of each distinct value.
    pub fn can_walk(term: Term<'_>) -> bool {
        ClassWalk::can_walk(term) && !term.shape.takes_zero_for_missing
    }

    /// Adds what the slab's rows give to the `values` of rows, which are given one after another.
    #[inline(always)]
    pub fn add(&mut self, term: Term<'_>, slab: &Slab, cells: &[f64], values: &mut [f64]) {
        let (width, blocks) = (self.reference.width(), slab.all.len());
        let rows = cells.len() / width;
        self.sets.resize(self.sets.len().max(2 * term.shape.depth * blocks), [0; WORDS]);
        self.reaching.resize(blocks * WORDS, (0, 0));
        self.slots.push([0; MOST_LISTED]);
        self.strays.resize(rows, 0);
        let mut path = [0; MOST_LISTED];
        for (place, &value) in term.shape.places.iter().zip(term.values) {
            let top = self.strays.len() - rows;
            if let Some(fork) = &place.fork {
                path[fork.slot as usize] = fork.feature as usize;
                self.split_reference(slab, place, fork);
                self.strays.extend_from_within(top..);
                let (right, left) = self.strays[top..].split_at_mut(rows);
                for ((row, right), left) in cells.chunks_exact(width).zip(right).zip(left) {
                    let goes_left = fork.question.goes_left(row[fork.column as usize]);
                    *right |= u64::from(goes_left) << fork.slot;
                    *left |= u64::from(!goes_left) << fork.slot;
                }
                continue;
            }
            let features = &path[..place.features_above as usize];
            if value != 0.0 && !features.is_empty() {
                let value = value / self.reference.total_weight();
                for (row, values) in values.chunks_exact_mut(values.len() / rows).enumerate() {
                    self.credit(slab, self.strays[top + row], value, features, values);
                }
            }
            self.slots.pop();
            self.strays.truncate(top);
        }
    }

    /// Replaces the current node's slots with the right child's, and puts the left child's after them.
    #[inline(always)]
    fn split_reference(&mut self, slab: &Slab, place: &Place, fork: &Fork) {
        let (blocks, own, slot) = (slab.all.len(), 2 * place.depth as usize, fork.slot as usize);
        let mut slots = self.slots.pop().expect("the current node has slots");
        let (above, sets) = self.sets.split_at_mut(own * blocks);
        let (left, right) = sets.split_at_mut(blocks);
        let before = match fork.earlier {
            0 => &slab.all[..],
            _ => &above[usize::from(slots[slot]) * blocks..],
        };
        slab.answer(self.reference, fork, left);
        for ((left, right), &before) in left.iter_mut().zip(right).zip(before) {
            let following = both(*left, before);
            (*left, *right) = (following, differing(following, before));
        }
        for set in [own + 1, own] {
            slots[slot] = set as u8;
            self.slots.push(slots);
        }
    }

    /// Shares a leaf's `value` among the `features` on its path, for a row that strays on the `absent`.
    #[inline(always)]
    fn credit(
        &mut self,
        slab: &Slab,
        absent: u64,
        value: f64,
        features: &[usize],
        values: &mut [f64],
    ) {
        let slots = self.slots.last().expect("the current node has slots");
        // The sets' starts and their features: first the absent ones, and then the free.
        let (mut starts, mut owners) = ([0_u32; MOST_LISTED], [0_u32; MOST_LISTED]);
        let (all, mut count) = (u64::MAX >> (64 - features.len()), 0);
        for mut chosen in [absent, all ^ absent] {
            while chosen != 0 {
                let slot = chosen.trailing_zeros() as usize;
                starts[count] = u32::from(slots[slot]) * slab.all.len() as u32;
                owners[count] = features[slot] as u32;
                (count, chosen) = (count + 1, chosen & (chosen - 1));
            }
        }
        let lost = absent.count_ones() as usize;
        let words = self.find_reaching(slab, &starts[..lost]);
        if words == 0 {
            return;
        }
        self.find_partners(slab, words, &starts[lost..count]);
        let (absent, free) = owners[..count].split_at(lost);
        for run in 0..free.len().div_ceil(LANES).max(1) {
            let (gains, loss) = shares_of_partners(&self.partners, lost, run);
            for (&feature, gain) in free[run * LANES..].iter().zip(gains) {
                values[feature as usize] += value * gain;
            }
            if run == 0 {
                absent.iter().for_each(|&feature| values[feature as usize] -= value * loss);
            }
        }
    }

    /// Lists and counts the words with rows that are in all of these sets.
    #[inline(always)]
    fn find_reaching(&mut self, slab: &Slab, starts: &[u32]) -> usize {
        let mut count = 0_usize;
        for (index, &all) in slab.all.iter().enumerate() {
            let mut block = all;
            for &start in starts {
                block = both(block, self.sets[(start as usize).wrapping_add(index)]);
            }
            // Without this the compiler would intersect the sets a word at a time.
            let block = std::hint::black_box(block);
            if block.iter().fold(0, |any, word| any | word) != 0 {
                for (position, word) in (index * WORDS..).zip(block) {
                    self.reaching[count] = (position, word);
                    count = count.wrapping_add(usize::from(word != 0));
                }
            }
        }
        count
    }

    /// A pattern has a bit for each of these sets that its rows are not in. It takes the first row of a
    /// word, and with it all the others that are like it.
    #[inline(always)]
    fn find_partners(&mut self, slab: &Slab, words: usize, starts: &[u32]) {
        self.partners.clear();
        for &(position, mut rows) in &self.reaching[..words] {
            let sets = &self.sets.as_flattened()[position..];
            while rows != 0 {
                let (first, mut alike, mut pattern) = (rows.trailing_zeros(), rows, 0_u64);
                for &start in starts.iter().rev() {
                    let following = sets[start as usize * WORDS];
                    // Every bit is set if the first row strays.
                    let strays = (following.wrapping_shr(first) & 1).wrapping_sub(1);
                    alike &= following ^ strays;
                    pattern = (pattern << 1).wrapping_sub(strays);
                }
                rows ^= alike;
                let weight = match &slab.weights {
                    None => f64::from(alike.count_ones()),
                    Some(weights) => weight_of(alike, &weights[64 * position..]),
                };
                self.partners.push((pattern, weight));
            }
        }
    }
}

#[inline(always)]
fn weight_of(mut rows: u64, weights: &[u64]) -> f64 {
    let mut total = 0;
    while rows != 0 {
        total += weights[rows.trailing_zeros() as usize];
        rows &= rows - 1;
    }
    total as f64
}
