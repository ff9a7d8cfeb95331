//! Tests of the crates together.

mod battery;
mod compare;
mod layout;
mod masked;
mod released;
mod reproduce;
mod stored;
mod targets;
