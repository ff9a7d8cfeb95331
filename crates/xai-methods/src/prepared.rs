//! Any method's explainer, with the warnings that every front end gives about a row.

use std::sync::Arc;

use xai_anchors::Anchors;
use xai_core::{
    Decision, Error, ExplainOptions, Explainer, Explanation, Result, RowCheck, Run, Table, Warning,
    WarningKind,
    internal::{
        medians::medians,
        settings::{LOG_ODDS, MARGIN_SETTING},
        weights,
    },
    predict,
};

use crate::{Answer, Exact, Interacting, Method, SharedModel, subject::Cutoff};

/// With fewer reference rows, a result says more about them than about the explained row.
const FEWEST_REFERENCE_ROWS: usize = 10;

/// The population that rows are compared with.
#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    /// Its rows.
    pub rows: &'a Table,
    /// The data that those rows were chosen from. It shows which values are usual, as a group such
    /// as the approved applicants would not.
    pub source: &'a Table,
}

impl<'a> From<&'a Table> for Reference<'a> {
    fn from(rows: &'a Table) -> Self {
        Self { rows, source: rows }
    }
}

/// An explainer that is ready for rows.
pub struct Prepared {
    engine: Engine,
    is_log_odds: bool,
    check: RowCheck,
    few_reference_rows: Option<Warning>,
    /// The model's own labels, if the target is the predicted class and the scores do not show it.
    decision: Option<SharedModel>,
    cutoff: Option<Cutoff>,
    medians: Vec<Option<f64>>,
}

/// What is said of one row, whatever the method.
pub struct RowNotes {
    warnings: Vec<Warning>,
    decision: Option<Decision>,
}

impl RowNotes {
    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.warnings.is_empty() && self.decision.is_none()
    }

    /// The warnings among them.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds them to the run of one of the row's explanations.
    pub fn add_to(&self, run: &mut Run) {
        run.warnings.extend_from_slice(&self.warnings);
        run.decision.clone_from(&self.decision);
    }
}

pub(crate) enum Engine {
    Exact(Box<dyn Exact>),
    Calling(Box<dyn Explainer + Send + Sync>),
    Rules(Box<Anchors<SharedModel>>),
}

impl Engine {
    pub fn exact(explainer: impl Exact + 'static) -> Self {
        Self::Exact(Box::new(explainer))
    }

    pub fn calling(explainer: impl Explainer + Send + Sync + 'static) -> Self {
        Self::Calling(Box::new(explainer))
    }
}

impl Prepared {
    pub(crate) fn new(
        engine: Engine,
        method: Method,
        reference: Reference<'_>,
        decision: Option<SharedModel>,
        cutoff: Option<Cutoff>,
    ) -> Self {
        let few_reference_rows =
            few_rows_warning(reference.rows).filter(|_| method.uses_reference());
        let gives_reasons = method.answer() == Answer::Shapley;
        Self {
            engine,
            is_log_odds: false,
            check: RowCheck::new(reference.source),
            few_reference_rows,
            decision,
            cutoff,
            medians: if gives_reasons { medians(reference.rows) } else { Vec::new() },
        }
    }

    pub(crate) fn with_log_odds(self, is_log_odds: bool) -> Self {
        Self { is_log_odds, ..self }
    }

