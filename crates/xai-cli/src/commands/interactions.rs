//! `xai interactions`.

use std::{io::Write, ops::ControlFlow, path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use xai_core::{
    Model, Monitor, Target,
    internal::construct,
    ndarray::{Array2, ArrayView2, Axis},
};
use xai_methods::{Method, Prepared, Request, Subject};
use xai_report::{
    CsvWriter, PairSummary, Terminal,
    internal::{Cell, Line, outputs_left_out, with_footnote},
};

use super::selection::Selection;
use crate::{
    console::Console,
    failure::{in_flag, require_usage, usage},
    flag_values::{With, count, spelling},
    input::{InputFlags, Inputs},
    method::{self, OutputScale},
    output::{
        Destination, format_of,
        plot::{LookFlags, require_place_for_png, write_picture},
        require_known_extension, unwrapped,
    },
};

/// About how many interactions are in memory at once.
const CHUNK_NUMBERS: usize = 1 << 22;

#[derive(Args)]
pub struct Interactions {
    /// What stands in for an absent feature
    #[arg(long, default_value = "shap")]
    method: Absence,
    /// The scale to explain [default: margin for boosted trees, else the model's own]
    #[arg(long, value_name = "SCALE")]
    output: Option<OutputScale>,
    /// The class or output to explain [default: the second of two classes, or a regression's first output]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    /// The column that identifies each explained row; may be repeated
    #[arg(long, value_name = "COLUMN")]
    id: Vec<String>,
    /// csv has each row's values, and the others the strongest pairs [default: as --out ends, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, once the results are complete [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// table, svg, png: how many pairs are shown [default: 10]
    #[arg(long, value_name = "N", value_parser = count())]
    top: Option<usize>,
    /// svg, png: the title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Absence {
    /// The reference rows, which gives interventional values
    Shap,
    /// The training data as the trees record it, which gives the values that XGBoost reports
    TreePath,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Table,
    Csv,
    Svg,
    Png,
}

/// One row's interactions.
struct Row<'a> {
    number: u64,
    id: Option<&'a str>,
    matrix: ArrayView2<'a, f64>,
    has_warning: bool,
}

impl Interactions {
    pub fn run(&self) -> Result<()> {
        let format = self.checked_format()?;
        let mut out = Destination::open(self.out.as_deref(), self.input.paths())?;
        let console = &mut Console::new();
        let inputs = self.input.load(&self.id, console)?;
        let subject = method::on_scale(&inputs.shipped, self.output)?;
        let output = self.output_name(&subject, &inputs)?;
        let (method, name) = match self.method {
            Absence::Shap => (Method::Shap, "tree-shap"),
            Absence::TreePath => (Method::TreePath, "tree-path"),
        };
        let request =
            Request::new(method).with("target", serde_json::to_value(Target::from(&output))?)?;
        let monitor = console.progress("Explaining", self.selection.count(inputs.rows.count()));
        let explainer = method::prepare(&request, &subject, inputs.population(), monitor.clone())
            .map_err(|error| inputs.blame(error))?;
        explainer.interacting().map_err(usage)?;

        let schema = inputs.reference.schema();
        let features = Vec::from_iter(schema.features().iter().map(|f| Arc::<str>::from(f.name())));
        let all = subject.outputs();
        let left_out =
            outputs_left_out(all.names(), all.scale(), |own| *own == *output, "see --class");
        if self.class.is_none() {
            left_out.iter().for_each(|note| console.note(note));
        }
        if format == Format::Csv {
            let (mut csv, scale) = (CsvWriter::new(out), Arc::from(subject.scale().to_string()));
            self.each_row(&inputs, (&explainer, &monitor), console, |row| {
                csv.write_lines(lines(&row, &features, [&output, &scale])).map_err(unwrapped)
            })?;
            return csv.finish().map_err(unwrapped)?.complete();
        }
        let mut summary = PairSummary::new(&features, &output, subject.scale(), name);
        self.each_row(&inputs, (&explainer, &monitor), console, |row| {
            Ok(summary.push(row.matrix, row.has_warning)?)
        })?;
        if format == Format::Table {
            writeln!(out, "{}", Terminal::new().with(self.top, Terminal::top).pairs(&summary)?)?;
        } else {
            let plot = with_footnote(self.look.plot(self.top, self.title.as_deref()), left_out);
            write_picture(&mut out, &plot.pairs(&summary)?, format == Format::Png)?;
        }
        out.complete()
    }

