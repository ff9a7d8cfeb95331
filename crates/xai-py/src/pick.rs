//! Submodular pick among records.

use pyo3::prelude::*;
use xai_core::{Error, Explanation};
use xai_lime::SubmodularPick;

use crate::{errors::Raises, json};

/// The pick, as JSON.
#[pyfunction]
pub fn pick(py: Python<'_>, records: Vec<String>, budget: usize, top: usize) -> Raises<String> {
    py.detach(|| {
        let explanations = json::explanations(&records)?;
        let shares: Option<Vec<_>> = explanations.iter().map(Explanation::attribution).collect();
        let cause = "a pick needs attributions, and an anchor has none";
        let shares = shares.ok_or_else(|| Error::Unsupported(cause.into()))?;
        let shares = Vec::from_iter(shares.into_iter().map(xai_report::internal::without_rest));
        let shares = shares.iter().map(|listed| &**listed);
        Ok(json::write(&SubmodularPick::new(budget).top_features(top).among(shares)?))
    })
}
