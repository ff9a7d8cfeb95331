//! The explainer.

use std::{
    collections::BTreeSet,
    fmt,
    io::{Read, Write},
    sync::{Arc, OnceLock},
};

use xai_core::{
    AsRow, ChangeSet, ChangeStatus, Counterfactual, Error, ExplainOptions, Explainer, Explanation,
    Model, Monitor, Outputs, Result, Run, SplitTest, Stop, Table, Tree, Warning, WarningKind,
    internal::{
        batch::{as_explanations, explain_one},
        construct,
        contract::{Contract, Noise},
        evaluator::Evaluator,
        form::{Form, Source},
        random::StreamKey,
        saved,
        settings::require,
        weights::counted,
    },
};

use crate::{
    CounterfactualsBuilder, constraints,
    freedom::Freedom,
    goal::Goals,
    judge::{Answers, Judge, Trial, with_labels},
    search::{Outcome, Search},
    space::Space,
    structure::Structure,
    unusual::RealRows,
};

/// About how many reference rows are scored, to find some that meet each goal.
const SCORED_ROWS: usize = 2000;
/// The most of those that one search looks through.
const ROWS_PER_GOAL: usize = 400;

/// The least change to a row that gets the wanted class, or a regression's wanted range.
///
/// A change's *cost* is its size over its feature's [scale](CounterfactualsBuilder::scales), and an
/// answer's cost is the sum over its changes. New values are multiples of a round
/// [step](CounterfactualsBuilder::steps), and the model itself confirms each answer at exactly those
/// values. A value is never made missing, and a missing number stays missing. A group of columns takes
/// only the combinations of values that it has in the reference data.
///
/// - Any model is searched by asking it about changed rows, within a
///   [budget](CounterfactualsBuilder::budget). That proves nothing, unless the allowed rows are so few
///   that all can be tried.
/// - A [`TreeEnsemble`](xai_core::TreeEnsemble), and the trees and the regressions of `xai-models`, are
///   searched through their own thresholds and weights. Branch and bound then proves the answer
///   [`Optimal`](ChangeStatus::Optimal) or the request [`Impossible`](ChangeStatus::Impossible), among
///   the allowed values. If [its budget](CounterfactualsBuilder::proof_budget) ends first, the result has
///   the best answer found and a [lower bound](Counterfactual::lower_bound). For a line, `Optimal` means
///   within 1% of that bound, which lets a negligible change be left out.
#[derive(Clone)]
pub struct Counterfactuals<M: ?Sized> {
    settings: CounterfactualsBuilder,
    /// The reference data with its rows of weight 0, as it is saved.
    given: Table,
    shared: Arc<Shared>,
    labels: Option<Arc<dyn Model + Send + Sync>>,
    model: M,
}

/// What is worked out once, and serves every row.
struct Shared {
    data: Table,
    outputs: Outputs,
    answers: Answers,
    freedoms: Vec<Freedom>,
    goals: Goals,
    /// For each goal, the positions of some reference rows that meet it.
    meeting: Vec<Vec<usize>>,
    form: Option<Form>,
    /// For each goal, its structure. It is made when a row first has that goal.
    structures: Vec<OnceLock<Option<Structure>>>,
    real_rows: RealRows,
    contract: Contract,
    run: Run,
}

impl<M: ?Sized> fmt::Debug for Counterfactuals<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counterfactuals").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Counterfactuals<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> CounterfactualsBuilder {
        CounterfactualsBuilder::default()
    }
}

impl<M: Model> Counterfactuals<M> {
    /// An explainer that turns the decision of a `model` of two classes, with no constraint but the
    /// ranges and levels of the reference `data`.
    ///
    /// # Errors
    /// As [`CounterfactualsBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        CounterfactualsBuilder::default().build(model, data)
    }

    pub(crate) fn fit(
        settings: CounterfactualsBuilder,
        model: M,
        labels: Option<Arc<dyn Model + Send + Sync>>,
        given: &Table,
    ) -> Result<Self> {
        // A cut-off overrules the model's own labels.
        let labels = labels.filter(|_| settings.cutoff.is_none());
        let shared = Shared::new(&settings, &model, labels.as_deref(), counted(given)?)?.into();
        Ok(Self { settings, given: given.clone(), shared, labels, model })
    }

    /// Explains one row of any table, or bare cells in the reference data's order and coding.
    ///
    /// # Errors
    /// As [`Counterfactuals::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Counterfactual> {
        explain_one(self.given.schema(), row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name, and a row's result is
    /// the same as if it were explained alone.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, the model fails, or the run is
    /// cancelled. Finding no answer is not an error: see [`Counterfactual::status`].
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Counterfactual>> {
        Counterfactuals::<dyn Model>::search(self, rows, &ExplainOptions::default())
    }

    /// Writes the settings and the reference data as versioned JSON. The model is not included.
    ///
    /// # Errors
    /// If writing or the model fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        saved::save_with_model(writer, "counterfactuals", &self.settings, &self.model, &self.given)
    }

    /// Rebuilds a saved explainer around the same `model`. It gives the same results to the bit.
    ///
    /// # Errors
    /// If this is not a saved `Counterfactuals`, or `model` answers otherwise than the saved one did.
    pub fn load(reader: impl Read, model: M) -> Result<Self> {
        let (settings, data): (CounterfactualsBuilder, _) =
            saved::load_with_model(reader, "counterfactuals", &model)?;
        settings.build(model, &data)
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }
}

