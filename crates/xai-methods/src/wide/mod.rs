//! Every method on a sparse matrix that is too wide to be written out as a table.

mod hiding;
mod line;
mod listing;
mod model;
mod rows;
mod trees;
mod walks;

use std::sync::Arc;

use serde_json::{Value, json};
use xai_core::{
    Decision, Error, Explanation, Link, Monitor, Result, Run, Scale, Schema, Stop, Table, Target,
    Tree,
    internal::{
        construct, evaluator::Resources, random::StreamKey, settings::describe_run, stats::argmax,
    },
    ndarray::Array2,
    predict,
};
use xai_shap::{Estimator, ShapBuilder};

use self::{
    hiding::OwnEntries,
    line::{SumOfTerms, column_means},
    model::row_numbers,
    trees::SumOfTrees,
    walks::Sampler,
};
pub use self::{
    listing::{LISTED, Listing},
    model::{SparseModel, SparseSubject},
    rows::SparseRows,
};
use crate::{Answer, Method, Request, prepared::few_rows_warning};

/// A sparse matrix with no more columns than this is explained as the table that it stands for.
pub const WIDEST_TABLE: usize = 500;

/// Trees that are deeper than this take seconds for each row against more reference rows than this.
const SLOW_DEPTH: usize = 128;
const SLOW_REFERENCE_ROWS: usize = 1000;

/// An explainer of wide sparse rows.
pub struct Wide {
    request: Request,
    subject: SparseSubject,
    /// The cut-off, and the probabilities that it applies to.
    cutoff: Option<(f64, SparseSubject)>,
    reference: SparseRows,
    names: Vec<Arc<str>>,
    /// The positions of the outputs that are explained.
    outputs: Vec<usize>,
    engine: Engine,
    run: Run,
}

enum Engine {
    /// The raw sum behind each explained output. The two margins of two classes have only one.
    Exact(Vec<Sum>),
    Sampled(Box<Sampler>),
    Surrogates,
    /// The label of each reference row.
    Rules(Vec<Arc<str>>),
}

enum Sum {
    Terms(SumOfTerms),
    Trees(SumOfTrees),
}

/// What [`Wide::explain`] finds.
#[derive(Default)]
pub struct WideExplanations {
    /// Each output's values. Rules have none.
    pub listings: Vec<Listing>,
    /// Each row's run, for Shapley values.
    pub runs: Vec<Run>,
    /// Each row's explanations, for surrogates and rules.
    pub explanations: Vec<Vec<Explanation>>,
}

impl Request {
    /// Builds the explainer of sparse rows whose columns are those of `schema`.
    ///
    /// # Errors
    /// If the method or one of its settings does not apply, or the model fails.
    pub fn prepare_wide(
        &self,
        subject: SparseSubject,
        cutoff: Option<(f64, SparseSubject)>,
        schema: &Schema,
        reference: SparseRows,
        monitor: Monitor,
    ) -> Result<Wide> {
        let names = Vec::from_iter(schema.columns().iter().map(|column| column.name().into()));
        require_rows(&reference, names.len())?;
        self.require_fit_for_wide(&subject)?;
        let (resources, all) = (self.resources(monitor), subject.model.outputs());
        let target: Target = self.get("target");
        let outputs = match (&target, construct::target_index(&target, all)?) {
            (Target::Named(_), Some(output)) => vec![output],
            _ => (0..all.names().len()).collect(),
        };
        let scores = subject.score(&reference, &resources)?;
        let link = subject.read.as_ref().map_or(self.get("link"), |read| self.link(&read.subject));
        let mut run = describe_run("shap", self.get("seed"), &json!({ "target": target }));
        let engine = match self.method.answer() {
            Answer::Shapley | Answer::Contributions => {
                if let Some(sums) = self.sums(&subject, &reference, &outputs, &resources.monitor)? {
                    run.method = match sums[0] {
                        Sum::Terms(_) => "linear-shap".into(),
                        Sum::Trees(_) if self.method == Method::TreePath => "tree-path".into(),
                        Sum::Trees(_) => "tree-shap".into(),
                    };
                    (run.seed, run.model_rows, run.stop) = (0, 1, Stop::Exact);
                    Engine::Exact(sums)
                } else {
                    run =
                        describe_run("shap", run.seed, &self.builder::<ShapBuilder>()?.link(link));
                    let settings = (run.seed, self.get("budget"), link == Link::Logit);
                    let sampler =
                        Sampler::new(&subject, &reference, settings, outputs.clone(), &resources)?;
                    Engine::Sampled(sampler.into())
                }
            }
            Answer::Change => {
                return Err(self.does_not_apply("it explains tables, and not wide sparse matrices"));
            }
            Answer::Approximation => unreachable!("it was refused"),
            Answer::Surrogate if hashes(&reference)?.weights().is_some() => {
                return Err(self.does_not_apply(
                    "it only hides a wide sparse row's own entries, so the reference rows' weights \
                     would play no part",
                ));
            }
            Answer::Surrogate => Engine::Surrogates,
            Answer::Rule => Engine::Rules(match self.get("cutoff") {
                Some(at) if all.scale() != Scale::Label => {
                    decisions(&subject, at, &reference)?.into_iter().map(|d| d.class).collect()
                }
                _ => (scores.rows().into_iter())
                    .map(|row| all.names()[argmax(row.iter().copied())].clone())
                    .collect(),
            }),
        };
        let hashes = hashes(&reference)?;
        run = construct::stamp(run, scores.iter().copied(), Some(&hashes));
        run.warnings.extend(few_rows_warning(&hashes).filter(|_| self.method.uses_reference()));
        Ok(Wide { request: self.clone(), subject, cutoff, reference, names, outputs, engine, run })
    }

