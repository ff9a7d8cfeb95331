//! The model-agnostic estimators against brute force and closed forms.

mod axioms;
mod error_bars;
mod oracle;
mod pitfalls;
mod settings;
