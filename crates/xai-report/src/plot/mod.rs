//! The plots.

mod scatter;

pub use scatter::Scatter;
