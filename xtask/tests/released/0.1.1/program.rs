//! A program written against release 0.1.1. It uses what that release added.
//!
//! Its public functions are also the data and the models of the samples in `../v2`.

use serde_json::{Value as Json, json};
use xai_anchors::{Anchors, Sampling};
use xai_core::{
    Activation, Column, CombinationEnsemble, Condition, ExplainOptions, Explainer, Explanation,
    FnModel, Layer, Model, Network, Node, Outputs, Record, RowCheck, Rule, Schema, Split, Table,
    TimeKind, Tree, TreeEnsemble, TreeLink,
    ndarray::{ArrayView2, Axis, array},
    predict,
    review::Finding,
};
use xai_counterfactuals::{ChangeStatus, Counterfactuals};
use xai_datasets::{CsvReader, SourceOptions};
use xai_effects::{Effects, Grouping, Sweep};
use xai_lime::{Lime, SurrogateKind};
use xai_models::ModelFile;
use xai_report::{
    Adverse, PairSummary, Plot, ReasonCodes, Terminal, Theme, decision_page, review_page,
    rule_set_page,
};
use xai_shap::{CombinationShap, DeepShap, Shap, TreeShap};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Results(Vec<(String, Json)>);

impl Results {
    fn figures(&mut self, name: &str, figures: Json) {
        self.0.push((name.into(), figures));
    }

    fn stored(&mut self, name: &str, json: &str) {
        self.figures(name, serde_json::from_str(json).unwrap());
    }

    fn explanation(&mut self, name: &str, explanation: impl Into<Explanation>) {
        self.stored(name, &Record::new(0, explanation).to_json());
    }
}

pub fn run() -> Outcome<Vec<(String, Json)>> {
    let mut results = Results::default();
    let data = applicants()?;
    shapley_values(&data, &mut results)?;
    other_models(&data, &mut results)?;
    surrogates_and_rules(&data, &mut results)?;
    counterfactuals(&data, &mut results)?;
    effects(&data, &mut results)?;
    tables(&data, &mut results)?;
    Ok(results.0)
}

/// The levels of `job` are sorted, so a cell of 0 is a clerk.
pub fn applicants() -> xai_core::Result<Table> {
    Table::builder()
        .integer("income", (0..300).map(|i| i * 37 % 100))
        .integer("age", (0..300).map(|i| 18 + i * 11 % 53))
        .categorical("job", (0..300).map(|i| ["clerk", "cook", "nurse"][i % 3]))
        .build()
}

pub fn weighted(data: &Table) -> xai_core::Result<Table> {
    data.clone().with_weights((0..data.len()).map(|row| (row % 4) as f64))
}

fn classes() -> Outputs {
    Outputs::probabilities(["declined", "approved"])
}

pub fn lender() -> impl Model {
    FnModel::new(classes(), |rows: ArrayView2<'_, f64>| {
        let score = |x: &[f64]| x[0] * (1.0 + x[1] / 200.0) / 160.0 + 0.125 * f64::from(x[2] == 2.0);
        Vec::from_iter(rows.rows().into_iter().map(|row| score(&row.to_vec())))
    })
}

/// With a cut-off of 0.3 it approves an income above 49 unless the job is a clerk's.
pub fn policy() -> impl Model {
    FnModel::new(classes(), |rows: ArrayView2<'_, f64>| {
        Vec::from_iter(rows.rows().into_iter().map(|x| if x[0] > 49.5 && x[2] != 0.0 { 0.4 } else { 0.1 }))
    })
}

pub fn trees(schema: &Schema) -> xai_core::Result<TreeEnsemble> {
    let leaf = |value, cover| Node::Leaf { values: vec![value], cover };
    let by_income = vec![
        Node::Branch { split: Split::at_most(0, 50.0), left: 1, right: 2, cover: 10.0 },
        leaf(-1.0, 4.0),
        Node::Branch { split: Split::levels(2, [2]), left: 3, right: 4, cover: 6.0 },
        leaf(2.0, 1.0),
        leaf(0.5, 5.0),
    ];
    let band = Split::alternating(1, vec![30.0, 60.0]);
    let by_age = vec![Node::Branch { split: band, left: 1, right: 2, cover: 10.0 }, leaf(0.25, 6.0), leaf(0.0, 4.0)];
    let trees = vec![Tree::new(0, by_income)?, Tree::new(0, by_age)?];
    TreeEnsemble::new(schema.clone(), Outputs::regression("limit"), TreeLink::Identity, vec![3.0], trees)
}

pub fn network(schema: &Schema) -> xai_core::Result<Network> {
    let weights = array![[0.04, -0.02], [0.01, 0.03], [0.5, -1.0]];
    let hidden = Layer::new(weights, vec![-2.0, 0.25], Activation::LeakyRelu { slope: 0.1 })?;
    let last = Layer::new(array![[1.5], [-0.75]], vec![-0.5], Activation::Identity)?;
    Network::new(schema.clone(), classes(), TreeLink::Sigmoid { scale: 1.0 }, vec![hidden, last])?
        .with_level_values("job", vec![0.0, 0.5, 2.0])
}

