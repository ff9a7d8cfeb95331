//! `xai demo`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use xai_core::{ExplainOptions, Explainer, Record, Schema, predict};
use xai_methods::{Method, Request, Subject};
use xai_models::RandomForest;

use crate::{
    console::{self, Console},
    output::{OutputFlags, ReasonFlags, Writer, state_reference},
};

/// Six of the thirty. Most of the rest repeat these, and LIME, which draws each feature on its own,
/// then fits the model only far from any real row.
const MEASUREMENTS: [&str; 6] = [
    "worst area",
    "worst concave points",
    "worst texture",
    "worst smoothness",
    "worst symmetry",
    "area error",
];
const TRAINING_ROWS: usize = 400;
/// The rows that every method explains. Exact SHAP is cheap enough for all.
const COMPARED_ROWS: usize = 30;

#[derive(Args)]
pub struct Demo {
    /// Where to write the page
    #[arg(long, value_name = "FILE", default_value = "xai-demo.html")]
    out: PathBuf,
}

impl Demo {
    pub fn run(&self) -> Result<()> {
        let (flags, reasons) = (
            OutputFlags::page(&self.out, "Why a tumour is called malignant"),
            ReasonFlags::default(),
        );
        let mut writer = Writer::open(&flags, &reasons, [])?;
        let console = &mut Console::new();

        let split = xai_datasets::breast_cancer().split(TRAINING_ROWS, 0)?;
        let schema = Schema::continuous(MEASUREMENTS)?;
        let (train, test) =
            (split.train.table().aligned_to(&schema)?, split.test.table().aligned_to(&schema)?);
        let forest = RandomForest::builder().min_leaf_rows(5).fit(
            &train,
            split.train.labels(),
            split.train.classes(),
        )?;
        let predicted = predict(&forest, &test)?.labels();
        let right = predicted
            .iter()
            .zip(split.test.labels())
            .filter(|(ours, true_class)| ours == true_class)
            .count();
        let rows = predicted.len();
        writer.fact(
            "Data",
            "Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian",
        );
        writer.fact(
            "Model",
            format_args!(
                "a random forest on six measurements, right on {right} of the {rows} rows that it was not trained on"
            ),
        );
        writer.fact(
            "Rows explained",
            format_args!(
                "those {rows} by exact SHAP; the first {COMPARED_ROWS} also by Anchors on realistic rows, and by LIME with a curve for each measurement, since a line fits this model poorly"
            ),
        );

        let subject = Subject::new(forest.clone(), Some(forest.ensemble().clone()));
        let of_malignant =
            |method| Request::new(method).with("target", serde_json::json!({"named": "malignant"}));
        let plan = [
            (of_malignant(Method::Shap)?, rows),
            (of_malignant(Method::LimeAdditive)?, COMPARED_ROWS),
            (Request::new(Method::Anchors).with("sampling", "realistic")?, COMPARED_ROWS),
        ];
        let monitor =
            console.progress("Explaining", Some(plan.iter().map(|step| step.1 as u64).sum()));
        for (request, rows) in plan {
            let explainer = request.prepare(&subject, (&train).into(), monitor.clone())?;
            let explanations =
                explainer.explain_rows(&test.select(0..rows)?, &ExplainOptions::default())?;
            for (row, mut explanation) in (0..).zip(explanations.into_iter().flatten()) {
                state_reference(&mut explanation, &format!("the {TRAINING_ROWS} training rows"));
                writer.write(&Record::new(row, explanation))?;
            }
        }
        writer.finish(console)?;
        console::say("note", format_args!("open {} in a browser", self.out.display()));
        Ok(())
    }
}
