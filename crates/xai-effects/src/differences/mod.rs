//! Differences between groups of rows and between models, split among the features.

mod change;
mod gap;
mod grouping;
mod parts;
mod shares;

pub use self::{
    change::change,
    gap::{gaps, overall},
    grouping::Grouping,
};
