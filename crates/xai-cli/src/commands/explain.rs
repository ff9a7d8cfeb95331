//! `xai explain`.

#[cfg(feature = "onnx")]
mod image;

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use clap::Args;
use xai_core::{ExplainOptions, Explainer, Model, Record, Scale, Target};
use xai_methods::{Answer, Method, Prepared, Subject};

use super::selection::Selection;
use crate::{
    console::Console,
    failure::{in_flag, require_usage, usage},
    input::{Chunk, InputFlags, Inputs, rows_predicted, source::short_name},
    method::{self, OutputScale, Settings, method_parser},
    output::{OutputFlags, ReasonFlags, Writer, state_reference},
};

/// About how many features' attributions are in memory at once.
const CHUNK_ATTRIBUTIONS: usize = 1 << 16;
/// Sampling is slow enough that larger chunks would only delay the first results.
const SAMPLED_ROWS_PER_THREAD: usize = 64;

#[derive(Args)]
pub struct Explain {
    /// How to explain
    #[arg(long, default_value = "shap", value_parser = method_parser())]
    method: Method,
    /// The scale to explain [default: margin for boosted trees, else the model's own]
    #[arg(long, value_name = "SCALE")]
    output: Option<OutputScale>,
    /// The class or output to explain [default: the second of two classes, else each row's own]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    /// Explain each row's predicted class
    #[arg(long, conflicts_with_all = ["class", "all_classes", "reasons"])]
    predicted_class: bool,
    /// Explain every class or output of each row
    #[arg(long, conflicts_with_all = ["class", "reasons"])]
    all_classes: bool,
    /// The column that identifies each explained row, shown as text beside its number; may be repeated
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    selection: Selection,
    /// Only the rows for which the model predicts this class, such as the declined
    #[arg(long, value_name = "CLASS", conflicts_with_all = ["row", "row_id"], allow_negative_numbers = true)]
    #[arg(help_heading = "Choosing rows")]
    rows_predicted: Option<String>,
    #[command(flatten)]
    results: OutputFlags,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reasons: ReasonFlags,
    #[cfg(feature = "onnx")]
    #[command(flatten)]
    image: crate::input::ImageFlags,
}

impl Explain {
    pub fn run(&self) -> Result<()> {
        self.require_flags_to_apply()?;
        #[cfg(feature = "onnx")]
        if let Some(path) = &self.image.image {
            return self.run_on_image(path);
        }
        let mut writer = Writer::open(&self.results, &self.reasons, self.input.paths())?;
        let console = &mut Console::new();
        let inputs = self.input.load(&self.id, console)?;
        let shipped = method::with_graph(inputs.shipped.clone(), &inputs);
        let subject = match self.method.answer() {
            // What is wanted is stated in the model's own unit.
            Answer::Change => shipped.clone(),
            _ => method::on_scale(&shipped, self.output)?,
        };
        let subject = method::with_link_seen(subject, &shipped, &inputs.reference)?;
        let request = self.settings.request(self.method, &self.target(&subject, &inputs)?)?;
        let count = inputs.rows.count().filter(|_| self.rows_predicted.is_none());
        let monitor = console.progress("Explaining", self.selection.count(count));
        let explainer = method::prepare(&request, &subject, inputs.population(), monitor)
            .map_err(|error| inputs.blame(error))?;
        self.note_surprises(&subject, &explainer, console);
        self.state_facts(&inputs, &mut writer);
        if !self.method.explains_decision() {
            writer.expect_outputs(subject.outputs(), self.class.is_some());
        }

        let size = self.chunk_rows(&inputs, &subject, &explainer);
        self.explain_all(&inputs, size, &explainer, &mut writer, console)?;
        console.count_skipped();
        writer.finish(console)
    }

