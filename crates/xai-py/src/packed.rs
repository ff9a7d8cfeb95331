//! Sampled explanations, kept as little more than their numbers until a record is asked for.
//!
//! As JSON they would take thirty times the room of their arrays, and longer to write than LIME takes
//! to make them.

use std::{collections::HashMap, mem::take, sync::Arc};

use pyo3::{prelude::*, types::PyList};
use serde_json::json;
use xai_core::{Attribution, Explanation, FeatureAttribution, SurrogateModel, Term, Value};

use crate::json;

/// A term is looked for among this many of its feature's, so that odd ones cannot make that slow.
const MOST_COMPARED: usize = 32;

/// What the rows of one call have in common.
#[derive(Default)]
struct Shared {
    /// The features, without any row's value or figures.
    features: Vec<FeatureAttribution>,
    /// Each distinct term of a linear surrogate, without its figures.
    terms: Vec<Term>,
}

struct Packed {
    /// The explanation without its features and its terms.
    shell: Explanation,
    /// Each feature's attribution, standard error and margin of error. What is not known is NaN.
    figures: Box<[[f64; 3]]>,
    /// Each term's place among the shared ones, its weight and its standard error.
    terms: Box<[(usize, f64, f64)]>,
}

/// One row's explanations. It is pickled as the list of their records.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Records {
    shared: Arc<Shared>,
    values: Box<[Value]>,
    outputs: Box<[Packed]>,
}

fn shares_of(explanation: &mut Explanation) -> Option<&mut Attribution> {
    match explanation {
        Explanation::Attribution(shares) => Some(shares),
        Explanation::Surrogate(fitted) => Some(&mut fitted.attribution),
        _ => None,
    }
}

fn terms_of(explanation: &mut Explanation) -> Option<&mut Vec<Term>> {
    let Explanation::Surrogate(fitted) = explanation else { return None };
    if let SurrogateModel::Linear(line) = &mut fitted.model { Some(&mut line.terms) } else { None }
}

impl Records {
    /// Packs the explanations of a table's rows, which all have the same features.
    pub fn of_rows(rows: Vec<Vec<Explanation>>) -> Vec<Self> {
        let (mut shared, mut places) = (Shared::default(), HashMap::<_, Vec<usize>>::new());
        let mut pack = |mut shell: Explanation, values: &mut Box<[Value]>| {
            let features =
                shares_of(&mut shell).map(|own| take(&mut own.features)).unwrap_or_default();
            let figures = |own: &FeatureAttribution| {
                [Some(own.attribution), own.std_error, own.margin_of_error]
                    .map(|x| x.unwrap_or(f64::NAN))
            };
            let figures = features.iter().map(figures).collect();
            if values.is_empty() {
                *values = features.iter().map(|own| own.value.clone()).collect();
            }
            if shared.features.is_empty() {
                shared.features = features;
            }
            let intern = |mut term: Term| {
                let (weight, error) = (take(&mut term.weight), take(&mut term.std_error));
                let known = places.entry(term.feature.clone()).or_default();
                let found =
                    known.iter().rev().take(MOST_COMPARED).find(|&&at| shared.terms[at] == term);
                let place = found.copied().unwrap_or(shared.terms.len());
                if place == shared.terms.len() {
                    known.push(place);
                    shared.terms.push(term);
                }
                (place, weight, error)
            };
            let terms = terms_of(&mut shell).map(take).unwrap_or_default();
            Packed { terms: terms.into_iter().map(intern).collect(), shell, figures }
        };
        let rows = Vec::from_iter(rows.into_iter().map(|row| {
            let mut values = Box::default();
            let outputs = row.into_iter().map(|own| pack(own, &mut values)).collect();
            (values, outputs)
        }));
        let shared = Arc::new(shared);
        rows.into_iter()
            .map(|(values, outputs)| Self { shared: shared.clone(), values, outputs })
            .collect()
    }

    /// The explanations as they were given.
    pub fn explanations(&self) -> impl Iterator<Item = Explanation> {
        self.outputs.iter().map(|Packed { shell, figures, terms }| {
            let mut whole = shell.clone();
            if let Some(shares) = shares_of(&mut whole) {
                shares.features.clone_from(&self.shared.features);
                for ((own, value), figures) in
                    shares.features.iter_mut().zip(&self.values).zip(figures)
                {
                    let known = |at: usize| Some(figures[at]).filter(|x| !x.is_nan());
                    (own.value, own.attribution) = (value.clone(), figures[0]);
                    (own.std_error, own.margin_of_error) = (known(1), known(2));
                }
            }
            if let Some(own) = terms_of(&mut whole) {
                own.extend(terms.iter().map(|&(place, weight, error)| {
                    let mut term = self.shared.terms[place].clone();
                    (term.weight, term.std_error) = (weight, error);
                    term
                }));
            }
            whole
        })
    }

    /// The features' values.
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

#[pymethods]
impl Records {
    /// The JSON of each record.
    fn lines(&self) -> Vec<String> {
        self.explanations().map(json::record).collect()
    }

    /// The JSON of a list that has each record's method, model rows, warnings and decision.
    fn runs(&self) -> String {
        let brief = |packed: &Packed| {
            let run = packed.shell.run();
            let mut fields = json!({ "method": run.method, "model_rows": run.model_rows, "warnings": run.warnings });
            if let Some(decision) = &run.decision {
                fields["decision"] = json!(decision);
            }
            fields
        };
        json::write(&Vec::from_iter(self.outputs.iter().map(brief)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyAny>, (Vec<String>,)) {
        (py.get_type::<PyList>().into_any(), (self.lines(),))
    }
}
