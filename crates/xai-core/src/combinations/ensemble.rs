//! A sum of plain trees and of trees with combinations, as a model.

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2};

use super::SymmetricTrees;
use crate::{Model, ModelError, Outputs, Result, Schema, TreeEnsemble, TreeLink};

/// A sum of trees in which a split may ask about a combination of columns, as CatBoost's do: "is
/// this pair of a job and a city one that has often defaulted?" Cheap to clone.
///
/// A [`TreeEnsemble`] cannot hold such a split. This model has the same raw sums, link and outputs
/// as one. `xai-models` makes it from a CatBoost file, and `xai-shap` gives its exact Shapley values.
#[derive(Clone)]
pub struct CombinationEnsemble {
    /// The trees that need no combination, with the whole model's base, link and outputs.
    plain: TreeEnsemble,
    plain_margins: TreeEnsemble,
    symmetric: Arc<SymmetricTrees>,
}

impl CombinationEnsemble {
    pub(crate) fn new(plain: TreeEnsemble, symmetric: Arc<SymmetricTrees>) -> Self {
        Self { plain_margins: plain.margins(), plain, symmetric }
    }

    pub(crate) fn halves(&self) -> (&TreeEnsemble, &SymmetricTrees) {
        (&self.plain, &self.symmetric)
    }

    /// The columns that it takes.
    pub fn schema(&self) -> &Schema {
        self.plain.schema()
    }

    /// The function from raw sums to outputs.
    pub fn link(&self) -> TreeLink {
        self.plain.link()
    }

    /// The model of the raw sums, which shares these trees, as in [`TreeEnsemble::margins`].
    #[must_use]
    pub fn margins(&self) -> Self {
        Self::new(self.plain_margins.clone(), self.symmetric.clone())
    }
}

impl Model for CombinationEnsemble {
    fn outputs(&self) -> &Outputs {
        self.plain.outputs()
    }

    /// One column for each raw sum.
    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let mut answer = self.plain_margins.predict(rows)?;
        let count = answer.ncols();
        let sums = answer.as_slice_mut().expect("trees answer row by row");
        self.symmetric.add(rows, sums);
        sums.chunks_exact_mut(count).for_each(|row| self.link().apply(row));
        Ok(answer)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.plain.check_schema(schema)
    }
}

impl fmt::Debug for CombinationEnsemble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CombinationEnsemble")
            .field("outputs", self.outputs())
            .field("link", &self.link())
            .field("trees", &(self.plain.trees().len() + self.symmetric.trees.len()))
            .finish_non_exhaustive()
    }
}
