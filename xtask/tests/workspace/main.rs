//! Tests of the crates together.

mod agreement;
mod battery;
mod compare;
mod layout;
mod masked;
mod released;
mod released_programs;
mod reproduce;
mod stored;
mod targets;
