//! Cutting a tree into units: subtrees for which one byte says all that matters of a row.
//!
//! The byte has a bit for each distinct feature above the subtree, set if the row strays from the
//! path at one of that feature's forks, and a bit for each fork inside, set if the row goes right.

use super::{BITS, Entry, patterns::Step};
use crate::tree::shape::Term;

/// About what a unit takes besides its entries, while it is built and afterwards.
const UNIT_OVERHEAD: usize = 2048;

/// The way to a node, by slot.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trail {
    pub length: usize,
    pub features: [u32; BITS],
    /// The product of the shares of the cover.
    pub shares: [f64; BITS],
    /// The bits of the unit's pattern that must be clear, and set, for a row not to stray.
    clear: [u8; BITS],
    set: [u8; BITS],
}

impl Trail {
    /// The slots on which a row with this pattern of the unit strays.
    #[inline(always)]
    pub fn strays(&self, pattern: u8) -> u8 {
        let mut slots = 0;
        for slot in 0..BITS {
            let wrong = (pattern & self.clear[slot]) | (!pattern & self.set[slot]);
            slots |= u8::from(wrong != 0) << slot;
        }
        slots
    }
}

/// A subtree that gets one table.
#[derive(Debug)]
pub(super) struct Unit {
    /// Where [`Step`]s leave its patterns.
    pub register: usize,
    pub bits: usize,
    pub leaves: Vec<(Trail, f64)>,
}

impl Unit {
    /// The features that it credits, in ascending order. Each has a bit, so they fit an entry.
    pub fn features(&self) -> Vec<u32> {
        let trails = self.leaves.iter().flat_map(|(trail, _)| &trail.features[..trail.length]);
        let mut features: Vec<u32> = trails.copied().collect();
        features.sort_unstable();
        features.dedup();
        features
    }
}

/// The units of one tree.
#[derive(Debug)]
pub(super) struct Cut {
    pub units: Vec<Unit>,
    pub steps: Vec<Step>,
    /// The first register that it leaves free.
    pub registers_end: usize,
    /// By place, whether it is the root of a unit.
    pub tabulated: Vec<bool>,
    /// Whether every leaf is in a unit.
    pub whole: bool,
    pub bytes: usize,
}

impl Cut {
    /// Cuts out the largest subtrees that fit a byte, using the registers from `first_register` on.
    /// Gives `None` if there is no such subtree, or their tables would take more than `memory`.
    pub fn new(term: Term<'_>, first_register: usize, memory: usize) -> Option<Self> {
        let places = &term.shape.places;
        // For each subtree, its forks, and whether any of its leaves fits.
        let mut below = vec![(0, false); places.len()];
        for (index, place) in places.iter().enumerate().rev() {
            below[index] = match place.fork.as_ref().map(|fork| below[fork.right as usize]) {
                Some(right) => (1 + below[index + 1].0 + right.0, below[index + 1].1 || right.1),
                None => (0, place.features_above as usize <= BITS),
            };
        }
        let mut cut = Self {
            units: Vec::new(),
            steps: vec![Step::Start { register: first_register as u32 }],
            registers_end: first_register + 1,
            tabulated: vec![false; places.len()],
            whole: true,
            bytes: 0,
        };
        let (features, shares, none) = ([0; BITS], [1.0; BITS], [0; BITS]);
        let root = Trail { length: 0, features, shares, clear: none, set: none };
        let mut waiting = vec![(0, first_register, root)];
        while let Some((place, register, trail)) = waiting.pop() {
            let (forks, any_fits) = below[place];
            if !any_fits {
                cut.whole = false;
            } else if trail.length + forks <= BITS {
                cut.add_unit(term, place, register, trail);
            } else {
                let (fork, right) = (places[place].as_fork(), cut.registers_end);
                cut.steps.push(Step::above(fork, register, right));
                cut.registers_end += 1;
                cut.bytes += size_of::<Step>();
                for (child, register, mut trail) in children(term, place, trail, [register, right])
                {
                    trail.clear[fork.slot as usize] = 1 << fork.slot;
                    waiting.push((child, register, trail));
                }
            }
            if cut.bytes > memory {
                return None;
            }
        }
        (!cut.units.is_empty()).then_some(cut)
    }

    fn add_unit(&mut self, term: Term<'_>, root: usize, register: usize, trail: Trail) {
        let mut unit = Unit { register, bits: trail.length, leaves: Vec::new() };
        let mut waiting = vec![(root, trail)];
        while let Some((place, trail)) = waiting.pop() {
            let Some(fork) = &term.shape.places[place].fork else {
                unit.leaves.push((trail, term.values[place]));
                continue;
            };
            let bit = 1 << unit.bits;
            unit.bits += 1;
            self.steps.push(Step::inside(fork, register, bit));
            for (child, (clear, set), mut trail) in
                children(term, place, trail, [(bit, 0), (0, bit)])
            {
                trail.clear[fork.slot as usize] |= clear;
                trail.set[fork.slot as usize] |= set;
                waiting.push((child, trail));
            }
        }
        self.bytes += (size_of::<Entry>() << unit.bits) + UNIT_OVERHEAD;
        self.tabulated[root] = true;
        self.units.push(unit);
    }
}

/// The left and the right child of a fork whose slot fits, each with its tag and its trail.
fn children<T: Copy>(
    term: Term<'_>,
    place: usize,
    trail: Trail,
    tags: [T; 2],
) -> [(usize, T, Trail); 2] {
    let fork = term.shape.places[place].as_fork();
    let slot = fork.slot as usize;
    [0, 1].map(|side| {
        let mut trail = trail;
        trail.length = trail.length.max(slot + 1);
        trail.features[slot] = fork.feature;
        trail.shares[slot] *= fork.shares[side];
        ([place + 1, fork.right as usize][side], tags[side], trail)
    })
}
