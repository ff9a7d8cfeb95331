//! The native part of the Python package `xai_rs`. It is private to that package.
//!
//! Cells and scores cross the boundary as arrays. Schemas, settings and explanations cross it as
//! the JSON that the library crates already store.
#![cfg(feature = "python")]

mod errors;
mod explainer;
mod faithfulness;
mod fitted_trees;
mod host;
mod json;
mod model;
mod model_file;
mod table;
mod tree_explainer;
mod views;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        explainer::Explainer,
        faithfulness::Faithfulness,
        fitted_trees::fitted_trees,
        model::Model,
        model_file::ModelFile,
        table::Table,
        tree_explainer::{TreeExplainer, exact_records},
        views::{html, rule, svg, text},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
