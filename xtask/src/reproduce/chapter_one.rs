//! The metrics that chapter 1 of the thesis describes but does not run.

use anyhow::Result;
use xai_core::{Attribution, Error, Explanation, Model, Monitor, Table, Target};
use xai_eval::{
    ModelSelection, gold_features, monotonicity, no_op_correlation, noise_sensitivity,
    random_feature_sensitivity, recall, top_features,
};
use xai_lime::{GlobalSurrogate, SurrogateKind};
use xai_models::{DecisionTree, RandomForest};

use super::{
    faithfulness::MOST_ROWS,
    lab::{Lab, mean},
    methods::{Method, Request},
    subjects::{self, Subject},
};
use crate::section::{Cell, Section};

const METHODS: [Method; 5] =
    [Method::Shap, Method::Lime, Method::TreeLime, Method::AdditiveLime, Method::Anchors];
const NOISE: f64 = 0.1;
const RANDOM_FEATURES: usize = 10;
const WHITE_BOX_DEPTH: usize = 3;

pub fn metrics(lab: &Lab, subject: &Subject) -> Result<Section> {
    let (name, rows) =
        (subject.name(), lab.first_rows(subject.test(), if lab.quick { 4 } else { MOST_ROWS })?);
    let header =
        ["", "gold recall", "no-op correlation", "rising steps", "noise", "on random features"];
    let mut section = Section::new(
        &format!("metrics-{name}"),
        format!("Chapter 1's other metrics on {name}"),
        header,
    );
    for method in METHODS {
        let mut cells = vec![Cell::number(gold_recall(lab, subject, method, &rows)?, 2)];
        if method != Method::Anchors {
            let request = Request { target: Target::Predicted, ..Request::default() };
            let explained = attributions(method.run(lab, subject, &rows, &request)?);
            let (no_op_cells, note) = no_op(subject, &rows, &explained)?;
            cells.extend(no_op_cells.into_iter().chain(robustness(lab, subject, method, &rows)?));
            section.notes.extend(Some(note).filter(|_| method == Method::Shap));
        }
        section.push(method.name(), cells);
    }
    for (kind, label) in [(SurrogateKind::Tree, "tree"), (SurrogateKind::Linear, "line")] {
        let fitted = GlobalSurrogate::builder().surrogate(kind).threshold(0.95).fit(
            &subject.model,
            subject.train(),
            subject.test(),
        );
        let (score, verdict) = match fitted {
            Ok(surrogate) => (surrogate.score, "passes"),
            Err(Error::Unfaithful { score, .. }) => (score, "fails"),
            Err(other) => return Err(other.into()),
        };
        section.notes.push(format!(
            "A global surrogate {label} has accuracy {score:.3}, and {verdict} a threshold of 0.95."
        ));
    }
    Ok(section)
}

fn attributions(explanations: Vec<Explanation>) -> Vec<Attribution> {
    explanations.iter().filter_map(Explanation::attribution).cloned().collect()
}

fn explain(
    lab: &Lab,
    method: Method,
    model: &dyn Model,
    data: &Table,
    rows: &Table,
) -> xai_core::Result<Vec<Explanation>> {
    method.explain(model, data, rows, &Request::default(), lab.seed, Monitor::new())
}

/// The share of the features on a shallow tree's path that are among an explanation's top ten.
fn gold_recall(lab: &Lab, subject: &Subject, method: Method, rows: &Table) -> Result<Option<f64>> {
    let (train, schema) = (&subject.split.train, rows.schema());
    let tree = DecisionTree::builder().max_depth(WHITE_BOX_DEPTH).seed(lab.seed);
    let tree = tree.fit(train.table(), train.labels(), train.classes())?;
    let explanations = explain(lab, method, &tree, train.table(), rows)?;
    let score = |(explanation, row)| {
        recall(
            &top_features(explanation, schema, 10)?,
            &gold_features(tree.ensemble(), schema, row)?,
        )
    };
    Ok(mean(
        explanations
            .iter()
            .zip(rows.rows().map(|row| row.cells()))
            .map(score)
            .collect::<Result<Vec<_>, _>>()?,
    ))
}

