//! Trees that ask every row the same questions, and the prediction of a batch with them.

use ndarray::{ArrayView2, Axis};

use super::{Question, Reading};
use crate::internal::simd::Instructions;

/// The most rows that are predicted together.
const BLOCK_ROWS: usize = 256;

/// A block is made smaller if its codes and answers would come to more than this many.
const BLOCK_NUMBERS: usize = 1 << 22;

/// A tree that asks one question at each level, whatever the answers above.
#[derive(Debug, Clone)]
pub struct SymmetricTree {
    /// The indices of at most 16 questions. A yes to question i sets bit i of the leaf's number.
    pub questions: Vec<usize>,
    /// For each raw sum in turn, the values of all the leaves.
    pub values: Vec<f64>,
}

impl SymmetricTree {
    /// For each raw sum, the values of the leaves by their numbers.
    #[inline(always)]
    pub fn values_by_sum(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(1 << self.questions.len())
    }
}

/// Symmetric trees, with the questions and readings that they share.
#[derive(Debug, Clone, Default)]
pub struct SymmetricTrees {
    /// What the questions' parts refer to.
    pub readings: Vec<Reading>,
    /// What the trees refer to.
    pub questions: Vec<Question>,
    /// The trees, in the order that they are added.
    pub trees: Vec<SymmetricTree>,
}

impl SymmetricTrees {
    /// Adds each row's leaves to its raw sums, which are given row after row.
    pub fn add(&self, rows: ArrayView2<'_, f64>, sums: &mut [f64]) {
        if rows.is_empty() {
            return;
        }
        let count = sums.len() / rows.nrows();
        let fitting = BLOCK_NUMBERS / (1 + self.readings.len() + self.questions.len());
        let size = fitting.clamp(1, BLOCK_ROWS.min(rows.nrows()));
        let mut codes = vec![0; self.readings.len() * size];
        let mut answers = vec![0; self.questions.len() * size];
        for (rows, sums) in rows.axis_chunks_iter(Axis(0), size).zip(sums.chunks_mut(size * count))
        {
            let columns = Vec::from_iter(rows.t().iter().copied());
            Instructions::Widest.run(
                #[inline(always)]
                || {
                    self.answer(&columns, rows.nrows(), &mut codes, &mut answers);
                    self.add_leaves(&answers, rows.nrows(), sums);
                },
            );
        }
    }

    /// Answers each question, as 0 or 1, for a block of `rows` rows that is given column by column.
    #[inline(always)]
    fn answer(&self, columns: &[f64], rows: usize, codes: &mut [u32], answers: &mut [u16]) {
        for (reading, codes) in self.readings.iter().zip(codes.chunks_exact_mut(rows)) {
            reading.read(&columns[reading.column() * rows..][..rows], codes);
        }
        let keys = &mut [0; BLOCK_ROWS][..rows];
        for (question, answers) in self.questions.iter().zip(answers.chunks_exact_mut(rows)) {
            keys.fill(0);
            for &part in question.parts() {
                question.add_terms(part, &self.readings, &codes[part.reading * rows..], keys);
            }
            answers.fill(0);
            question.mark(0, keys, 0, answers);
        }
    }

    #[inline(always)]
    fn add_leaves(&self, answers: &[u16], rows: usize, sums: &mut [f64]) {
        let (leaves, count) = (&mut [0_u16; BLOCK_ROWS][..rows], sums.len() / rows);
        let mut by_sum = vec![0.0; sums.len()];
        for tree in &self.trees {
            leaves.fill(0);
            for (bit, question) in tree.questions.iter().enumerate() {
                for (leaf, answer) in leaves.iter_mut().zip(&answers[question * rows..]) {
                    *leaf |= answer << (bit % 16);
                }
            }
            for (totals, values) in by_sum.chunks_exact_mut(rows).zip(tree.values_by_sum()) {
                for (total, &leaf) in totals.iter_mut().zip(&*leaves) {
                    *total += values[usize::from(leaf)];
                }
            }
        }
        for (place, sum) in sums.iter_mut().enumerate() {
            *sum += by_sum[place % count * rows + place / count];
        }
    }
}
