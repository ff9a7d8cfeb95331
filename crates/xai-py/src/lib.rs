//! The native part of the Python package `xai_rs`. It is private to that package.
//!
//! Cells and scores cross the boundary as arrays. Schemas, settings and explanations cross it as
//! the JSON that the library crates already store.
#![cfg(feature = "python")]

mod arrays;
mod errors;
mod explainer;
mod faithfulness;
mod figure;
mod fitted_line;
mod fitted_network;
mod fitted_trees;
mod host;
mod json;
mod masker;
mod model;
mod model_file;
mod packed;
mod pairs;
mod pick;
mod preparation;
mod reasons;
mod request;
mod review;
mod rows;
mod table;
mod views;
mod wide;
mod wide_records;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        arrays::{attribution_arrays, value_arrays},
        explainer::{Explainer, exact_records},
        faithfulness::Faithfulness,
        figure::{Picture, picture},
        fitted_line::fitted_line,
        fitted_network::fitted_network,
        fitted_trees::fitted_trees,
        masker::Masker,
        model::Model,
        model_file::{ModelFile, find_onnx_runtime_in},
        packed::Records,
        pairs::Pairs,
        pick::pick,
        preparation::{Admission, Preparation},
        reasons::{ReasonCodes, reason_columns, reasons_text},
        request::{Request, default_output, margin_outputs, offered_scales, settings},
        review::{FindingViews, Reviewer},
        rows::{failing_rows, joined_id, row_label},
        table::Table,
        views::{
            checked_record, decision_page, highlighted_text, html, image_overlay, left_out,
            require_warning_kind, rule, rule_set_html, rule_set_text, text,
        },
        wide::{SparseModel, SparseRows, WideExplainer},
        wide_records::{listed_record, wide_html},
    };

    #[pymodule_export]
    const WIDEST_TABLE: usize = xai_methods::wide::WIDEST_TABLE;

    #[pymodule_export]
    const LISTED: usize = xai_methods::wide::LISTED;

    #[pymodule_export]
    const OTHER_FEATURES: &str = xai_report::internal::OTHER_FEATURES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
