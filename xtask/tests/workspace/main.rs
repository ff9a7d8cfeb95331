//! Tests of the crates together.

mod battery;
mod compare;
mod contract;
mod layout;
mod masked;
mod mixed_versions;
mod released;
mod reproduce;
mod row_check;
mod settings;
mod stored;
mod targets;
