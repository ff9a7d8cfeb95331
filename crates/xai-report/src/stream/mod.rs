//! Keeping track of any number of rows in bounded memory.

mod frequent;
mod sample;
mod sum;

pub(crate) use frequent::Frequent;
pub(crate) use sample::{Lot, Sample};
pub(crate) use sum::Sum;