impl<M: Model> Explainer for Counterfactuals<M> {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let found = Counterfactuals::<dyn Model>::search(self, rows, options)?;
        Ok(as_explanations(found.into_iter().map(Some)))
    }
}

// This is compiled once, and not again for each type of model.
impl Counterfactuals<dyn Model + '_> {
    fn search(&self, rows: &Table, options: &ExplainOptions) -> Result<Vec<Counterfactual>> {
        let (settings, shared) = (&self.settings, &*self.shared);
        let resources = &settings.resources.under(options);
        let model = with_labels(&self.model, self.labels.as_deref());
        let evaluator = Evaluator::new(&*model, shared.data.schema(), resources)?;
        let (rows, noise) = &shared.contract.score(&evaluator, rows)?;
        let budget = settings.budget.expect("building fills it in");
        let request_rows =
            if shared.form.is_some() { 100 } else { budget as usize / settings.answers / 6 };
        let cells_of = |rows: &Vec<usize>| {
            Vec::from_iter(rows.iter().map(|&row| shared.data.row(row).cells()))
        };
        let meeting = &Vec::from_iter(shared.meeting.iter().map(cells_of));
        evaluator.run(rows.table().len(), request_rows, |index, scorer| async move {
            let (row, answer) = (rows.cells(index), rows.scores(index));
            let (scores, label) = shared.answers.split(answer);
            let class = label.or_else(|| shared.goals.class_of(scores));
            let goal = shared.goals.of_row(class);
            let space =
                Space::new(&shared.freedoms, row, settings.max_changes.unwrap_or(usize::MAX));
            let judge = &mut Judge::new(space, &shared.goals.all[goal], scorer, shared.answers);
            let own = judge.trial(judge.space.origin(), answer);
            let outcome = if shared.goals.is_content(scores, class) {
                Outcome {
                    answers: Vec::new(),
                    status: ChangeStatus::NoChangeNeeded,
                    lower_bound: None,
                    is_tidy: true,
                }
            } else {
                let search = Search {
                    structure: shared.structure(goal),
                    proof_budget: settings.proof_budget,
                    real_rows: &meeting[goal],
                    resources,
                    key: StreamKey::new(settings.seed, "counterfactuals").with_row(row),
                };
                search.run(judge, &own, settings.answers, budget).await?
            };
            let mut found = shared.result(settings, judge, &own, outcome);
            found.label = class.map(|class| shared.outputs.names()[class].clone());
            noise.iter().for_each(|&noise| withhold_proof(noise, &mut found));
            Ok(found)
        })
    }
}

impl Shared {
    fn new(
        settings: &CounterfactualsBuilder,
        scores: &dyn Model,
        labels: Option<&(dyn Model + Send + Sync)>,
        data: Table,
    ) -> Result<Self> {
        let outputs = scores.outputs().clone();
        construct::check_outputs(&outputs)?;
        scores.check_schema(data.schema())?;
        if labels.is_some_and(|labels| labels.outputs().names() != outputs.names()) {
            return Err(Error::Unsupported(
                "the model's labels are not of its scores' classes".into(),
            ));
        }
        let (goals, form) = (Goals::new(settings, &outputs)?, scores.form());
        let freedoms = constraints::freedoms(
            settings,
            &data,
            &form.as_ref().map(coded_columns).unwrap_or_default(),
        )?;
        let answers = Answers { outputs: outputs.names().len(), has_label: labels.is_some() };
        let model = with_labels(scores, labels);
        let evaluator = Evaluator::new(&*model, data.schema(), &settings.resources)?;
        let positions = Vec::from_iter((0..data.len()).step_by(data.len().div_ceil(SCORED_ROWS)));
        let scored = evaluator.score(data.select(positions.iter().copied())?.values())?;
        let scored = Vec::from_iter(scored.rows().into_iter().map(|row| row.to_vec()));
        let meeting = goals.all.iter().map(|goal| {
            let meeting =
                positions.iter().zip(&scored).filter(|(_, answer)| answers.meets(goal, answer));
            let meeting = Vec::from_iter(meeting.map(|(&row, _)| row));
            let stride = meeting.len().div_ceil(ROWS_PER_GOAL).max(1);
            meeting.into_iter().step_by(stride).collect()
        });
        // A proof about the scores says nothing of labels that do not follow them.
        let follows_scores = |answer: &Vec<f64>| match answers.split(answer) {
            (scores, Some(label)) => goals.class_of(scores) == Some(label),
            (_, None) => true,
        };
        let are_labels_known = scored.iter().all(follows_scores);
        let allowed =
            "0, as the model's own class does not always follow its highest score; give a cutoff";
        require(
            are_labels_known || settings.safety_margin == 0.0,
            "safety_margin",
            settings.safety_margin,
            allowed,
        )?;
        let may_prove = settings.proof_budget > 0 && are_labels_known;
        let contract = Contract::new(&evaluator, &data)?;
        Ok(Self {
            meeting: meeting.collect(),
            form: form.filter(|_| may_prove),
            structures: goals.all.iter().map(|_| OnceLock::new()).collect(),
            real_rows: RealRows::new(&data),
            run: contract.stamp(settings.described()),
            data,
            outputs,
            answers,
            freedoms,
            goals,
            contract,
        })
    }

