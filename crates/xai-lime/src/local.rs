//! One row's surrogates, from scored samples.

use ndarray::Array1;
use xai_core::{
    Attribution, Result, Schema, Surrogate, SurrogateModel,
    internal::{construct, evaluator::Resources, stats::t_95},
};

use crate::{
    LimeBuilder, SurrogateKind,
    design::Design,
    encoding::{Encoding, rows_of},
    fidelity::{Advice, Spreads, judge},
    kernel::{Distance, Weights},
    linear::{Line, Regression},
    samples::Samples,
    tree::Tree,
};

/// The samples as seen from one row.
pub(crate) struct Locality<'a> {
    schema: &'a Schema,
    settings: &'a LimeBuilder,
    samples: &'a Samples,
    row: &'a [f64],
    encodings: &'a [Encoding],
    encoded_row: Array1<f64>,
    design: Design,
    weights: Weights,
    held_out_weights: Weights,
    advice: Advice,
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
        let design = Design::new(encodings, samples);
        let centre = encoded_row.as_slice().expect("a new array is contiguous");
        let width = settings.kernel_width.expect("the builder fills in the width");
        let [weights, held_out_weights] =
            Weights::of_samples(&design, centre, samples.fitted, distance, settings.kernel, width);
        let on_poor_fit = match distance {
            Distance::Euclidean => Some(r#"try surrogate="additive" (--method lime-additive)"#),
            // This is the distance between texts or images, which have no additive surrogate.
            Distance::Cosine => None,
        };
        Self {
            advice: Advice { on_poor_fit, on_few_samples: "widen the kernel or draw more" },
            schema,
            settings,
            samples,
            row,
            encodings,
            encoded_row,
            design,
            weights,
            held_out_weights,
        }
    }

    /// Fits each output, and completes its attribution, which has the model's prediction.
    pub fn explain(
        &self,
        outputs: impl IntoIterator<Item = (usize, Attribution)>,
        resources: &Resources,
    ) -> Result<Vec<Surrogate>> {
        let regression = (self.settings.surrogate == SurrogateKind::Linear)
            .then(|| Regression::new(&self.design, &self.weights.relative));
        let explain =
            |(output, blank)| self.explain_one(regression.as_ref(), output, blank, resources);
        outputs.into_iter().map(explain).collect()
    }

    fn explain_one(
        &self,
        regression: Option<&Regression<'_>>,
        output: usize,
        mut attribution: Attribution,
        resources: &Resources,
    ) -> Result<Surrogate> {
        let (fitting, held_out) = self.samples.scores(output).split_at(self.samples.fitted);
        let fitted = match regression {
            Some(regression) => self.fit_line(regression, fitting, &mut attribution, resources)?,
            None => self.fit_tree(fitting, &mut attribution),
        };
        let spreads = Spreads::new(held_out, &fitted.held_out, &self.held_out_weights.relative);
        let error =
            attribution.base + attribution.values().iter().sum::<f64>() - attribution.prediction;
        let (fidelity, warnings) =
            judge(&spreads, error, &self.weights, fitted.parameters, fitted.ridge, self.advice);
        attribution.run.warnings.extend(warnings);
        Ok(construct::surrogate(construct::finite(attribution)?, fidelity, fitted.model))
    }

    fn fit_line(
        &self,
        regression: &Regression<'_>,
        outputs: &[f64],
        attribution: &mut Attribution,
        resources: &Resources,
    ) -> Result<Fitted> {
        let LimeBuilder { selection, max_features, ridge, .. } = *self.settings;
        let ridge = ridge.expect("the builder fills in the penalty");
        let response = regression.response(outputs);
        // The weights were divided by the largest, so the penalties are too.
        let unit = self.weights.largest.recip().min(1e100);
        let columns = selection.choose(
            regression,
            &response,
            self.encoded_row.view(),
            max_features,
            unit,
            resources,
        )?;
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
            parameters: line.columns.len() + 1,
            held_out: line.held_out,
            ridge,
        })
    }

    fn fit_tree(&self, outputs: &[f64], attribution: &mut Attribution) -> Fitted {
        let coded = self.samples.coded(self.schema);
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