    /// Explains and writes the chosen rows, `size` at a time, and lists those that are skipped.
    fn explain_all(
        &self,
        inputs: &Inputs,
        size: usize,
        explainer: &Prepared,
        writer: &mut Writer,
        console: &mut Console,
    ) -> Result<()> {
        let (mut seen, mut written, mut unmet) = (0, 0, self.selection.unmet());
        for bad in inputs.rows.skipped_already() {
            unmet.meet(bad.number, bad.id.as_deref());
        }
        inputs.rows.for_each_chunk(size, console, |mut chunk, console| {
            let chosen = self.choose(&mut chunk, inputs, &mut seen)?;
            let records = self.explain(&mut chunk, &chosen, explainer, inputs)?;
            for bad in &chunk.skipped {
                let (row, id) = (bad.number, bad.id.as_deref());
                if self.rows_predicted.is_some() || self.selection.may_include(row, id) {
                    unmet.meet(row, id);
                    console.skip(bad);
                }
            }
            records.iter().for_each(|record| unmet.meet(record.row, record.id.as_deref()));
            written += records.len();
            console.suspend(|| {
                records.iter().try_for_each(|record| writer.write(record))?;
                writer.flush()
            })?;
            Ok(if self.selection.reaches(seen) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        if let Some(class) = &self.rows_predicted {
            ensure!(seen > 0, "no row is predicted to be {class}");
        }
        unmet.require_none()?;
        ensure!(written > 0, "every row to explain was skipped");
        Ok(())
    }

    fn require_flags_to_apply(&self) -> Result<()> {
        let method = self.method;
        self.settings.require_use_by(&[method], &[])?;
        let fault = "--row-id needs --id, to say which column holds the identifiers";
        require_usage(!(self.selection.is_by_id() && self.id.is_empty()), fault)?;
        let of_outputs = [
            ("--output", self.output.is_some()),
            ("--class", self.class.is_some()),
            ("--predicted-class", self.predicted_class),
            ("--all-classes", self.all_classes),
        ];
        let is_change = method.answer() == Answer::Change;
        let is_amiss = |(flag, given)| (given && !(is_change && flag == "--class")).then_some(flag);
        let of_outputs = of_outputs.into_iter().find_map(is_amiss);
        let (flag, why) = match (of_outputs, self.input.reference.given()) {
            (Some(flag), _) if is_change => (flag, "name the wanted class with --class"),
            _ if is_change && self.results.picks() => ("--pick", "a change has no attributions"),
            (_, Some(flag)) if is_change && flag != "--weights" => {
                (flag, "the values that may be taken come from all of --data")
            }
            (Some(flag), _) if method.explains_decision() => {
                (flag, "a rule is about the predicted class")
            }
            _ if method.explains_decision() && self.results.picks() => {
                ("--pick", "a rule has no attributions")
            }
            (_, Some(flag)) if !method.uses_reference() => (flag, "it uses no reference data"),
            _ if self.reasons.are_wanted() && method.answer() != Answer::Shapley => {
                ("--reasons", "reasons need Shapley values against a reference group")
            }
            _ => return Ok(()),
        };
        Err(usage(format_args!("{flag} does not apply to {method}: {why}")))
    }

    fn target(&self, subject: &Subject, inputs: &Inputs) -> Result<Target> {
        let outputs = subject.outputs();
        if self.reasons.are_wanted() {
            let names = outputs.names();
            let fault =
                format!("--reasons needs --class, to say which of {names:?} --adverse is about");
            require_usage(self.class.is_some() || names.len() == 1, fault)?;
            require_usage(
                self.output.is_some() || !is_one_of_many_margins(subject),
                "with more than two classes, --reasons needs --output: a feature can raise a \
                 class's margin and yet lower its probability",
            )?;
        }
        Ok(match &self.class {
            Some(name) => {
                // A regression's margins have other names than the outputs that the user knows.
                let index =
                    outputs.index_of(name).or_else(|_| inputs.model.outputs().index_of(name));
                (&outputs.names()[index.map_err(in_flag("--class"))?]).into()
            }
            None if self.predicted_class => {
                require_usage(outputs.is_classifier(), "--predicted-class needs a classifier")?;
                Target::Predicted
            }
            None => Target::Auto,
        })
    }

    fn note_surprises(&self, subject: &Subject, explainer: &Prepared, console: &mut Console) {
        let is_given = |name: &&str| self.settings.get(name).is_some();
        if explainer.exact().is_some() && self.method.flags().iter().any(is_given) {
            console.note("the values are exact, so they need no seed, budget or target error");
        }
        if self.reasons.are_wanted()
            && self.rows_predicted.is_none()
            && self.input.is_own_reference()
        {
            console.warn(
                "these reasons compare the explained rows with themselves, not with a group such \
                 as approved applicants (see --rows, --reference-where, --reference-predicted)",
            );
        }
        if !self.method.uses_reference() {
            console.note("tree-path compares with the training data as the trees record it, and not with --data");
        }
        if !matches!(self.method.answer(), Answer::Rule | Answer::Change)
            && self.output.is_none()
            && is_one_of_many_margins(subject)
        {
            console.note(
                "these are margins; with more than two classes, a feature can raise a class's \
                 margin and yet lower its probability (see --output)",
            );
        }
    }

    fn state_facts(&self, inputs: &Inputs, writer: &mut Writer) {
        let (InputFlags { model, rows, .. }, data) = (&self.input, self.input.data());
        writer.fact("Model", format_args!("{} ({})", short_name(model), inputs.format));
        let which =
            self.rows_predicted.as_ref().map(|class| format!(", those predicted to be {class}"));
        writer.fact(
            "Rows explained",
            short_name(rows.as_deref().unwrap_or(data)) + &which.unwrap_or_default(),
        );
        if self.method.uses_reference() {
            writer.fact(
                "Compared with",
                format_args!("{}, in {}", inputs.reference_name, short_name(data)),
            );
        }
    }

    fn chunk_rows(&self, inputs: &Inputs, subject: &Subject, explainer: &Prepared) -> usize {
        let outputs = if self.all_classes { subject.outputs().names().len() } else { 1 };
        let fitting = CHUNK_ATTRIBUTIONS / (inputs.reference.schema().columns().len() * outputs);
        let threads = rayon::current_num_threads();
        let useful = if explainer.exact().is_some() {
            usize::MAX
        } else {
            SAMPLED_ROWS_PER_THREAD * threads
        };
        fitting.clamp(1, useful)
    }

    /// The positions in `chunk` of the rows to explain. `seen` counts the rows that `--row` and
    /// `--first` have had to choose among.
    fn choose(&self, chunk: &mut Chunk, inputs: &Inputs, seen: &mut u64) -> Result<Vec<usize>> {
        let Some(class) = &self.rows_predicted else {
            *seen = chunk.end();
            let is_chosen = |&at: &usize| self.selection.includes(chunk.numbers[at], chunk.id(at));
            return Ok(chunk.positions().filter(is_chosen).collect());
        };
        let (usable, mut chosen) = (chunk.screened_by(&inputs.model)?, Vec::new());
        let rows = chunk.table.select(usable.iter().copied())?;
        let predicted = rows_predicted(&rows, &inputs.shipped, class, "--rows-predicted");
        for index in predicted.map_err(|error| chunk.blame(&inputs.model, error))? {
            chosen.extend(self.selection.includes(*seen, None).then_some(usable[index]));
            *seen += 1;
        }
        Ok(chosen)
    }

    fn explain(
        &self,
        chunk: &mut Chunk,
        chosen: &[usize],
        explainer: &Prepared,
        inputs: &Inputs,
    ) -> Result<Vec<Record>> {
        let options = ExplainOptions::default().all_outputs(self.all_classes);
        let explained = chunk.attempt(chosen, |rows| explainer.explain_rows(rows, &options))?;
        let mut records = Vec::new();
        for (position, explanations) in explained {
            for mut explanation in explanations {
                explanation.run_mut().warnings.extend_from_slice(chunk.warnings(position));
                if self.method.uses_reference() {
                    state_reference(&mut explanation, &inputs.reference_name);
                }
                let mut record = Record::new(chunk.numbers[position], explanation);
                record.id = chunk.id(position).map(Into::into);
                records.push(record);
            }
        }
        Ok(records)
    }
}

fn is_one_of_many_margins(subject: &Subject) -> bool {
    subject.scale() == Scale::Margin && subject.outputs().names().len() > 2
}