/// A CatBoost model that splits on combinations of its columns, and rows for it.
pub fn catboost() -> xai_core::Result<(CombinationEnsemble, Table)> {
    let data = Table::builder()
        .categorical("city", (0..24).map(|i| ["Bern", "Oslo", "Zürich"][i % 3]))
        .categorical("job", (0..24).map(|i| ["baker", "smith", "clerk", "nurse"][i % 4]))
        .build()?;
    let bound = ModelFile::from_bytes(include_bytes!("catboost.json"))?.bind(data.schema())?;
    Ok((bound.combinations().unwrap().margins(), data))
}

/// Orders on 200 days from the start of 2024, one of which has an infinite ratio.
pub fn orders() -> xai_core::Result<Table> {
    let columns = [Column::time("placed", TimeKind::Local), Column::continuous("ratio").with_infinities()];
    let ratio = |day: i32| if day == 7 { f64::INFINITY } else { f64::from(day * 13 % 20) };
    Table::from_rows(Schema::new(columns)?, (0..200).map(|day| [micros(day), ratio(day)]))
}

fn micros(day: i32) -> f64 {
    f64::from(19_723 + day) * 86_400e6
}

pub fn backlog() -> impl Model {
    FnModel::new(Outputs::labels(["on time", "late"]), |rows: ArrayView2<'_, f64>| {
        Vec::from_iter(rows.rows().into_iter().map(|x| x[0] >= micros(100)))
    })
}

fn shapley_values(data: &Table, results: &mut Results) -> Outcome {
    let (rows, model) = (data.select([4])?, trees(data.schema())?);
    let explainers: [(&str, Box<dyn Explainer>); 2] = [
        ("weighted shap", Box::new(Shap::new(lender(), &weighted(data)?)?)),
        ("weighted trees", Box::new(TreeShap::new(&model, &weighted(data)?)?)),
    ];
    for (name, explainer) in explainers {
        let options = ExplainOptions::default().all_outputs(true).check(false);
        let explanation = explainer.explain_rows(&rows, &options)?.remove(0).pop().unwrap();
        let record = Record::from_json(&Record::new(0, explanation).with_id("A-4").to_json())?;
        assert_eq!(record.id.as_deref(), Some("A-4"));
        results.stored(name, &record.to_json());
    }

    let shap = TreeShap::new(&model, data)?;
    let dense = shap.interactions_dense(&data.select(0..3)?)?;
    let mut summary = PairSummary::new(["income", "age", "job"], "limit", dense.scale, "tree-shap");
    for row in dense.values.outer_iter() {
        summary.push(row.index_axis(Axis(2), 0), false)?;
    }
    let pair = summary.pairs().remove(0);
    results.figures("strongest pair", json!([&*pair.features[0], &*pair.features[1], pair.mean_absolute]));
    let slide = Plot::new().size(1280, 720).title("Pairs").theme(Theme::Dark);
    assert!(slide.pairs(&summary)?.to_string().contains("Pairs"));
    assert!(!shap.is_costly());
    let estimate = shap.sampled(0.01, 0)?.explain(data.row(4))?;
    results.figures("sampled trees", json!([estimate.base, estimate.prediction]));

    let codes = ReasonCodes::new("approved", Adverse::Lower).low("Income is low", ["income"]);
    let codes = codes.high("Income is high", ["income"]).withhold(["age"]).medians_of(data);
    let reasons = codes.reasons(&Shap::new(lender(), data)?.explain(data.row(0))?)?;
    let wordings = Vec::from_iter(reasons.reasons.iter().map(|reason| &*reason.wording));
    results.figures("reasons", json!([wordings, reasons.is_flagged()]));
    Ok(())
}

fn other_models(data: &Table, results: &mut Results) -> Outcome {
    let model = network(data.schema())?;
    results.explanation("deep shap", DeepShap::new(&model, data)?.explain(data.row(5))?);
    let decision = predict(&model, &data.select([5])?)?.decisions(0.3)?.remove(0);
    results.figures("decision", json!([&*decision.class, decision.probability, decision.cutoff]));

    let (model, data) = catboost()?;
    assert!(CombinationShap::applies_to(&model));
    results.explanation("catboost", CombinationShap::new(&model, &data)?.explain(data.row(1))?);
    Ok(())
}