    /// The format, once no flag is seen to be useless.
    fn checked_format(&self) -> Result<Format> {
        require_known_extension(self.format, self.out.as_deref())?;
        let format =
            self.format.or_else(|| format_of(self.out.as_deref()?)).unwrap_or(Format::Table);
        let of_plot = self.look.given().or(self.title.as_ref().map(|_| "--title"));
        let useless = match format {
            Format::Table => of_plot,
            Format::Csv => of_plot.or(self.top.map(|_| "--top")),
            Format::Svg | Format::Png => None,
        };
        if let Some(flag) = useless {
            return Err(usage(format_args!(
                "{flag} does not apply to --format {}",
                spelling(&format)
            )));
        }
        if let Some(flag) =
            self.input.reference.given().filter(|_| self.method == Absence::TreePath)
        {
            return Err(usage(format_args!(
                "{flag} does not apply to tree-path: it uses no reference data"
            )));
        }
        let fault = "--row-id needs --id, to say which column holds the identifiers";
        require_usage(!(self.selection.is_by_id() && self.id.is_empty()), fault)?;
        if format == Format::Png {
            require_place_for_png(self.out.as_deref())?;
        }
        Ok(format)
    }

    fn output_name(&self, subject: &Subject, inputs: &Inputs) -> Result<Arc<str>> {
        let outputs = subject.outputs();
        let index = match &self.class {
            // A regression's margins have other names than the outputs that the user knows.
            Some(name) => {
                (outputs.index_of(name).or_else(|_| inputs.model.outputs().index_of(name)))
                    .map_err(in_flag("--class"))?
            }
            None => construct::target_index(&Target::Auto, outputs)?.ok_or_else(|| {
                usage(format_args!("--class is needed, to choose one of {:?}", outputs.names()))
            })?,
        };
        Ok(outputs.names()[index].clone())
    }

    fn each_row(
        &self,
        inputs: &Inputs,
        (explainer, monitor): (&Prepared, &Monitor),
        console: &mut Console,
        mut take: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let size = (CHUNK_NUMBERS / inputs.reference.schema().features().len().pow(2)).max(1);
        let (mut unmet, mut taken, mut warned) = (self.selection.unmet(), 0, 0);
        let mut first_warning = None;
        for bad in inputs.rows.skipped_already() {
            unmet.meet(bad.number, bad.id.as_deref());
        }
        inputs.rows.for_each_chunk(size, console, |mut chunk, console| {
            let is_chosen = |&at: &usize| self.selection.includes(chunk.numbers[at], chunk.id(at));
            let chosen = Vec::from_iter(chunk.positions().filter(is_chosen));
            let explained = chunk.attempt(&chosen, |rows| {
                let values = explainer.interacting()?.interactions(rows, monitor.clone())?;
                let matrices = values.index_axis(Axis(3), 0);
                let matrices =
                    Vec::<Array2<f64>>::from_iter(matrices.outer_iter().map(|m| m.to_owned()));
                Ok(matrices.into_iter().zip(explainer.row_notes(rows)?).collect())
            })?;
            for bad in chunk
                .skipped
                .iter()
                .filter(|bad| self.selection.may_include(bad.number, bad.id.as_deref()))
            {
                unmet.meet(bad.number, bad.id.as_deref());
                console.skip(bad);
            }
            for (at, (matrix, notes)) in explained {
                let (number, id) = (chunk.numbers[at], chunk.id(at));
                let warning = notes.warnings().iter().chain(chunk.warnings(at)).next();
                first_warning =
                    first_warning.take().or_else(|| Some(format!("row {number}: {}", warning?)));
                (taken, warned) = (taken + 1, warned + u64::from(warning.is_some()));
                unmet.meet(number, id);
                take(Row { number, id, matrix: matrix.view(), has_warning: warning.is_some() })?;
            }
            let goes_on = self.selection.reaches(chunk.end());
            Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        console.end_progress();
        console.count_skipped();
        unmet.require_none()?;
        ensure!(taken > 0, "every row to explain was skipped");
        if let Some(first) = first_warning {
            console.warn(format_args!(
                "there are warnings on {warned} of {taken} rows, such as {first}"
            ));
        }
        Ok(())
    }
}

/// A line for each feature's main effect, and for each pair's whole interaction.
fn lines(row: &Row<'_>, features: &[Arc<str>], [output, scale]: [&Arc<str>; 2]) -> Vec<Line> {
    let text = |text: &Arc<str>| Cell::Text(text.clone());
    let id = row.id.map(|id| ("id", Cell::Text(id.into())));
    let line = |(a, b): (usize, usize)| {
        let whole = row.matrix[[a, b]] * if a == b { 1.0 } else { 2.0 };
        let mut line = vec![("row", Cell::Count(Some(row.number)))];
        line.extend(id.clone());
        line.extend([("output", text(output)), ("scale", text(scale))]);
        line.extend([("feature", text(&features[a])), ("other", text(&features[b]))]);
        line.push(("interaction", Cell::Number(Some(whole))));
        line
    };
    (0..features.len()).flat_map(|a| (a..features.len()).map(move |b| (a, b))).map(line).collect()
}
