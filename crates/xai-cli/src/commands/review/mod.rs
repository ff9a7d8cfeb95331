//! `xai review`.

mod output;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use xai_core::{
    Error, Value,
    review::{Finding, ModelChange, PartialDependence},
};
use xai_methods::review::{Extras, Grouping, Reviewer, Sweep};

use self::{output::OutputFlags, settings::Settings};
use crate::{
    console::Console,
    failure::{in_flag, require_usage},
    flag_values::{List, With, spelling},
    input::{InputFlags, Inputs, Reading, source::short_name},
    method::{self, OutputScale},
};

#[derive(Args)]
pub struct Review {
    /// The column of --data that has each row's true class or number, for permutation importance
    #[arg(long, value_name = "COLUMN")]
    labels: Option<String>,
    /// Compare the groups of rows that share a value of this column, which need not be the model's;
    /// may be repeated
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,
    /// The one value of --by whose rows are compared [default: each]
    #[arg(long, value_name = "VALUE", requires = "by", allow_negative_numbers = true)]
    by_group: Option<String>,
    /// The value of --by whose rows the others are compared with [default: the largest group]
    #[arg(long, value_name = "VALUE", requires = "by", allow_negative_numbers = true)]
    against: Option<String>,
    /// Compare with this earlier model, which is read under the same flags
    #[arg(long, value_name = "FILE")]
    earlier: Option<PathBuf>,
    /// The earlier model's cut-off, if it is not --cutoff
    #[arg(long, value_name = "PROBABILITY", requires = "earlier")]
    earlier_cutoff: Option<f64>,
    /// The scale to review [default: a classifier's probability, or a regression's value]
    #[arg(long, value_name = "SCALE")]
    output: Option<OutputScale>,
    /// The one class or output to give figures for [default: all of them]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    class: Option<String>,
    /// Give one part alone [default: the whole review]
    #[arg(long)]
    part: Option<Part>,
    /// The feature of a curve; give it twice for a partial dependence on two
    #[arg(long, value_name = "NAME", requires = "part")]
    feature: Vec<String>,
    /// The values that each --feature is set to [default: quantiles, or the commonest levels]
    #[arg(long, value_name = "A,B", requires = "feature", allow_hyphen_values = true)]
    grid: Vec<List>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    results: OutputFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The mean output if every row had each value of --feature
    PartialDependence,
    /// The effect of --feature, from moving each row only to values next to its own
    AccumulatedEffects,
    /// How much the loss on --labels rises when each feature is shuffled
    Importance,
    /// How much each feature moves the output, and how strongly pairs interact
    InteractionStrength,
    /// The gap between two groups of --by, split among the features
    GroupGap,
    /// The decisions that flip since --earlier, and the features that account for it
    ModelChange,
}

impl Review {
    /// Whether a flag that this command shares with others has no use here, and so stays out of its help.
    pub fn has_no_use_for(flag: &str) -> bool {
        flag.starts_with("rows") || flag.starts_with("reference_")
    }

    pub fn run(&self) -> Result<()> {
        self.check_flags()?;
        let paths = self.input.paths().chain(self.earlier.as_deref());
        let out = self.results.open(self.part.is_some(), paths)?;
        let console = &mut Console::new();
        let (inputs, reviewer) = self.reviewer(None, console)?;
        let earlier =
            self.earlier.as_deref().map(|path| self.reviewer(Some(path), console)).transpose()?;
        if let Some((own, _)) = &earlier {
            let fault = "the two models skip different rows of --data, so they cannot be compared";
            ensure!(own.row_numbers() == inputs.row_numbers(), fault);
        }

        let reviewer = reviewer.under(console.working("Reviewing"));
        let found = self.find(&inputs, &reviewer, earlier.as_ref().map(|(_, own)| own));
        let mut finding = found.map_err(|error| inputs.blame(worded(error)))?;
        console.end_progress();
        console.count_skipped();
        number_as_in_file(&mut finding, inputs.row_numbers());

        let (model, data) = (short_name(&self.input.model), short_name(self.input.data()));
        let mut notes = vec![format!("The model is {model}, and the data is {data}.")];
        notes.extend(
            self.earlier
                .as_deref()
                .map(|path| format!("The earlier model is {}.", short_name(path))),
        );
        let path = format!("{}: ", self.input.data().display());
        let shortened = |note: &String| note.replacen(&path, &format!("{data}: "), 1);
        notes.extend(console.notes().iter().map(shortened));
        self.results.write(out, &finding, &format!("Review of {model}"), &notes)
    }