fn surrogates_and_rules(data: &Table, results: &mut Results) -> Outcome {
    let additive = Lime::builder().surrogate(SurrogateKind::Additive).build(lender(), data)?;
    results.explanation("additive lime", additive.explain(data.row(5))?);

    let settings = Anchors::builder().sampling(Sampling::Realistic).cutoff(0.3);
    let anchors = settings.max_conditions(3).exclude(["age"]).build(policy(), data)?;
    results.explanation("realistic anchor", anchors.explain(data.row(5))?);
    let rule = Rule::new([Condition::above("income", 49.0), Condition::none_of("job", ["clerk"])]);
    results.explanation("scored rule", anchors.score(&rule, "approved")?);
    let set = anchors.rule_set("approved", 2)?;
    assert!(rule_set_page(&set, "Approvals")?.contains("Approvals"));
    assert!(Terminal::new().rule_set(&set)?.contains("income"));
    results.figures("rule set", json!([&*set.label, set.status, set.covers(&data.select([0, 5])?)?]));

    let orders = orders()?;
    results.explanation("time anchor", Anchors::new(backlog(), &orders)?.explain(orders.row(180))?);
    Ok(())
}

fn counterfactuals(data: &Table, results: &mut Results) -> Outcome {
    let settings = Counterfactuals::builder().cutoff(0.5).target("approved").fixed(["age"]);
    let settings = settings.increase_only(["income"]).steps([("income", 5.0)]).scales([("income", 20.0)]);
    let found = settings.max_changes(2).build(lender(), data)?.explain(data.row(1))?;
    let changed = found.best().unwrap().applied_to(data.row(1))?;
    assert_eq!(&*predict(&lender(), &changed)?.decisions(0.5)?[0].class, "approved");
    assert!(decision_page(&Record::new(1, found.clone()), None, "Your loan")?.contains("Your loan"));
    results.explanation("counterfactual", found);

    let model = trees(data.schema())?;
    let wanted = || Counterfactuals::builder().target_range([Some(4.5), None]);
    results.explanation("proved", wanted().build(&model, data)?.explain(data.row(1))?);
    let capped = wanted().ranges([("income", [0.0, 40.0])]).build(&model, data)?.explain(data.row(1))?;
    assert_eq!(capped.status, ChangeStatus::Impossible);
    results.explanation("impossible", capped);
    Ok(())
}

/// One finding of each kind that `Effects` gives.
pub fn findings(data: &Table) -> xai_core::Result<Vec<Finding>> {
    let settings = || Effects::builder().cutoff(0.3).grid_points(4).individual(2);
    let (effects, earlier) = (settings().build(lender(), data)?, settings().build(policy(), data)?);
    let (shap, earlier_shap) = (Shap::new(lender(), data)?, Shap::new(policy(), data)?);
    let labels = data.rows().map(|row| if row[0] + row[1] > 100.0 { "approved" } else { "declined" });
    let jobs = Grouping::of_column(data, "job")?.group("nurse").against("clerk");
    Ok(vec![
        effects.partial_dependence(Sweep::new("income").at([20.0, 50.0, 80.0]))?.into(),
        effects.joint_dependence(Sweep::new("age").at([30.0, 60.0]), "job")?.into(),
        effects.accumulated_effects(Sweep::new("income").at([0.0, 50.0, 99.0]))?.into(),
        effects.importance(labels)?.into(),
        effects.interaction_strength()?.into(),
        effects.group_gaps(&jobs, &shap, 300)?.remove(0).into(),
        effects.model_change(&earlier, [&earlier_shap, &shap], 300)?.into(),
    ])
}

fn effects(data: &Table, results: &mut Results) -> Outcome {
    for (index, finding) in findings(data)?.iter().enumerate() {
        assert!(review_page(finding, "Lender", &[])?.contains("Lender"));
        assert!(!Terminal::new().finding(finding, None)?.is_empty());
        assert!(Plot::new().finding(finding, None)?.to_string().contains("<svg"));
        results.stored(&format!("finding {index}"), &Finding::from_json(&finding.to_json())?.to_json());
    }
    let effects = Effects::builder().build_trees(trees(data.schema())?, data)?;
    let curve = effects.partial_dependence(Sweep::new("age").at([20.0, 45.0, 70.0]))?;
    results.figures("curve of trees", json!(Vec::from_iter(curve.values.iter().map(|point| point[0].value))));
    Ok(())
}

fn tables(data: &Table, results: &mut Results) -> Outcome {
    let file = "case,income\nA-1,21.5\nA-2,unknown\nA-3,48\n";
    let source = SourceOptions::new().open_from("loans.csv", file.as_bytes())?;
    let reader = CsvReader::new().only(["income"]);
    let (rows, _notes) = source.id_columns(["case"]).skip_bad_rows(true).read(&reader)?;
    results.figures("source", json!([rows.numbers, rows.ids, rows.skipped[0].id(), rows.skipped[0].row()]));

    let odd = Table::from_rows(data.schema().clone(), [[40.0, 30.0, 1.0], [40.0, -999.0, 1.0]])?;
    let warnings = RowCheck::new(data).warnings(&odd)?;
    assert!(warnings[0].is_empty());
    results.figures("odd row", json!(warnings[1][0].kind_name()));
    Ok(())
}
