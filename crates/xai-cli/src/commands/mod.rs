//! A module for each command.

mod decision;
mod demo;
mod evaluate;
mod explain;
mod interactions;
mod report;
mod review;
mod rules;
mod selection;

pub use self::{
    decision::Decision, demo::Demo, evaluate::Evaluate, explain::Explain,
    interactions::Interactions, report::Report, review::Review, rules::Rules,
};
