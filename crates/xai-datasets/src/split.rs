//! Dividing a data set into a training part and a test part.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use xai_core::internal::{
    random::StreamKey,
    settings::{require, require_between},
};

use crate::{Dataset, Result};

/// Two parts of a [`Dataset`], each in random order, that together hold every row once.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrainTest {
    /// The rows to fit on.
    pub train: Dataset,
    /// The rows held out.
    pub test: Dataset,
    /// For each row of `train`, its position in the whole set.
    pub train_rows: Vec<usize>,
    /// For each row of `test`, its position in the whole set.
    pub test_rows: Vec<usize>,
}

impl Dataset {
    /// Draws `train_rows` rows to train on, without regard to class, and holds out the rest.
    ///
    /// # Errors
    /// If either part would be empty.
    pub fn split(&self, train_rows: usize, seed: u64) -> Result<TrainTest> {
        self.split_keeping(train_rows, seed, &[])
    }

    /// As [`Dataset::split`], but the rows `in_test`, counted from 0, are never trained on.
    ///
    /// # Errors
    /// If either part would be empty, or a row of `in_test` does not exist or has no room.
    pub fn split_keeping(
        &self,
        train_rows: usize,
        seed: u64,
        in_test: &[usize],
    ) -> Result<TrainTest> {
        let rows = self.table().len();
        require(rows >= 2, "the number of rows to split", rows, "at least 2")?;
        let kept = BTreeSet::from_iter(in_test.iter().copied());
        if let Some(&last) = kept.last() {
            require_between("a row to keep in the test part", last, 0, rows - 1)?;
        }
        require_between("the number of rows kept in the test part", kept.len(), 0, rows - 1)?;
        require_between("train_rows", train_rows, 1, rows - kept.len().max(1))?;

        let mut order: Vec<usize> = (0..rows).collect();
        order.shuffle(&mut StreamKey::new(seed, "split").stream());
        let (mut train, mut test) = (Vec::new(), Vec::new());
        for row in order {
            let trains = train.len() < train_rows && !kept.contains(&row);
            if trains { train.push(row) } else { test.push(row) }
        }
        Ok(TrainTest {
            train: self.select(train.iter().copied())?,
            test: self.select(test.iter().copied())?,
            train_rows: train,
            test_rows: test,
        })
    }
}