fn no_op(
    subject: &Subject,
    rows: &Table,
    attributions: &[Attribution],
) -> Result<([Cell; 2], String)> {
    let train = subject.train().values();
    let (no_op, described): (Vec<f64>, _) = match subject.is_divorce() {
        true => (vec![0.0; train.ncols()], "the neutral answer 0"),
        false => (
            train.columns().into_iter().map(|cells| cells.mean().unwrap_or(0.0)).collect(),
            "its mean",
        ),
    };
    let (mut correlations, mut rising) = (Vec::new(), Vec::new());
    for (row, attribution) in rows.rows().zip(attributions) {
        correlations.push(no_op_correlation(
            &subject.model,
            rows.schema(),
            row,
            attribution,
            &no_op,
        )?);
        rising.push(monotonicity(&subject.model, rows.schema(), row, attribution, &no_op)?.rising);
    }
    let mut findings = Vec::new();
    for class in subject.whole.classes() {
        let own = || {
            attributions
                .iter()
                .zip(&correlations)
                .filter(|(attribution, _)| *attribution.output == **class)
        };
        let moved = mean(own().map(|(_, found)| found.features_that_moved as f64));
        let named = mean(own().map(|(attribution, _)| {
            attribution.values().iter().filter(|&&x| x != 0.0).count() as f64
        }));
        findings.extend(
            moved
                .zip(named)
                .map(|(moved, named)| format!("{moved:.1} of {named:.1} for \"{class}\"")),
        );
    }
    let note = format!(
        "Of the features with a Shapley value, those that move the prediction when set to {described}: {}.",
        findings.join(", ")
    );
    let correlation = mean(correlations.iter().map(|found| found.correlation));
    Ok(([Cell::number(correlation, 2), Cell::number(mean(rising), 2)], note))
}

fn robustness(lab: &Lab, subject: &Subject, method: Method, rows: &Table) -> Result<[Cell; 2]> {
    let noise = noise_sensitivity(subject.train(), rows, NOISE, lab.seed, |rows| {
        explain(lab, method, &subject.model, subject.train(), rows).map(attributions)
    })?;
    let random = random_feature_sensitivity(
        subject.train(),
        rows,
        RANDOM_FEATURES,
        lab.seed,
        |data, rows| {
            let refitted =
                subjects::forest(lab, (50, 4), data, subject.split.train.labels(), &subject.whole)?;
            explain(lab, method, &refitted, data, rows).map(attributions)
        },
    )?;
    Ok([
        Cell::number(mean(noise), 3),
        Cell::number(mean(random.iter().map(|effect| effect.share_on_random)), 3),
    ])
}

pub fn model_selection(lab: &Lab) -> Result<Section> {
    const SHOWN: [usize; 4] = [1, 3, 10, 30];
    // With its two strongest bits, no model would lean on the spurious ones.
    let data = xai_datasets::cond_ind(3000, lab.seed)?;
    let weak_columns = xai_core::Schema::new(data.table().schema().columns()[2..].iter().cloned())?;
    let table = data.table().aligned_to(&weak_columns)?;
    let fit = |rows: &Table, labels: &[usize], seed| {
        RandomForest::builder().trees(5).max_depth(3).columns_per_split(2).seed(seed).fit(
            rows,
            labels,
            data.classes(),
        )
    };

    let header = [String::new()].into_iter().chain(SHOWN.map(|rows| format!("{rows} shown")));
    let title = "Simulated model selection: how often explanations lead to the better model";
    let mut section = Section::new("model-selection", title.into(), header);
    let (attempts, mut pairs) = (if lab.quick { 2 } else { 50 }, 0);
    for method in METHODS {
        let trial = |attempt| {
            let experiment =
                ModelSelection::new().seed(lab.seed.wrapping_mul(attempts).wrapping_add(attempt));
            experiment.run(&table, data.labels(), fit, |model, data, rows| {
                explain(lab, method, model, data, rows)
            })
        };
        let name = format!("model selection: {}", method.name());
        let trials: Vec<_> =
            lab.timed(&name, || Ok((0..attempts).map(trial).collect::<Result<_, _>>()?))?;
        let share = |shown: usize| {
            mean(trials.iter().flatten().map(|trial| trial.picked_better[shown - 1]))
        };
        section.push(method.name(), SHOWN.map(|shown| Cell::number(share(shown), 2)));
        pairs = trials.iter().flatten().count();
    }
    section.notes.push(format!(
        "{pairs} pairs of small forests on condInd without I1 and I2. A coin gets 0.50."
    ));
    Ok(section)
}
