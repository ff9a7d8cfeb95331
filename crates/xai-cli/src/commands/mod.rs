//! A module for each command.

mod demo;
mod evaluate;
mod explain;
mod report;
mod rules;
mod selection;

pub use self::{demo::Demo, evaluate::Evaluate, explain::Explain, report::Report, rules::Rules};
