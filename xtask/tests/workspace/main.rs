//! Tests of the crates together.

mod battery;
mod layout;
mod reproduce;
mod stored;
mod targets;
