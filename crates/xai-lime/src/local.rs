//! One row's surrogates, from scored samples.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView2, s};
use xai_core::{
    Attribution, Result, Schema, Surrogate, SurrogateModel,
    internal::{construct, stats::t_95},
};

use crate::{
    LimeBuilder, SurrogateKind,
    encoding::{Encoding, encode, rows_of},
    fidelity::{Spreads, judge},
    kernel::{Distance, Weights},
    linear::{Line, Regression},
    tree::{CodedPoints, Tree},
};

/// Points with the model's scores. The first `fitted` are for fitting, and the rest held out.
#[derive(Debug, Clone)]
pub(crate) struct Samples {
    pub points: Array2<f64>,
    pub scores: Array2<f64>,
    fitted: usize,
    coded: OnceLock<CodedPoints>,
}

impl Samples {
    pub fn new(points: Array2<f64>, scores: Array2<f64>, fitted: usize) -> Self {
        Self { points, scores, fitted, coded: OnceLock::new() }
    }

    fn held_out_points(&self) -> ArrayView2<'_, f64> {
        self.points.slice(s![self.fitted.., ..])
    }
}

/// The samples as seen from one row.
pub(crate) struct Locality<'a> {
    schema: &'a Schema,
    settings: &'a LimeBuilder,
    samples: &'a Samples,
    row: &'a [f64],
    encodings: &'a [Encoding],
    encoded_row: Array1<f64>,
    design: Array2<f64>,
    weights: Weights,
    held_out_weights: Weights,
    regression: OnceLock<Regression>,
}

/// What either kind of surrogate hands on to be judged.
struct Fitted {
    model: SurrogateModel,
    held_out: Vec<f64>,
    parameters: usize,
    ridge: f64,
}

impl<'a> Locality<'a> {
    pub fn new(
        schema: &'a Schema,
        settings: &'a LimeBuilder,
        samples: &'a Samples,
        row: &'a [f64],
        encodings: &'a [Encoding],
        distance: Distance,
    ) -> Self {
        let encoded_row: Array1<f64> = encodings.iter().map(|encoding| encoding.of(row)).collect();
        let design = encode(encodings, samples.points.view());
        let centre = encoded_row.as_slice().expect("a new array is contiguous");
        let distances: Vec<f64> =
            rows_of(&design.view()).map(|sample| distance.squared(sample, centre)).collect();
        let (fitted, held_out) = distances.split_at(samples.fitted);
        let width = settings.kernel_width.expect("the builder fills in the width");
        let [weights, held_out_weights] =
            [fitted, held_out].map(|part| settings.kernel.weights(width, part));
        let regression = OnceLock::new();
        Self {
            schema,
            settings,
            samples,
            row,
            encodings,
            encoded_row,
            design,
            weights,
            held_out_weights,
            regression,
        }
    }

    /// Fits one output, and completes its `attribution`, which has the model's prediction.
    pub fn explain(&self, output: usize, mut attribution: Attribution) -> Result<Surrogate> {
        let outputs = self.samples.scores.column(output).to_vec();
        let (fitting, held_out) = outputs.split_at(self.samples.fitted);
        let fitted = match self.settings.surrogate {
            SurrogateKind::Linear => self.fit_line(fitting, &mut attribution)?,
            SurrogateKind::Tree => self.fit_tree(fitting, &mut attribution),
        };
        let spreads = Spreads::new(held_out, &fitted.held_out, &self.held_out_weights.relative);
        let error =
            attribution.base + attribution.values().iter().sum::<f64>() - attribution.prediction;
        let (fidelity, warnings) =
            judge(&spreads, error, &self.weights, fitted.parameters, fitted.ridge);
        attribution.run.warnings.extend(warnings);
        Ok(construct::surrogate(construct::finite(attribution)?, fidelity, fitted.model))
    }

    fn fit_line(&self, outputs: &[f64], attribution: &mut Attribution) -> Result<Fitted> {
        let LimeBuilder { selection, max_features, ridge, .. } = *self.settings;
        let ridge = ridge.expect("the builder fills in the penalty");
        let (design, held_out) = self.design.view().split_at(ndarray::Axis(0), self.samples.fitted);
        let regression =
            self.regression.get_or_init(|| Regression::new(design, &self.weights.relative));
        let response = regression.response(outputs);
        // The weights were divided by the largest, so the penalties are too.
        let unit = self.weights.largest.recip().min(1e100);
        let columns =
            selection.choose(regression, &response, self.encoded_row.view(), max_features, unit)?;
        let line = regression.fit(&response, columns, ridge * unit)?;

        attribution.base = line.intercept;
        let reach = t_95(self.weights.effective_samples() - line.columns.len() as f64 - 1.0);
        for (place, &column) in line.columns.iter().enumerate() {
            let (feature, value) = (&mut attribution.features[column], self.encoded_row[column]);
            let (error, shrinkage) = (line.std_errors[place], line.shrinkage[place].abs());
            feature.attribution = line.weights[place] * value + 0.0;
            feature.std_error = Some(error * value.abs());
            // A rare level has few samples to resist the penalty, so its weight is too small.
            feature.margin_of_error = Some((error * reach + shrinkage) * value.abs());
        }
        let name_of = |column: usize| self.schema.features()[column].name();
        Ok(Fitted {
            model: linear_model(self.schema, self.encodings, &line, name_of),
            held_out: held_out.rows().into_iter().map(|sample| line.predict(sample)).collect(),
            parameters: line.columns.len() + 1,
            ridge,
        })
    }

    fn fit_tree(&self, outputs: &[f64], attribution: &mut Attribution) -> Fitted {
        let Samples { points, fitted, coded, .. } = self.samples;
        let coded =
            coded.get_or_init(|| CodedPoints::new(self.schema, points.slice(s![..*fitted, ..])));
        let tree = Tree::fit(coded, outputs, &self.weights.relative, self.settings.max_leaves);

        attribution.base = tree.root_value();
        let (owners, mut before) = (construct::feature_of_columns(self.schema), tree.root_value());
        for (predicate, _, after) in tree.path(self.row) {
            attribution.features[owners[predicate.column]].attribution += after - before;
            before = after;
        }
        Fitted {
            model: tree.to_model(self.schema, Some(self.row)),
            held_out: rows_of(&self.samples.held_out_points())
                .map(|point| tree.predict(point))
                .collect(),
            parameters: tree.leaves(),
            ridge: 0.0,
        }
    }
}

/// A line by name, with its largest weights first.
pub(crate) fn linear_model<'a>(
    schema: &Schema,
    encodings: &[Encoding],
    line: &Line,
    name_of: impl Fn(usize) -> &'a str,
) -> SurrogateModel {
    let term = |(place, &column): (usize, &usize)| {
        let basis = encodings[column].to_basis(schema);
        construct::term(
            name_of(column).into(),
            basis,
            line.weights[place] + 0.0,
            line.std_errors[place],
        )
    };
    let mut terms: Vec<_> = line.columns.iter().enumerate().map(term).collect();
    terms.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    construct::linear(line.intercept, terms)
}