    /// Adds what is known of the scale to the settings of runs, which are all alike.
    pub fn state_scale<'a>(&self, runs: impl IntoIterator<Item = &'a mut Run>) {
        let mut stated = None;
        for run in runs.into_iter().filter(|_| self.is_log_odds) {
            run.settings = Arc::clone(stated.get_or_insert_with(|| {
                let mut settings = run.settings.clone();
                Arc::make_mut(&mut settings).insert(MARGIN_SETTING.into(), LOG_ODDS.into());
                settings
            }));
        }
    }

    /// The explainer itself, if it reads exact values from the model's structure.
    pub fn exact(&self) -> Option<&dyn Exact> {
        if let Engine::Exact(exact) = &self.engine { Some(&**exact) } else { None }
    }

    /// The explainer itself, to split its values into main effects and interactions.
    ///
    /// # Errors
    /// Unless its values are read from plain trees or a line.
    pub fn interacting(&self) -> Result<&dyn Interacting> {
        let why = match self.exact().map(Exact::interacting) {
            Some(Some(explainer)) => return Ok(explainer),
            Some(None) => {
                "this CatBoost model splits on combinations of columns, or on very many levels; one \
                 that is trained with max_ctr_complexity=1 usually has them"
            }
            None => {
                "they are read from a sum of trees or a line, and these values are not; for a boosted \
                 or linear classifier, choose the margin as the output, and leave the method at its default, \
                 with no target error"
            }
        };
        Err(Error::Unsupported(format!("there are no interaction values here: {why}")))
    }

    /// The explainer itself, to score a rule or to find a set of rules.
    ///
    /// # Errors
    /// If the method is not Anchors.
    pub fn anchors(&self) -> Result<&Anchors<SharedModel>> {
        match &self.engine {
            Engine::Rules(anchors) => Ok(anchors),
            Engine::Exact(_) | Engine::Calling(_) => {
                Err(Error::Unsupported("only Anchors has rules".into()))
            }
        }
    }

    /// What is wrong with the reference data. It bears on what [`Prepared::anchors`] finds, too.
    pub fn reference_warning(&self) -> Option<Warning> {
        self.few_reference_rows.clone()
    }

    /// Each feature's median among the reference rows, which a record needs for reason codes. It is
    /// empty for a method that gives no reasons.
    pub fn medians(&self) -> &[Option<f64>] {
        &self.medians
    }

    /// Whether [`Prepared::row_notes`] asks the model about the rows.
    pub fn has_cutoff(&self) -> bool {
        self.cutoff.is_some()
    }

    /// What [`Explainer::explain_rows`] adds to each row's explanations.
    ///
    /// # Errors
    /// If the rows do not match the reference data, or the model fails.
    pub fn row_notes(&self, rows: &Table) -> Result<Vec<RowNotes>> {
        let decide = |at: &Cutoff| predict(&at.probabilities, rows)?.decisions(at.value);
        let mut decisions = self.cutoff.as_ref().map(decide).transpose()?.into_iter().flatten();
        let notes = self.check.warnings(rows)?.into_iter().map(|mut warnings| {
            warnings.extend(self.few_reference_rows.clone());
            RowNotes { warnings, decision: decisions.next() }
        });
        Ok(notes.collect())
    }
}

pub(crate) fn few_rows_warning(reference: &Table) -> Option<Warning> {
    let count = weights::counted_positions(reference).count();
    let effective = weights::effective_rows(weights::each(reference));
    let message = if count < FEWEST_REFERENCE_ROWS {
        let rows = if count == 1 { "row" } else { "rows" };
        format!(
            "this is compared with only {count} reference {rows}, too few to stand for a \
             population; give the training data as the reference, and the rows to explain apart"
        )
    } else if effective < FEWEST_REFERENCE_ROWS as f64 {
        format!(
            "the {count} reference rows have such unequal weights that they are worth only {} of \
             equal weight, too few to stand for a population; check the largest weights",
            weights::shown(effective)
        )
    } else {
        return None;
    };
    Some(Warning::new(WarningKind::FewSamples, message))
}

impl Explainer for Prepared {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let decision = self.decision.as_ref().filter(|_| !options.all_outputs);
        let options = &options.clone().all_outputs(options.all_outputs || decision.is_some());
        let mut explained = match &self.engine {
            Engine::Exact(explainer) => explainer.explain_rows(rows, options)?,
            Engine::Calling(explainer) => explainer.explain_rows(rows, options)?,
            Engine::Rules(explainer) => explainer.explain_rows(rows, options)?,
        };
        self.state_scale(explained.iter_mut().flatten().map(Explanation::run_mut));
        if let Some(decision) = decision {
            for (outputs, label) in explained.iter_mut().zip(predict(decision, rows)?.labels()) {
                *outputs = vec![outputs.swap_remove(label)];
            }
        }
        for (explanations, notes) in explained.iter_mut().zip(self.row_notes(rows)?) {
            explanations.iter_mut().for_each(|explanation| notes.add_to(explanation.run_mut()));
        }
        for explanation in explained.iter_mut().flatten() {
            if let Explanation::Attribution(shares) = explanation {
                let features = shares.features.iter_mut().zip(&self.medians);
                features.for_each(|(feature, &median)| feature.reference_median = median);
            }
        }
        Ok(explained)
    }
}
