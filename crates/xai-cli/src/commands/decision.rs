//! `xai decision`.

use std::{io::Write, ops::ControlFlow, path::PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use xai_core::{
    ChangeStatus, Counterfactual, ExplainOptions, Explainer, Explanation, Record, Table, Target,
};
use xai_methods::{Method, Request};
use xai_report::{Adverse, ReasonCodes, decision_page, internal::shapley_reasons};

use super::selection::Selection;
use crate::{
    console::Console,
    failure::require_usage,
    flag_values::count,
    input::{Chunk, InputFlags, Inputs},
    method::{self, OutputScale, Settings},
    output::{Destination, ReasonRequest, state_reference},
};

const CHUNK_ROWS: usize = 4096;

#[derive(Args)]
pub struct Decision {
    /// The class that the person wants, such as approved; a classifier needs it
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    /// The column that identifies each row; may be repeated
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    /// The most reasons to give
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = count())]
    reasons: usize,
    /// A table with the columns feature and reason, and perhaps high and low, as for `xai explain`
    #[arg(long, value_name = "FILE")]
    wording: Option<PathBuf>,
    /// Never name or change this feature, and say on the page if it would have been a reason; may be repeated
    #[arg(long, value_name = "FEATURE")]
    withhold: Vec<String>,
    /// The page's title
    #[arg(long, value_name = "TEXT", default_value = "About this decision")]
    title: String,
    /// Write the HTML page to this file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    settings: Settings,
}

impl Decision {
    /// Whether a flag that this command shares with others has no use here, and so stays out of its help.
    pub fn has_no_use_for(flag: &str) -> bool {
        let is_setting = Method::ALL.iter().any(|method| method.flags().contains(&flag));
        flag == "first" || (is_setting && !Method::Counterfactuals.flags().contains(&flag))
    }

    pub fn run(&self) -> Result<()> {
        self.settings.require_use_by(&[Method::Counterfactuals], &[])?;
        let fault = "--row-id needs --id, to say which column holds the identifiers";
        require_usage(!(self.selection.is_by_id() && self.id.is_empty()), fault)?;
        let is_page =
            |out: &PathBuf| out.extension().is_none_or(|end| end.eq_ignore_ascii_case("html"));
        require_usage(
            self.out.as_ref().is_none_or(is_page),
            "--out must end in .html, as the result is a page",
        )?;
        let paths = self.input.paths().chain(self.wording.as_deref());
        let mut out = Destination::open(self.out.as_deref(), paths)?;
        let console = &mut Console::new();
        let inputs = self.input.load(&self.id, console)?;
        let outputs = inputs.shipped.outputs();
        // With no class named, someone who was approved would be told how to be declined.
        let fault = format!("--class must say which of {:?} the person wants", outputs.names());
        require_usage(self.class.is_some() || !outputs.is_classifier(), fault)?;
        let mut chunk = self.only_row(&inputs, console)?;

        let target = self.class.as_ref().map_or(Target::Auto, Target::from);
        let fixed =
            self.settings.get("fixed").and_then(|own| own.as_array()).cloned().unwrap_or_default();
        let fixed = Vec::from_iter(
            fixed.into_iter().chain(self.withhold.iter().map(|name| name.as_str().into())),
        );
        let request =
            self.settings.request(Method::Counterfactuals, &target)?.with("fixed", fixed)?;
        let mut explanation = explain(&request, &inputs.shipped, &inputs, &mut chunk)?;
        explanation.run_mut().warnings.extend_from_slice(chunk.warnings(0));
        let Explanation::Counterfactual(found) = &explanation else {
            unreachable!("the method gives those")
        };
        // For `xai explain --reasons`, the same flag names the bad outcome, so the slip is a likely one.
        if found.status == ChangeStatus::NoChangeNeeded && self.class.is_some() {
            console.warn(format!(
                "this row already gets {:?}, so the page has no reasons and no changes; --class names the class that the person wants",
                found.output
            ));
        }
        let (codes, shares) = self.reasons(found, &inputs, &mut chunk)?;
        if shapley_reasons(&codes, &shares)?.is_flagged() {
            console.warn("a withheld feature would have been among the reasons, and the page says that its list is not complete");
        }
        let mut record = Record::new(chunk.numbers[0], explanation);
        record.id = chunk.id(0).map(Into::into);
        writeln!(out, "{}", decision_page(&record, Some((&codes, &shares)), &self.title)?)?;
        out.complete()
    }

    fn only_row(&self, inputs: &Inputs, console: &mut Console) -> Result<Chunk> {
        let (mut found, mut unmet) = (None, self.selection.unmet());
        inputs.rows.for_each_chunk(CHUNK_ROWS, console, |chunk, console| {
            let skipped = chunk.skipped.iter();
            skipped.filter(|bad| self.selection.may_include(bad.number, bad.id.as_deref())).for_each(|bad| console.skip(bad));
            for at in chunk.positions().filter(|&at| self.selection.includes(chunk.numbers[at], chunk.id(at))) {
                unmet.meet(chunk.numbers[at], chunk.id(at));
                let is_first = found.replace(chunk.select(&[at])?).is_none();
                require_usage(is_first, "the page is about one row, and there are several; choose one with --row or --row-id")?;
            }
            Ok(if self.selection.reaches(chunk.end()) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        unmet.require_none()?;
        found.context("there is no row to explain")
    }

    /// The Shapley values of the wanted output, and the codes that make reasons of them.
    fn reasons(
        &self,
        found: &Counterfactual,
        inputs: &Inputs,
        chunk: &mut Chunk,
    ) -> Result<(ReasonCodes, Explanation)> {
        let outputs = inputs.shipped.outputs();
        // Among more than two classes, a feature can raise a class's margin and yet lower its probability.
        let has_many = outputs.scale() == xai_core::Scale::Probability && outputs.names().len() > 2;
        let subject =
            method::on_scale(&inputs.shipped, has_many.then_some(OutputScale::Probability))?;
        let output = &subject.outputs().names()[outputs.index_of(&found.output)?];
        let request = Request::new(Method::Shap).with("seed", self.settings.seed()?)?;
        let request = request.with("target", serde_json::to_value(Target::from(output))?)?;
        let mut shares = explain(&request, &subject, inputs, chunk)?;
        state_reference(&mut shares, &inputs.reference_name);
        let is_too_high = found
            .target_range
            .and_then(|[_, high]| high)
            .is_some_and(|high| found.prediction > high);
        let adverse = if is_too_high { Adverse::Higher } else { Adverse::Lower };
        let wanted =
            ReasonRequest::new(self.reasons, adverse, self.wording.as_deref(), &self.withhold)?;
        Ok((wanted.codes(&shares), shares))
    }
}

/// The explanation of a chunk's one row.
fn explain(
    request: &Request,
    subject: &xai_methods::Subject,
    inputs: &Inputs,
    chunk: &mut Chunk,
) -> Result<Explanation> {
    let explainer = method::prepare(request, subject, inputs.population(), Default::default())
        .map_err(|error| inputs.blame(error))?;
    let explain = |rows: &Table| explainer.explain_rows(rows, &ExplainOptions::default());
    let Some((_, mut explanations)) = chunk.attempt(&[0], explain)?.pop() else {
        bail!("the model fails on this row")
    };
    Ok(explanations.remove(0))
}
