//! The leaf that each row of a block reaches in one tree.
//!
//! Number the leaves from left to right, and call the rows that end in leaf m or a later one
//! *onwards from m*. Each branch is the border between two neighbouring leaves, and gives one such
//! set from two that its ancestors gave. In a Gray code, one bit flips at each border, so bit k of
//! every row's leaf is the exclusive or of the sets at the borders that flip it.

use std::ops::Range;

use super::rows::{BLOCK_ROWS, Rows, bytes_of};
use crate::{Node, Tree, internal::simd::from_fn};

/// A branch over the leaves `first..end`, of which those from `border` on are to its right.
#[derive(Debug, Clone, Copy)]
struct Branch {
    answer: u32,
    first: u16,
    border: u16,
    end: u16,
    bit: u8,
}

#[derive(Debug)]
pub(super) struct SlicedTree {
    /// Parents come first.
    branches: Vec<Branch>,
    outputs: Range<usize>,
    /// For each output, the leaves' values by their Gray codes.
    values: Vec<f64>,
}

impl SlicedTree {
    /// `answers` gives the slot of each of the tree's splits in turn.
    pub fn new(tree: &Tree, answers: &mut impl Iterator<Item = u32>) -> Self {
        let nodes = tree.nodes();
        let mut leaves = vec![1_u16; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Node::Branch { left, right, .. } = *node {
                leaves[index] = leaves[left] + leaves[right];
            }
        }
        let codes = usize::from(leaves[0]).next_power_of_two();
        let (mut branches, mut values) = (Vec::new(), vec![0.0; codes * tree.outputs().len()]);
        let mut firsts = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let first = firsts[index];
            match node {
                Node::Leaf { values: own, .. } => {
                    let places = values.iter_mut().skip((first ^ first >> 1).into()).step_by(codes);
                    places.zip(own).for_each(|(place, &value)| *place = value);
                }
                &Node::Branch { left, right, .. } => {
                    let (border, end) = (first + leaves[left], first + leaves[index]);
                    (firsts[left], firsts[right]) = (first, border);
                    let answer = answers.next().expect("each split has a slot");
                    let bit = border.trailing_zeros() as u8;
                    branches.push(Branch { answer, first, border, end, bit });
                }
            }
        }
        Self { branches, outputs: tree.outputs(), values }
    }

    /// Adds the leaves of the block's first `rows` rows to their sums.
    #[inline(always)]
    pub fn add(
        &self,
        answers: &[Rows],
        rows: usize,
        sums: &mut [[f64; BLOCK_ROWS]],
        onwards: &mut Vec<Rows>,
    ) {
        let leaves = self.branches.len() + 1;
        onwards.resize(onwards.len().max(leaves + 1), Rows::NONE);
        (onwards[0], onwards[leaves]) = (!Rows::NONE, Rows::NONE);
        let mut bits = [[Rows::NONE; 8]; 2];
        for &Branch { answer, first, border, end, bit } in &self.branches {
            let rightwards = onwards[usize::from(first)] & !answers[answer as usize];
            let from_border = rightwards | onwards[usize::from(end)];
            onwards[usize::from(border)] = from_border;
            let bit = &mut bits.as_flattened_mut()[usize::from(bit % 16)];
            *bit = *bit ^ from_border;
        }

        let low = bytes_of(&bits[0]);
        let high = (leaves > 256).then(
            #[inline(always)]
            || bytes_of(&bits[1]),
        );
        let tables = self.values.chunks_exact(leaves.next_power_of_two());
        for (sums, values) in sums[self.outputs.clone()].iter_mut().zip(tables) {
            // Rows past the last reach some leaf too, so eight can always be added at a time.
            let eights = sums.as_chunks_mut::<8>().0.iter_mut().take(rows.div_ceil(8));
            for (eight, sums) in eights.enumerate() {
                let codes =
                    |bytes: &[Rows; 8]| bytes[eight / 8 % 8].words()[eight % 8].to_le_bytes();
                match &high {
                    None => add_eight(sums, values, codes(&low), [0; 8]),
                    Some(high) => add_eight(sums, values, codes(&low), codes(high)),
                }
            }
        }
    }
}

#[inline(always)]
fn add_eight(sums: &mut [f64; 8], values: &[f64], low: [u8; 8], high: [u8; 8]) {
    let found: [f64; 8] =
        from_fn(|row| values[usize::from(u16::from_le_bytes([low[row], high[row]]))]);
    *sums = from_fn(|row| sums[row] + found[row]);
}
