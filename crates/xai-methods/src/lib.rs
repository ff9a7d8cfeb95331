#![doc = include_str!("../README.md")]
#![warn(clippy::wildcard_enum_match_arm)]

mod combinations;
mod deep;
mod dispatch;
mod empty_columns;
mod exact;
mod failing_rows;
mod method;
mod mixtures;
mod preparation;
mod prepared;
mod request;
pub mod review;
mod shipped;
mod subject;
pub mod wide;

pub use empty_columns::EmptyColumns;
pub use exact::{Exact, Interacting};
pub use failing_rows::{OnError, RowFailure, is_fault_of_a_row, isolate_among, isolate_failures};
pub use method::{Answer, Method};
pub use mixtures::{trials, with_mixtures};
pub use preparation::{Admission, Preparation, PreparedCells};
pub use prepared::{Prepared, Reference, RowNotes};
pub use request::Request;
pub use shipped::{Line, Step};
pub use subject::{FrontEnd, SharedModel, Subject, default_scale, offered_scales};
