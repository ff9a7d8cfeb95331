//! A yes-or-no question about several columns.
//!
//! Each part of a question turns one cell into a term. The terms add up, wrapping around, to a key,
//! and the answer is looked up by that key. Because the key is a sum, the key of a row that mixes two
//! rows is the sum of what each of them supplies.

use std::sync::Arc;

use super::Reading;

/// A question with at most this many combinations of codes gets a list of all its answers.
const MOST_LISTED: usize = 1 << 16;

/// The positions of some keys.
pub type KeyIndex = foldhash::HashMap<u64, u32>;

/// One term of a key: a weight times the label of a cell's code.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    /// The index of the [`Reading`] that gives the code.
    pub reading: usize,
    /// What the label is multiplied by.
    pub weight: u64,
}

/// A question that is answered by the sum of its parts' terms.
#[derive(Debug, Clone)]
pub struct Question {
    parts: Vec<Part>,
    /// The position of each key's answer, with the last answer for all other keys. Without an index,
    /// each code is its own label and each key is its own position, which is several times quicker.
    index: Option<Arc<KeyIndex>>,
    answers: Arc<[bool]>,
}

impl Question {
    /// Asks whether a reading of two codes gives the second.
    pub fn of_one(reading: usize) -> Self {
        Self {
            parts: vec![Part { reading, weight: 1 }],
            index: None,
            answers: [false, true].into(),
        }
    }

    /// `answers` has one for each position in `index`, and last the answer for any other key.
    ///
    /// The answers of all combinations are listed if they are few and fit in `spare_bytes`, from
    /// which their number is then taken.
    pub fn new(
        mut parts: Vec<Part>,
        (index, answers): (Arc<KeyIndex>, Arc<[bool]>),
        readings: &[Reading],
        spare_bytes: &mut usize,
    ) -> Self {
        let labels = |part: &Part| readings[part.reading].labels();
        let count = parts.iter().fold(1, |count, part| labels(part).len().saturating_mul(count));
        if count > MOST_LISTED.min(*spare_bytes) {
            return Self { parts, index: Some(index), answers };
        }
        *spare_bytes -= count;
        let mut keys = vec![0_u64];
        for part in &mut parts {
            let terms = labels(part).iter().map(|label| label.wrapping_mul(part.weight));
            let longer = terms.flat_map(|term| keys.iter().map(move |key| key.wrapping_add(term)));
            let longer = longer.collect();
            part.weight = keys.len() as u64;
            keys = longer;
        }
        let answers = keys.iter().map(|&key| look_up(&index, &answers, key)).collect();
        Self { parts, index: None, answers }
    }

    /// The parts whose terms make the key.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Adds to each key the term that one of the question's parts has for the code in its place.
    #[inline(always)]
    pub fn add_terms(&self, part: Part, readings: &[Reading], codes: &[u32], keys: &mut [u64]) {
        let pairs = keys.iter_mut().zip(codes);
        if self.index.is_none() {
            // A product of two 32-bit numbers has a vector instruction, and these weights are small.
            let weight = u64::from(part.weight as u32);
            for (key, &code) in pairs {
                *key = key.wrapping_add(weight * u64::from(code));
            }
        } else {
            let labels = readings[part.reading].labels();
            for (key, &code) in pairs {
                *key = key.wrapping_add(part.weight.wrapping_mul(labels[code as usize]));
            }
        }
    }

    /// Sets `bit` of each mark for which the answer to `shared` plus the key in its place is yes.
    #[inline(always)]
    pub fn mark(&self, shared: u64, keys: &[u64], bit: usize, marks: &mut [u16]) {
        let pairs = marks.iter_mut().zip(keys);
        match &self.index {
            None => {
                let answers = &self.answers[shared as usize..];
                for (mark, &key) in pairs {
                    *mark |= u16::from(answers[key as usize]) << (bit % 16);
                }
            }
            Some(index) => {
                for (mark, &key) in pairs {
                    let answer = look_up(index, &self.answers, key.wrapping_add(shared));
                    *mark |= u16::from(answer) << (bit % 16);
                }
            }
        }
    }
}

#[inline(always)]
fn look_up(index: &KeyIndex, answers: &[bool], key: u64) -> bool {
    answers[index.get(&key).map_or(answers.len() - 1, |&position| position as usize)]
}
