//! A program written against release 0.1.0. It leaves most settings at their defaults.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use xai_anchors::{Anchors, AnchorsBuilder};
use xai_core::{
    Condition, Error, Explanation, FnModel, InputFn, Link, Model, ModelError, Monitor, Node,
    Outputs, Record, Rule, Scale, Schema, Split, Table, Target, Tree, TreeEnsemble, TreeLink,
    image::{Channels, Fill, Image, ImageMasker},
    ndarray::{Array2, ArrayView2},
    predict,
    text::TextMasker,
};
use xai_datasets::{CsvReader, Kind};
use xai_eval::{Complexity, Faithfulness, TestSet, top_features};
use xai_lime::{GlobalSurrogate, Lime, Sampling, SubmodularPick, SurrogateKind};
use xai_models::{DecisionTree, ModelFile, NaiveBayes, RandomForest, Regression, TreeReading};
use xai_report::{
    Adverse, CsvWriter, HighlightedText, HtmlReport, ImageOverlay, Plot, ReasonCodes, Summary,
    Terminal,
};
use xai_shap::{Estimator, LinearShap, Shap, TreeShap};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Results(Vec<(String, Json)>);

impl Results {
    fn figures(&mut self, name: &str, figures: Json) {
        self.0.push((name.into(), figures));
    }

    fn explanation(&mut self, name: &str, explanation: impl Into<Explanation>) {
        self.figures(name, serde_json::from_str(&Record::new(0, explanation).to_json()).unwrap());
    }
}

pub fn run() -> Outcome<Vec<(String, Json)>> {
    let mut results = Results::default();
    let data = applicants()?;
    shapley_values(&data, &mut results)?;
    trees(&data, &mut results)?;
    surrogates_and_rules(&data, &mut results)?;
    text_and_images(&mut results)?;
    files(&mut results)?;
    fitted_models(&mut results)?;
    scores_and_reports(&data, &mut results)?;
    Ok(results.0)
}

fn applicants() -> xai_core::Result<Table> {
    Table::builder()
        .continuous("income", (0..200).map(|i| f64::from(i * 37 % 200) / 2.0))
        .integer("age", (0..200).map(|i| 18 + i * 11 % 53))
        .categorical("job", (0..200).map(|i| ["clerk", "nurse", "cook"][i % 3]))
        .continuous("debt", (0..200).map(|i| (i % 17 != 5).then_some(f64::from(i * 7 % 31))))
        .build()
}

/// A model with only the methods that the trait requires.
struct Lender(Outputs);

impl Model for Lender {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        Ok(Array2::from_shape_fn((rows.nrows(), 2), |(row, class)| {
            let x = rows.row(row);
            let score = x[0] * (1.0 + x[1] / 200.0) / 30.0 - x[3].max(0.0) / 20.0 - 1.5;
            let approved = 1.0 / (1.0 + (-score - 0.6 * f64::from(x[2] == 2.0)).exp());
            [1.0 - approved, approved][class]
        }))
    }
}

fn lender() -> Lender {
    Lender(Outputs::probabilities(["declined", "approved"]))
}

fn shapley_values(data: &Table, results: &mut Results) -> Outcome {
    let row = data.row(4);
    let monitor = Monitor::new();
    let shap = Shap::new(Arc::new(lender()), data)?.with_monitor(monitor.clone());
    results.explanation("shap", shap.explain(row)?);
    assert_eq!(monitor.progress().rows_explained, 1);
    let all = shap.explain_all_outputs(&data.select([0])?)?;
    results.figures("all outputs", json!(Vec::from_iter(all[0].iter().map(|one| one.values()))));
    assert!(matches!(shap.explain(&[1.0]), Err(Error::WrongWidth { expected: 4, found: 1 })));

    let mut saved = Vec::new();
    shap.save(&mut saved)?;
    let loaded = Shap::load(&saved[..], lender())?;
    let from_thread = std::thread::spawn(move || loaded.explain(vec![10.0, 30.0, 1.0, f64::NAN]));
    results.explanation("loaded", from_thread.join().unwrap()?);

    let grouped = data.clone().with_group("money", ["income", "debt"])?;
    let log_odds = Shap::builder().link(Link::Logit).target("declined").build(lender(), &grouped)?;
    results.explanation("grouped log-odds", log_odds.explain(grouped.row(4))?);
    for (name, estimator) in [("sampling", Estimator::Sampling), ("kernel", Estimator::Kernel)] {
        let sampled = Shap::builder().estimator(estimator).budget(2000).build(lender(), data)?;
        results.explanation(name, sampled.explain(row)?);
    }

    let bands = FnModel::new(Outputs::labels(["low", "middle", "high"]), |rows| {
        Vec::from_iter(rows.rows().into_iter().map(|x| ((x[0] + x[1]) / 60.0) as usize))
    });
    results.explanation("three labels", Shap::new(&bands, data)?.explain(row)?);
    let numbers = Table::from_array(Array2::from_shape_fn((20, 2), |(r, c)| (r * (c + 2) % 7) as f64))?;
    results.explanation("linear", LinearShap::new(0.5, [2.0, -1.0], &numbers)?.explain(&[1.0, 5.0])?);
    Ok(())
}