    fn check_flags(&self) -> Result<()> {
        let chosen = self.input.reference.given().filter(|&flag| flag != "--weights");
        let unused = self.input.rows.as_ref().map(|_| "--rows").or(chosen);
        let fault = format_args!(
            "{} does not apply: a review is of all of --data",
            unused.unwrap_or_default()
        );
        require_usage(unused.is_none(), fault)?;
        let is_read_twice = self.earlier.is_some() && self.input.data() == Path::new("-");
        require_usage(!is_read_twice, "--earlier needs --data to be a file")?;
        let names_a_group = self.by_group.is_some() || self.against.is_some();
        require_usage(
            !names_a_group || self.by.len() == 1,
            "--by-group and --against need just one --by",
        )?;
        let fault = "give --grid once for each --feature, or not at all";
        require_usage([0, self.feature.len()].contains(&self.grid.len()), fault)?;

        let Some(part) = self.part else { return Ok(()) };
        let (needed, most) = match part {
            Part::PartialDependence => ("--feature", 2),
            Part::AccumulatedEffects => ("--feature", 1),
            Part::Importance => ("--labels", 1),
            Part::InteractionStrength => ("", 0),
            Part::GroupGap => ("--by", 1),
            Part::ModelChange => ("--earlier", 1),
        };
        let counts = [
            ("--feature", self.feature.len()),
            ("--labels", self.labels.iter().len()),
            ("--by", self.by.len()),
            ("--earlier", self.earlier.iter().len()),
        ];
        for (flag, count) in counts {
            let (part, times) = (spelling(&part), if most == 1 { "once" } else { "once or twice" });
            if flag == needed {
                require_usage(
                    (1..=most).contains(&count),
                    format_args!("--part {part} needs {flag} {times}"),
                )?;
            } else {
                require_usage(count == 0, format_args!("{flag} does not apply to --part {part}"))?;
            }
        }
        Ok(())
    }

    /// The inputs and the reviewer of `--model`, or of an `earlier` one.
    fn reviewer(
        &self,
        earlier: Option<&Path>,
        console: &mut Console,
    ) -> Result<(Inputs, Reviewer)> {
        let reading = Reading {
            model: earlier,
            cutoff: earlier.and(self.earlier_cutoff),
            labels: self.labels.as_deref(),
            groupings: &self.by,
        };
        let inputs = self.input.load_with(&[], &reading, console)?;
        let subject = match self.output {
            Some(_) => method::on_scale(&inputs.shipped, self.output)?,
            None => inputs.shipped.clone(),
        };
        if let Some(class) = &self.class {
            subject.outputs().index_of(class).map_err(in_flag("--class"))?;
        }
        let (request, monitor) =
            (self.settings.request(self.class.as_deref())?, Default::default());
        let reviewer =
            Reviewer::new(request, &subject, &inputs.shipped, &inputs.reference, monitor);
        let reviewer = reviewer.map_err(|error| inputs.blame(method::with_flag_named(error)))?;
        Ok((inputs, reviewer))
    }

    fn find(
        &self,
        inputs: &Inputs,
        reviewer: &Reviewer,
        earlier: Option<&Reviewer>,
    ) -> xai_core::Result<Finding> {
        let labels = self.labels.as_ref().map(|column| inputs.column(column)).transpose()?;
        let grouping = |column: &String| {
            let grouping = Grouping::new(column, inputs.column(column)?);
            Ok(grouping
                .with(self.by_group.as_deref(), Grouping::group)
                .with(self.against.as_deref(), Grouping::against))
        };
        let groupings = &self.by.iter().map(grouping).collect::<xai_core::Result<Vec<_>>>()?;
        let sweep = |(place, feature): (usize, &String)| {
            let schema = inputs.reference.schema();
            let has_numbers =
                schema.index_of(feature).is_ok_and(|at| schema.columns()[at].levels().is_none());
            let value = |text: &str| match text.parse::<f64>() {
                Ok(number) if has_numbers => Value::from(number),
                _ if text == "(missing)" => Value::Missing,
                _ => text.into(),
            };
            Sweep::new(feature)
                .with(self.grid.get(place), |sweep, grid| sweep.at(grid.trimmed().map(value)))
        };
        let mut sweeps = Vec::from_iter(self.feature.iter().enumerate().map(sweep));
        Ok(match self.part {
            None => {
                reviewer.review(Extras { labels: labels.as_deref(), groupings, earlier })?.into()
            }
            Some(Part::PartialDependence) => reviewer.partial_dependence(&sweeps)?.into(),
            Some(Part::AccumulatedEffects) => {
                reviewer.accumulated_effects(sweeps.remove(0))?.into()
            }
            Some(Part::Importance) => reviewer.importance(&labels.unwrap_or_default())?.into(),
            Some(Part::InteractionStrength) => reviewer.interaction_strength()?.into(),
            Some(Part::GroupGap) => reviewer.group_gap(&groupings[0])?.into(),
            Some(Part::ModelChange) => {
                reviewer.model_change(earlier.expect("the flags were checked"))?.into()
            }
        })
    }
}

/// `error` with the flag that mends it.
fn worded(error: Error) -> anyhow::Error {
    let message = error.to_string();
    match error {
        Error::Schema(_) if message.contains("the model's classes are") => {
            anyhow!("--labels: {message}; name them as the column does with --class-names")
        }
        Error::Unsupported(_) if message.contains("several groups") => {
            anyhow!("{message} with --by-group")
        }
        other => method::with_flag_named(other),
    }
}

/// Gives rows their `numbers` in the file, which are not their positions if some were skipped.
fn number_as_in_file(finding: &mut Finding, numbers: &[u64]) {
    let (curves, change): (&mut [PartialDependence], Option<&mut ModelChange>) = match finding {
        Finding::PartialDependence(own) => (std::slice::from_mut(own), None),
        Finding::ModelChange(own) => (&mut [], Some(own)),
        Finding::Review(own) => (&mut own.partial_dependence, own.model_change.as_mut()),
        _ => return,
    };
    let of_curves =
        curves.iter_mut().flat_map(|own| &mut own.individual).map(|curve| &mut curve.row);
    let of_flips =
        change.into_iter().flat_map(|own| &mut own.flips).flat_map(|flip| &mut flip.rows);
    of_curves.chain(of_flips).for_each(|row| *row = numbers[*row as usize]);
}
