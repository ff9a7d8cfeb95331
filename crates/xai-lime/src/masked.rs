//! LIME for texts and images.

use ndarray::Array2;
use rand::{RngExt, seq::index};
use xai_core::{
    Error, InputModel, Masker, Model, Result, Surrogate,
    internal::{
        batch::Wanted,
        construct,
        contract::Contract,
        evaluator::Evaluator,
        masked::{Masked, PRESENT},
        predicate::Predicate,
        random::{Stream, StreamKey},
    },
};

use crate::{
    LimeBuilder, Selection, SurrogateKind, encoding::Encoding, kernel::Distance, local::Locality,
    samples::Samples,
};

impl LimeBuilder {
    /// Explains one text, image or other input that `masker` has split into parts.
    ///
    /// As in Ribeiro and others' paper: each sample hides a uniformly random number of parts, and
    /// is weighted by its cosine distance from the whole input. Unless they are set, the kernel's
    /// width is 0.25, features are chosen by the Lasso path, and the fit is plain least squares.
    /// [`sampling`](Self::sampling) plays no part.
    ///
    /// # Errors
    /// If a setting is out of range, there are no parts or more than 2,000, the surrogate is
    /// additive, or the model fails.
    pub fn explain_masked<K: Masker>(
        &self,
        model: &impl InputModel<K::Input>,
        masker: &K,
    ) -> Result<Surrogate> {
        if self.surrogate == SurrogateKind::Additive {
            let cause = "an additive surrogate explains only tables; a word, a superpixel or an \
                         entry of a wide sparse row is either there or hidden, so use the linear one";
            return Err(Error::Unsupported(cause.into()));
        }
        let (masked, mut settings) = (Masked::new(model, masker)?, self.clone());
        let (schema, parts) = (masked.schema(), masker.parts().len());
        settings.resources.rendered_bytes = masker.input_bytes();
        if settings.selection == Selection::Auto {
            settings.selection = Selection::LassoPath;
        }
        settings.complete(parts, 0.25, 0.0)?;
        let evaluator = Evaluator::new(&masked, schema, &settings.resources)?;
        let target = construct::target_index(&settings.target, masked.outputs())?;
        let contract = Contract::new(&evaluator, &masked.uniform_row(false)?)?;
        let (whole, noise) = contract.score(&evaluator, &masked.uniform_row(true)?)?;
        let (row, output) = (whole.cells(0), Wanted::One(target).of(&whole, 0)[0]);

        let masks = draw_masks(
            settings.all_samples(),
            parts,
            &mut StreamKey::new(settings.seed, "lime masks").stream(),
        );
        let scores = evaluator.score(masks.view())?;
        let samples = Samples::new(masks, scores, settings.samples);
        let encodings: Vec<_> = (0..parts)
            .map(|part| Encoding::Holds(vec![Predicate::same_as(part, PRESENT)]))
            .collect();

        let (name, scale) = (masked.outputs().names()[output].clone(), masked.outputs().scale());
        let mut attribution = construct::attribution(schema, row, name, scale, settings.describe());
        attribution.prediction = whole.scores(0)[output];
        masked.locate(&mut attribution);
        let locality =
            Locality::new(schema, &settings, &samples, row, &encodings, Distance::Cosine);
        let mut surrogate =
            locality.explain([(output, attribution)], &settings.resources)?.remove(0);
        noise.inspect(|noise| noise.withhold_errors(&mut surrogate.attribution));
        settings.resources.count_explained(1);
        Ok(surrogate)
    }
}

fn draw_masks(count: usize, parts: usize, stream: &mut Stream) -> Array2<f64> {
    let mut masks = Array2::from_elem((count, parts), PRESENT);
    for mut mask in masks.rows_mut() {
        let hidden = stream.random_range(0..=parts);
        index::sample(stream, parts, hidden).into_iter().for_each(|part| mask[part] = 0.0);
    }
    masks
}