fn ensemble(schema: &Schema) -> xai_core::Result<TreeEnsemble> {
    let leaf = |value, cover| Node::Leaf { values: vec![value], cover };
    let nodes = vec![
        Node::Branch { split: Split::at_most(0, 50.0), left: 1, right: 2, cover: 10.0 },
        leaf(-1.0, 4.0),
        Node::Branch { split: Split::levels(2, [2]), left: 3, right: 4, cover: 6.0 },
        leaf(2.0, 1.0),
        leaf(0.5, 5.0),
    ];
    let outputs = Outputs::regression("limit");
    TreeEnsemble::new(schema.clone(), outputs, TreeLink::Identity, vec![3.0], vec![Tree::new(0, nodes)?])
}

fn trees(data: &Table, results: &mut Results) -> Outcome {
    let (model, row) = (ensemble(data.schema())?, data.row(4));
    let leaves = model.trees()[0].nodes().iter().filter(|node| match node {
        Node::Branch { .. } => false,
        Node::Leaf { values: _, cover: _ } => true,
    });
    assert_eq!(leaves.count(), 3);
    let shap = TreeShap::new(&model, data)?;
    results.explanation("tree shap", shap.explain(row)?);
    results.explanation("tree path", TreeShap::path_dependent(&model)?.explain(row)?);
    results.figures("interactions", json!(shap.interactions(row)?.values));
    results.figures("tree reading", json!(TreeReading::new(&model)?.explain(row)?.values()));
    let dense = shap.explain_dense(&data.select(0..3)?)?;
    results.figures("dense", json!([dense.values.shape(), Vec::from_iter(&dense.values)]));
    Ok(())
}

fn surrogates_and_rules(data: &Table, results: &mut Results) -> Outcome {
    let row = data.row(5);
    results.explanation("lime", Lime::new(lender(), data)?.explain(row)?);
    let slopes = Lime::builder().sampling(Sampling::Gaussian).target(Target::Predicted).seed(3);
    results.explanation("slopes", slopes.build(lender(), data)?.explain(data.row(1))?);
    let tree = Lime::builder().surrogate(SurrogateKind::Tree).max_leaves(4).build(lender(), data)?;
    results.explanation("lime tree", tree.explain(row)?);
    let global = GlobalSurrogate::builder().surrogate(SurrogateKind::Tree);
    results.figures("global fit", json!(global.fit(ensemble(data.schema())?, data, data)?.score));

    let rich_nurses = FnModel::new(Outputs::labels(["no", "yes"]), |rows| {
        Vec::from_iter(rows.rows().into_iter().map(|x| x[0] > 49.5 && x[2] == 2.0))
    });
    let anchors = Anchors::new(&rich_nurses, data)?;
    let anchor = anchors.explain(data.row(4))?;
    let agreement = TestSet::new(&rich_nurses, data)?.score_anchor(&anchor)?;
    assert_eq!(agreement.coverage, anchor.coverage);
    results.explanation("anchor", anchor);
    let rule = Rule::new([Condition::above("income", 60.0), Condition::equals("job", "nurse")]);
    results.explanation("scored rule", anchors.score(&rule, "yes")?);
    let thesis = AnchorsBuilder::thesis().build(&rich_nurses, data)?;
    results.explanation("thesis anchor", thesis.explain(data.row(4))?);
    Ok(())
}

fn text_and_images(results: &mut Results) -> Outcome {
    let text = "a good film, not a bad one";
    let praise = InputFn::new(Outputs::probabilities(["negative", "positive"]), |texts: &[String]| {
        let has = |text: &String, word| f64::from(text.contains(word));
        Vec::from_iter(texts.iter().map(|t| 0.3 + 0.6 * has(t, "good") - 0.2 * has(t, "bad") * has(t, "not")))
    });
    let words = TextMasker::new(text);
    let shares = Shap::builder().explain_masked(&praise, &words)?;
    assert!(HighlightedText::new("Review").render(text, &shares.clone().into())?.contains("film"));
    results.explanation("text shap", shares);
    results.explanation("text lime", Lime::builder().explain_masked(&praise, &words)?);
    let anchor = Anchors::builder().explain_masked(&praise, &words)?;
    results.figures("text anchor", json!([&*anchor.label, anchor.status, anchor.rule, anchor.precision]));

    let image = Image::new(4, 4, Channels::Grey, Vec::from_iter((0..16).map(|i| i * 15)))?;
    let quarters = (0..16).map(|pixel| pixel / 8 * 2 + pixel % 4 / 2);
    let parts = ImageMasker::builder().segment_map(quarters).fill(Fill::Colour([0; 3])).build(&image)?;
    let brightest = InputFn::new(Outputs::regression("brightest"), |images: &[Image]| {
        Vec::from_iter(images.iter().map(|image| f64::from(*image.bytes().iter().max().unwrap())))
    });
    let shares = Shap::builder().explain_masked(&brightest, &parts)?;
    assert!(ImageOverlay::new("Ramp").render(&image, &shares.clone().into())?.contains("Ramp"));
    results.explanation("image shap", shares);
    Ok(())
}

