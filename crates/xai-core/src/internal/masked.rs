//! A masker and its model as a model of rows, with one on/off column per part. That is all that
//! the algorithms see of a text or an image.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::settings::require;
use crate::{
    Anchor, Attribution, Column, Error, InputModel, Masker, Model, ModelError, Outputs, Result,
    Run, Schema, Table,
};

/// The cell of a part that is shown. A hidden one's is 0.
pub const PRESENT: f64 = 1.0;
/// The methods' work grows with the square of the number of parts.
const MOST_PARTS: usize = 2000;

/// A model of masks.
pub struct Masked<'a, K: Masker> {
    model: &'a dyn InputModel<K::Input>,
    masker: &'a K,
    schema: Schema,
}

impl<'a, K: Masker> Masked<'a, K> {
    /// Fails if there are no parts, too many, or two of one name.
    pub fn new(model: &'a dyn InputModel<K::Input>, masker: &'a K) -> Result<Self> {
        let parts = masker.parts();
        if parts.is_empty() {
            return Err(Error::Unsupported(
                "the input has no words or other parts to explain".into(),
            ));
        }
        require(
            parts.len() <= MOST_PARTS,
            "the number of parts",
            parts.len(),
            format_args!("at most {MOST_PARTS}"),
        )?;
        let columns =
            parts.iter().map(|part| Column::categorical(&part.name, ["absent", "present"]));
        Ok(Self { model, masker, schema: Schema::new(columns)? })
    }

    /// A column per part.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// One row: the input itself if `present`, and else the input with every part hidden.
    pub fn uniform_row(&self, present: bool) -> Result<Table> {
        Table::from_rows(self.schema.clone(), [vec![f64::from(present); self.masker.parts().len()]])
    }

    fn describe(&self, run: &mut Run) {
        run.warnings.extend(self.masker.warnings());
        // It would tell one input from another, and not one model from another.
        run.fingerprint = None;
    }

    /// Gives each feature its part's spans, and the run the masker's warnings.
    pub fn locate(&self, attribution: &mut Attribution) {
        self.describe(&mut attribution.run);
        for (feature, part) in attribution.features.iter_mut().zip(self.masker.parts()) {
            feature.spans.clone_from(&part.spans);
        }
    }

    /// Gives each of a rule's features its part's spans, and the run the masker's warnings.
    pub fn locate_rule(&self, anchor: &mut Anchor) -> Result<()> {
        self.describe(&mut anchor.run);
        anchor.effects.iter_mut().try_for_each(|effect| {
            effect
                .spans
                .clone_from(&self.masker.parts()[self.schema.index_of(&effect.feature)?].spans);
            Ok(())
        })
    }
}

impl<K: Masker> Model for Masked<'_, K> {
    fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let masker = self.masker;
        let render =
            |row| masker.render(&Vec::from_iter(rows.row(row).iter().map(|&cell| cell == PRESENT)));
        self.model.predict(&(0..rows.nrows()).into_par_iter().map(render).collect::<Vec<_>>())
    }
}
