#![doc = include_str!("../README.md")]
#![warn(clippy::wildcard_enum_match_arm)]

mod dispatch;
mod empty_columns;
mod failing_rows;
mod method;
mod mixtures;
mod prepared;
mod request;
mod subject;

pub use empty_columns::EmptyColumns;
pub use failing_rows::{OnError, RowFailure, is_fault_of_a_row, isolate_failures};
pub use method::{Answer, Method};
pub use mixtures::with_mixtures;
pub use prepared::{Prepared, Reference};
pub use request::Request;
pub use subject::{FrontEnd, SharedModel, Subject, default_scale, offered_scales};