fn files(results: &mut Results) -> Outcome {
    let csv = "id;size;zone;price\n1;2,5;7;10\n2;NA;8;20\n3;4,25;7;30\n";
    let reader = CsvReader::new().ignore(["id"]).kind("zone", Kind::Categorical);
    let table = reader.read_from("flats.csv", csv.as_bytes())?.table;
    results.figures("csv", serde_json::to_value(&table)?);

    let file = ModelFile::from_bytes(include_bytes!("lightgbm.txt"))?;
    let schema = file.schema()?;
    let cells = Array2::from_shape_fn((30, schema.columns().len()), |(r, c)| (r * (c + 3) % 11) as f64 / 3.0 - 1.5);
    let data = Table::new(schema, cells)?;
    let model = file.bind(data.schema())?;
    assert_eq!(model.outputs().scale(), Scale::Probability);
    results.figures("file's labels", json!(predict(&model, &data)?.labels()));
    results.explanation("file's probability", Shap::new(&model, &data)?.explain(data.row(2))?);
    let margins = model.ensemble().unwrap().margins();
    results.explanation("file's margin", TreeShap::new(&margins, &data)?.explain(data.row(2))?);
    Ok(())
}

fn fitted_models(results: &mut Results) -> Outcome {
    let iris = xai_datasets::iris();
    let (table, labels, classes) = (iris.table(), iris.labels(), iris.classes());
    results.figures("iris", json!([classes, table.row(0).cells(), iris.split(30, 1)?.test_rows]));
    let models: [Box<dyn Model>; 3] = [
        Box::new(DecisionTree::builder().fit(table, labels, classes)?),
        Box::new(RandomForest::builder().trees(10).fit(table, labels, classes)?),
        Box::new(NaiveBayes::gaussian().fit(table, labels, classes)?),
    ];
    for model in &models {
        let predicted = predict(model, table)?.labels();
        assert!(predicted.iter().zip(labels).filter(|(a, b)| a == b).count() >= 140);
    }
    let hours = Table::builder().continuous("hours", [1.0, 2.0, 3.0, 4.0, 6.0]).build()?;
    let line = Regression::builder().fit_linear(&hours, &[2.0, 5.0, 5.5, 9.0, 12.0], "pay")?;
    let slope = &line.coefficients().terms[0].weight;
    results.figures("regression", json!([slope.value, slope.std_error, line.coefficients().confidence]));
    Ok(())
}

fn scores_and_reports(data: &Table, results: &mut Results) -> Outcome {
    let rows = data.select(0..4)?;
    let shares = Shap::new(lender(), data)?.explain_batch(&rows)?;
    let explanations = Vec::from_iter(shares.iter().cloned().map(Explanation::from));
    let metric = Faithfulness::new(lender(), data)?;
    assert!(metric.audit(&rows, &shares)?.iter().all(|audit| audit.squared_error.abs() < 1e-12));
    let curves = metric.curves(&rows, &explanations)?;
    results.figures("curves", json!([curves[0].deletion, curves[0].insertion_area()]));
    results.figures("top", json!(top_features(&explanations[0], data.schema(), 2)?));
    results.figures("complexity", json!(Complexity::of(&explanations[0]).features));
    let pick = SubmodularPick::new(2).top_features(1).among(&shares)?;
    results.figures("pick", json!([pick.indices(), pick.coverage]));

    let codes = ReasonCodes::new("approved", Adverse::Lower).reason("Money", ["income", "debt"]);
    let reasons = codes.reasons(&shares[0])?.reasons;
    results.figures("reasons", json!(Vec::from_iter(reasons.iter().map(|r| (&*r.wording, r.attribution)))));

    let (mut summary, mut page) = (Summary::new(), HtmlReport::new("Loans").fact("Rows", 4));
    let mut csv = CsvWriter::new(Vec::new());
    for (row, explanation) in explanations.iter().enumerate() {
        let record = Record::from_json(&Record::new(row as u64, explanation.clone()).to_json())?;
        summary.push(&record)?;
        page.push(&record)?;
        csv.write(&record)?;
    }
    let importances = summary.importances();
    results.figures("importances", json!(Vec::from_iter(importances.iter().map(|i| (&*i.name, i.mean_absolute)))));
    let csv = String::from_utf8(csv.finish()?)?;
    assert!(csv.starts_with("row,method,output,scale,prediction,base,local_prediction,held_out_r2,feature"));
    assert_eq!(csv.lines().count(), 17);
    for drawn in [
        page.render()?,
        Plot::new().waterfall(&explanations[0])?.to_string(),
        Plot::new().beeswarm(&summary)?.to_string(),
        Terminal::new().width(80).explanation(&explanations[0])?,
    ] {
        assert!(drawn.contains("income"));
    }
    Ok(())
}