    fn structure(&self, goal: usize) -> Option<&Structure> {
        let (form, columns) = (self.form.as_ref()?, self.data.schema().columns().len());
        let compile = || Structure::new(form, &self.goals.all[goal], &self.freedoms, columns);
        self.structures[goal].get_or_init(compile).as_ref()
    }

    fn result(
        &self,
        settings: &CounterfactualsBuilder,
        judge: &Judge<'_>,
        own: &Trial,
        outcome: Outcome,
    ) -> Counterfactual {
        let (names, mut run) = (self.outputs.names(), self.run.clone());
        let decide = |trial: &Trial| {
            settings.cutoff.map(|at| construct::decision(names, trial.last_score, at))
        };
        let describe = |trial: &Trial| {
            let (schema, row, mut cells) = (self.data.schema(), judge.space.row, Vec::new());
            judge.space.write(&trial.point, &mut cells);
            let changes = judge.space.changes(schema, &trial.point, &cells);
            let mut answer = construct::change_set(schema, [row, &cells], changes, trial.score);
            (answer.decision, answer.unusual) = (decide(trial), self.real_rows.oddity(row, &cells));
            answer
        };
        let answers: Vec<ChangeSet> = outcome.answers.iter().map(describe).collect();
        for (number, answer) in (1..).zip(&answers) {
            let which =
                if answers.len() > 1 { format!(" of answer {number}") } else { String::new() };
            let message = |how| format!("the changed row{which} is unlike the real ones: {how}");
            run.warnings.extend(
                answer
                    .unusual
                    .as_ref()
                    .map(|how| Warning::new(WarningKind::UnusualChange, message(how))),
            );
        }
        if !outcome.is_tidy {
            let message =
                "the budget ran out before each change was shown to be needed; raise the budget";
            run.warnings.push(Warning::new(WarningKind::CutShort, message));
        }
        let is_proved = !matches!(outcome.status, ChangeStatus::Found | ChangeStatus::NotFound);
        (run.model_rows, run.decision) = (judge.spent, decide(own));
        run.stop = if is_proved { Stop::Exact } else { Stop::Finished };
        let mut found = construct::counterfactual(
            self.data.schema(),
            judge.space.row,
            names[judge.goal.output].clone(),
            self.outputs.scale(),
            own.score,
            run,
        );
        (found.status, found.lower_bound) = (outcome.status, outcome.lower_bound);
        (found.target_range, found.answers) = (settings.target_range, answers);
        found
    }
}

/// The columns that some tree splits by sets of levels. A number in one of those is only a code.
fn coded_columns(form: &Form) -> BTreeSet<usize> {
    let mut columns = BTreeSet::new();
    for summand in form.scores.iter().rev().take(1).flat_map(|score| &score.summands) {
        if let Source::Trees(trees) = &summand.source {
            let splits = trees.trees().iter().flat_map(Tree::splits);
            columns.extend(
                splits
                    .filter(|own| matches!(own.test(), SplitTest::Levels(_)))
                    .map(|own| own.column()),
            );
        }
    }
    columns
}

/// Takes any claim of a proof from the result for a random model, and says why.
fn withhold_proof(noise: Noise, found: &mut Counterfactual) {
    found.status = match found.status {
        ChangeStatus::Optimal => ChangeStatus::Found,
        ChangeStatus::Impossible => ChangeStatus::NotFound,
        other => other,
    };
    (found.lower_bound, found.run.stop) = (None, Stop::Finished);
    let message = noise.message("a change that worked once may not work again");
    found.run.warnings.push(Warning::new(WarningKind::RandomModel, message));
}
