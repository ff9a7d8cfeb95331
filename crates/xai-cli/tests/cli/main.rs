//! Runs the real binary.

mod explain;
mod files;
mod harness;
mod reasons;
mod refusals;
mod tables;