    fn require_fit_for_wide(&self, subject: &SparseSubject) -> Result<()> {
        let obstacle = match &subject.read {
            _ if self.reads_network() => Some("it does not take a wide sparse matrix"),
            Some(read) => self.obstacle(&read.subject),
            None => (self.method == Method::TreePath).then_some("the model's trees were not read"),
        };
        if let Some(obstacle) = obstacle {
            return Err(self.does_not_apply(obstacle));
        }
        let sampling = self.get::<Value>("sampling");
        let unfit = [
            (self.get::<Estimator>("estimator") != Estimator::Auto, "the method must be 'auto'"),
            (!self.get::<Value>("target_error").is_null(), "set budget in place of target_error"),
            (
                !sampling.is_null() && sampling != "quartiles" && sampling != "independent",
                "leave out sampling, as entries are hidden",
            ),
        ];
        unfit.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, advice)| {
            let matrix = format!("for a sparse matrix of more than {WIDEST_TABLE} columns");
            Err(Error::Unsupported(format!("{matrix}, {advice}")))
        })
    }

    /// The raw sums behind the `outputs`, if their values can be read from the model's structure.
    fn sums(
        &self,
        subject: &SparseSubject,
        reference: &SparseRows,
        outputs: &[usize],
        monitor: &Monitor,
    ) -> Result<Option<Vec<Sum>>> {
        let Some(read) = subject.read.as_ref().filter(|_| self.reads_values()) else {
            return Ok(None);
        };
        let wanted = |sums: usize| if sums == 1 { &[0] } else { outputs }.iter().copied();
        if let Some(trees) = self.trees_to_read(&read.subject) {
            let reference = self.method.uses_reference().then_some(reference);
            let sum =
                |sum| SumOfTrees::new(trees, sum, read.absent, reference, monitor).map(Sum::Trees);
            return wanted(trees.base().len()).map(sum).collect::<Result<_>>().map(Some);
        }
        Ok(read.line().map(|(line, weights)| {
            let means = column_means(reference);
            let sum = |sum| SumOfTerms::new(line.intercepts()[sum], weights.column(sum), &means);
            wanted(weights.ncols()).map(sum).map(Sum::Terms).collect()
        }))
    }

    fn resources(&self, monitor: Monitor) -> Resources {
        let usual = Resources::default();
        let batch_memory = self.get::<Option<usize>>("batch_memory").unwrap_or(usual.batch_memory);
        Resources { batch_memory, monitor, ..usual }
    }
}

impl Wide {
    /// How to make it quicker, if each row will take very long.
    pub fn advice(&self) -> Option<String> {
        let trees = self.request.trees_to_read(&self.subject.read.as_ref()?.subject)?;
        let (depth, rows) = (trees.trees().iter().map(Tree::depth).max()?, self.reference.len());
        let is_slow = depth > SLOW_DEPTH && rows > SLOW_REFERENCE_ROWS;
        (is_slow && self.request.method.uses_reference()).then(|| {
            format!(
                "the trees have up to {depth} levels, so each row's time grows with all {rows} \
                 reference rows; a random sample of a few hundred of them is far quicker"
            )
        })
    }

    /// The unit of its values.
    pub fn scale(&self) -> Scale {
        let read = self.subject.read.as_ref();
        let link = read.map_or(self.request.get("link"), |read| self.request.link(&read.subject));
        if link == Link::Logit { Scale::LogOdds } else { self.subject.model.outputs().scale() }
    }

    /// How many times [`Wide::explain`] reports each row to its monitor as explained.
    pub fn passes(&self) -> usize {
        let passes = |sum: &Sum| if let Sum::Trees(trees) = sum { trees.passes() } else { 1 };
        match &self.engine {
            Engine::Exact(sums) => sums.iter().map(passes).sum(),
            Engine::Surrogates => self.outputs.len(),
            Engine::Sampled(_) | Engine::Rules(_) => 1,
        }
    }

