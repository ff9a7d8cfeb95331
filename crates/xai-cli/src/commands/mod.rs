//! A module for each command.

mod explain;
mod selection;

pub use explain::Explain;
