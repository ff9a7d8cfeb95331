//! Tests of the crates together.

mod agreement;
mod battery;
mod compare;
mod contract;
mod failing_rows;
mod layout;
mod masked;
mod mixed_versions;
mod released;
mod released_programs;
mod released_v2;
mod reproduce;
mod row_check;
mod settings;
mod stored;
mod targets;
mod weights;
