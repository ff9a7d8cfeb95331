//! A linear model, as a sum of one term for each input column.

use std::sync::Arc;

use xai_core::{
    Error, Model, ModelError, Outputs, Result, Scale, Schema,
    internal::{
        columns::require_same_columns,
        form::{Form, Source, Terms},
    },
    ndarray::{Array1, Array2, ArrayView2},
};

use crate::{Preparation, preparation::Entry};

/// Intercepts plus weights times columns, which may be prepared ones.
///
/// It has one sum for each output, or for two classes the second one's margin alone.
#[derive(Clone)]
pub struct Line {
    schema: Schema,
    outputs: Outputs,
    intercepts: Array1<f64>,
    /// The weighted columns × the sums.
    weights: Array2<f64>,
    /// For a weighted column of levels, how much more than the first level each one counts as.
    numbers: Vec<Option<Vec<f64>>>,
    preparation: Option<Arc<Preparation>>,
}

impl Line {
    /// `weights` are columns × sums, and `numbers` gives what each level stands for in a column that
    /// has levels.
    ///
    /// # Errors
    /// If the sizes do not fit the schema and the outputs.
    pub fn new(
        schema: Schema,
        outputs: Outputs,
        mut intercepts: Array1<f64>,
        weights: Array2<f64>,
        mut numbers: Vec<Option<Vec<f64>>>,
    ) -> Result<Self> {
        let (sums, names) = (intercepts.len(), outputs.names().len());
        let levels = schema.columns().iter().map(|column| column.levels().map(<[_]>::len));
        if weights.dim() != (schema.columns().len(), sums)
            || !levels.eq(numbers.iter().map(|numbers| numbers.as_ref().map(Vec::len)))
            || (sums != names && (sums, names, outputs.scale()) != (1, 2, Scale::Margin))
        {
            return Err(Error::Unsupported(
                "the weights do not fit the columns and classes".into(),
            ));
        }
        // A cell of 0 must add nothing, since a prepared one has no entry.
        for (weights, numbers) in weights.rows().into_iter().zip(&mut numbers) {
            if let Some(&first) = numbers.as_ref().and_then(|numbers| numbers.first()) {
                intercepts.scaled_add(first, &weights);
                numbers.iter_mut().flatten().for_each(|number| *number -= first);
            }
        }
        let weights = weights.as_standard_layout().into_owned();
        Ok(Self { schema, outputs, intercepts, weights, numbers, preparation: None })
    }

    pub(super) fn behind(&self, preparation: &Arc<Preparation>) -> Result<Self> {
        let fits = preparation.owners().len() == self.weights.nrows() && self.preparation.is_none();
        if !fits || preparation.absent() != 0.0 {
            return Err(Error::Unsupported("the weights do not fit the prepared columns".into()));
        }
        let mut intercepts = self.intercepts.to_vec();
        self.add(preparation.constants(), &mut intercepts);
        let (schema, preparation) = (preparation.schema().clone(), Some(preparation.clone()));
        Ok(Self { schema, intercepts: intercepts.into(), preparation, ..self.clone() })
    }

    /// The line whose sum k is `scale` × this one's + `shift`, by the k-th of `maps`.
    pub(super) fn scaled(&self, maps: &[[f64; 2]], outputs: Outputs) -> Self {
        let [scales, shifts] = [0, 1].map(|at| Array1::from_iter(maps.iter().map(|map| map[at])));
        let (intercepts, weights) = (&self.intercepts * &scales + shifts, &self.weights * &scales);
        Self { outputs, intercepts, weights, ..self.clone() }
    }

    pub(crate) fn intercepts(&self) -> &[f64] {
        self.intercepts.as_slice().expect("a vector is contiguous")
    }

    /// The columns × the sums, if each weight multiplies an input column's own cell.
    pub(crate) fn plain_weights(&self) -> Option<ArrayView2<'_, f64>> {
        let is_plain = self.preparation.is_none() && self.numbers.iter().all(Option::is_none);
        is_plain.then(|| self.weights.view())
    }

    /// The numbers that tell one line from another.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = f64> {
        self.weights.iter().copied()
    }

    /// Gives `take` each row's terms: for each input column in turn, what it adds to each sum.
    pub(crate) fn each_row_terms(
        &self,
        rows: ArrayView2<'_, f64>,
        mut take: impl FnMut(&[f64]),
    ) -> Result<()> {
        let (sums, lookup) = (self.intercepts.len(), self.preparation.as_ref().map(|p| p.lookup()));
        let mut terms = vec![0.0; rows.ncols() * sums];
        // Explainers change few cells from one row to the next, so only those are worked out.
        let mut last = vec![None; rows.ncols()];
        for row in rows.rows() {
            for (column, (&cell, last)) in row.iter().zip(&mut last).enumerate() {
                if last.replace(cell.to_bits()) != Some(cell.to_bits()) {
                    let term = &mut terms[column * sums..][..sums];
                    term.fill(0.0);
                    match &lookup {
                        Some(lookup) => self.add(lookup.entries(column, cell)?, term),
                        None => self.add(&[(column, cell)], term),
                    }
                }
            }
            take(&terms);
        }
        Ok(())
    }

    #[inline]
    fn add(&self, entries: &[Entry], sums: &mut [f64]) {
        let weights = self.weights.as_slice().expect("the layout is standard");
        for &(column, cell) in entries {
            let level = self.numbers[column].as_ref().filter(|_| !cell.is_nan());
            let number = level.map_or(cell, |numbers| numbers[cell as usize]);
            let weights = &weights[column * sums.len()..];
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * number);
        }
    }
}

impl Model for Line {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let sums = self.intercepts.len();
        let mut all = Vec::with_capacity(rows.nrows() * sums);
        self.each_row_terms(rows, |terms| {
            let total = |sum: usize| terms[sum..].iter().step_by(sums).sum::<f64>();
            all.extend(self.intercepts().iter().enumerate().map(|(sum, own)| own + total(sum)));
        })?;
        Ok(Array2::from_shape_vec((rows.nrows(), sums), all)?)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        require_same_columns(&self.schema, schema)
    }

    fn form(&self) -> Option<Form> {
        Form::of_sums(Source::Line(Arc::new(self.clone())), self.intercepts.len())
            .giving(&self.outputs)
    }
}

impl Terms for Line {
    fn intercepts(&self) -> Vec<f64> {
        self.intercepts.to_vec()
    }

    fn terms(&self, column: usize, cells: &[f64]) -> Result<Vec<f64>> {
        let (sums, lookup) = (self.intercepts.len(), self.preparation.as_ref().map(|p| p.lookup()));
        let mut terms = vec![0.0; cells.len() * sums];
        for (&cell, term) in cells.iter().zip(terms.chunks_exact_mut(sums)) {
            match &lookup {
                Some(lookup) => self.add(lookup.entries(column, cell)?, term),
                None => self.add(&[(column, cell)], term),
            }
        }
        Ok(terms)
    }
}