    /// Explains the rows. With `check`, a model that is called must not have changed or be random.
    ///
    /// # Errors
    /// If the rows do not fit or pass a limit of the method, the model fails, or the run is cancelled.
    pub fn explain(
        &self,
        rows: &SparseRows,
        check: bool,
        monitor: Monitor,
    ) -> Result<WideExplanations> {
        require_rows(rows, self.names.len())?;
        let resources = Resources { check, ..self.request.resources(monitor) };
        let mut found = WideExplanations::default();
        match &self.engine {
            Engine::Exact(sums) => {
                found.listings = self.read_values(sums, rows, &resources)?;
                found.runs = vec![self.run.clone(); rows.len()];
            }
            Engine::Sampled(sampler) => {
                (found.listings, found.runs) =
                    sampler.explain(&self.subject, &self.reference, rows, &self.run, &resources)?;
            }
            Engine::Surrogates => {
                let listing =
                    |&output| Listing::new(output, rows.len() * self.outputs.len(), false);
                found.listings = self.outputs.iter().map(listing).collect();
                found.explanations = self.hide(rows, check, |own, request| {
                    let model = &*self.subject.model;
                    own.surrogates(request, model, &resources.monitor, &mut found.listings)
                })?;
            }
            Engine::Rules(labels) => {
                found.explanations = self.hide(rows, check, |own, request| {
                    let (model, reference) = (&*self.subject.model, (&self.reference, &labels[..]));
                    let mut rule = own.rule(request, model, &resources.monitor, reference)?;
                    // Views then speak of shares of weight, and not of shares of rows.
                    let weights = self.run.settings.get_key_value("weights");
                    Arc::make_mut(&mut rule.run_mut().settings)
                        .extend(weights.map(|(name, text)| (name.clone(), text.clone())));
                    Ok(vec![rule])
                })?;
            }
        }
        if let Some((cutoff, probabilities)) = &self.cutoff {
            for (row, decision) in decisions(probabilities, *cutoff, rows)?.into_iter().enumerate()
            {
                let own = found.explanations.get_mut(row).into_iter().flatten();
                for run in own.map(Explanation::run_mut).chain(found.runs.get_mut(row)) {
                    run.decision = Some(decision.clone());
                }
            }
        }
        Ok(found)
    }

    fn read_values(
        &self,
        sums: &[Sum],
        rows: &SparseRows,
        resources: &Resources,
    ) -> Result<Vec<Listing>> {
        let scores = self.subject.score(rows, resources)?;
        let is_mirrored = self.subject.read.as_ref().is_some_and(|read| {
            let of_trees = read.subject.trees().map(|trees| trees.base().len());
            let sums = of_trees.or(read.line().map(|(_, weights)| weights.ncols()));
            (sums, scores.ncols()) == (Some(1), 2)
        });
        let outputs = if is_mirrored { &[1] } else { &self.outputs[..] };
        let mut listings = Vec::new();
        for (sum, &output) in sums.iter().zip(outputs) {
            let mut listing = Listing::new(output, rows.len() * self.outputs.len(), true);
            let (predictions, monitor) = (scores.column(output), &resources.monitor);
            match sum {
                Sum::Trees(trees) => {
                    trees.list(rows, predictions, &self.reference, monitor, &mut listing)?;
                }
                Sum::Terms(terms) => {
                    resources.check_cancelled()?;
                    terms.list(rows, predictions, &mut listing);
                    resources.count_explained(rows.len());
                }
            }
            listings.push(listing);
        }
        if is_mirrored {
            listings.insert(0, listings[0].negated(0));
            listings.retain(|listing| self.outputs.contains(&listing.output));
        }
        Ok(listings)
    }

    /// Explains each row by hiding its own entries.
    fn hide(
        &self,
        rows: &SparseRows,
        check: bool,
        mut explain: impl FnMut(&OwnEntries, &Request) -> Result<Vec<Explanation>>,
    ) -> Result<Vec<Vec<Explanation>>> {
        OwnEntries::check(rows)?;
        let request = self.request.clone().with("check", check)?;
        let of_row = |row| explain(&OwnEntries::new(rows, row, &self.names), &request);
        (0..rows.len()).map(of_row).collect()
    }
}

fn require_rows(rows: &SparseRows, width: usize) -> Result<()> {
    if rows.width() != width {
        return Err(Error::WrongWidth { expected: width, found: rows.width() });
    }
    if rows.len() == 0 { Err(Error::NoRows { what: "the sparse matrix" }) } else { Ok(()) }
}

fn decisions(
    probabilities: &SparseSubject,
    cutoff: f64,
    rows: &SparseRows,
) -> Result<Vec<Decision>> {
    predict(&probabilities.numbered(rows, rows), &row_numbers(0..rows.len())?)?.decisions(cutoff)
}

/// A table with a hash of each row, which stands for the rows in a fingerprint.
fn hashes(rows: &SparseRows) -> Result<Table> {
    let hash = |(row, _)| (rows.keyed(row, StreamKey::new(0, "row")).word() >> 11) as f64;
    rows.weigh(0..rows.len(), Table::from_array(Array2::from_shape_fn((rows.len(), 1), hash))?)
}
