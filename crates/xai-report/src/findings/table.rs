//! A finding as lines of cells, for CSV files and data frames.

use std::{io::Write, sync::Arc};

use xai_core::{
    Error, Result, Value,
    review::{
        AccumulatedEffects, Breakdown, Finding, GroupGap, Importance, InteractionStrength, Measure,
        ModelChange, PartialDependence,
    },
};

use crate::{csv_writer::spelled, lines::Cell};

/// One line for each figure of a finding. Every table has the columns `value`, `lower` and `upper`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct FindingTable {
    /// The columns' names.
    pub columns: Vec<&'static str>,
    /// The lines.
    pub lines: Vec<Vec<Value>>,
}

impl FindingTable {
    /// The table of one part of a review.
    ///
    /// # Errors
    /// If `finding` is damaged, or is a whole review.
    pub fn of(finding: &Finding) -> Result<Self> {
        finding.check()?;
        Ok(match finding {
            Finding::PartialDependence(own) => dependence(own),
            Finding::AccumulatedEffects(own) => accumulated(own),
            Finding::Importance(own) => importance(own),
            Finding::InteractionStrength(own) => strength(own),
            Finding::GroupGap(own) => gap(own),
            Finding::ModelChange(own) => change(own),
            _ => {
                return Err(Error::Unsupported(
                    "a whole review has no single table; choose a part".into(),
                ));
            }
        })
    }

    /// Writes the table as CSV, with text guarded against spreadsheets.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&self.columns).map_err(crate::csv_writer::io_error)?;
        for line in &self.lines {
            let cells = line.iter().map(|cell| spelled(Cell::Value(cell.clone())));
            writer.write_record(cells).map_err(crate::csv_writer::io_error)?;
        }
        Ok(writer.flush()?)
    }

    /// Every figure that views of a well-formed `finding` draw.
    pub(super) fn numbers_of(finding: &Finding) -> Vec<f64> {
        let mut numbers = Vec::new();
        if let Finding::PartialDependence(own) = finding {
            numbers.extend(own.individual.iter().flat_map(|curve| curve.values.concat()));
        }
        let cells = Self::of(finding).into_iter().flat_map(|table| table.lines.concat());
        numbers.extend(
            cells.filter_map(|cell| if let Value::Number(x) = cell { Some(x) } else { None }),
        );
        numbers
    }

    /// A table with these columns before the measure's three, and those `after` them.
    fn new(before: &[&'static str], after: &[&'static str]) -> Self {
        Self { columns: [before, &["value", "lower", "upper"], after].concat(), lines: Vec::new() }
    }

    fn push(&mut self, before: &[Value], measure: Measure, after: &[f64]) {
        let ends = measure
            .interval
            .map_or([Value::Missing, Value::Missing], |(low, high)| [low, high].map(Value::Number));
        let after = after.iter().map(|&number| Value::Number(number));
        let line =
            before.iter().cloned().chain([Value::Number(measure.value)]).chain(ends).chain(after);
        self.lines.push(line.collect());
    }

    /// Adds a total under the name of its `figure`, and then its parts.
    fn push_breakdown(&mut self, before: &[Value], figure: &str, own: &Breakdown) {
        let mut push = |figure: &str, feature, measure| {
            self.push(
                &[before, &[text(&own.output), figure.into(), feature]].concat(),
                measure,
                &[],
            );
        };
        push(figure, Value::Missing, own.total);
        own.features.iter().for_each(|part| push("part", text(&part.feature), part.measure));
        own.common.into_iter().for_each(|common| push("common", Value::Missing, common));
    }
}

fn text(text: &Arc<str>) -> Value {
    Value::Text(text.clone())
}

fn dependence(own: &PartialDependence) -> FindingTable {
    let names = &["feature", "at", "second_feature", "second_at"][..2 * own.grids.len()];
    let mut table =
        FindingTable::new(&[names, &["output"]].concat(), &["row_share", "unrealistic_share"]);
    let inner = own.grids.get(1).map_or(1, |second| second.values.len());
    for (point, measures) in own.values.iter().enumerate() {
        let places = own.grids.iter().zip([point / inner, point % inner]);
        let place = Vec::from_iter(
            places.flat_map(|(grid, at)| [text(&grid.feature), grid.values[at].clone()]),
        );
        for (output, &measure) in own.scope.outputs.iter().zip(measures) {
            let shares = [own.row_shares[point], own.unrealistic_shares[point]];
            table.push(&[&place[..], &[text(output)]].concat(), measure, &shares);
        }
    }
    table
}

fn accumulated(own: &AccumulatedEffects) -> FindingTable {
    let mut table = FindingTable::new(&["feature", "at", "output"], &["row_share"]);
    for ((at, measures), &share) in own.grid.values.iter().zip(&own.values).zip(&own.row_shares) {
        for (output, &measure) in own.scope.outputs.iter().zip(measures) {
            table.push(&[text(&own.grid.feature), at.clone(), text(output)], measure, &[share]);
        }
    }
    table
}

fn importance(own: &Importance) -> FindingTable {
    let mut table = FindingTable::new(&["feature"], &[]);
    own.features.iter().for_each(|rise| table.push(&[text(&rise.feature)], rise.measure, &[]));
    table
}

fn strength(own: &InteractionStrength) -> FindingTable {
    let mut table = FindingTable::new(&["figure", "feature", "second_feature"], &[]);
    for one in &own.features {
        table.push(&["total".into(), text(&one.feature), Value::Missing], one.total, &[]);
    }
    for one in &own.features {
        table.push(
            &["interacting".into(), text(&one.feature), Value::Missing],
            one.interacting,
            &[],
        );
    }
    for pair in &own.pairs {
        let [first, second] = pair.features.each_ref().map(text);
        table.push(&["pair".into(), first, second], pair.strength, &[]);
    }
    table
}

fn gap(own: &GroupGap) -> FindingTable {
    let mut table = FindingTable::new(&["group", "against", "output", "figure", "feature"], &[]);
    let both = own.groups.each_ref().map(|group| text(&group.name));
    for (index, output) in own.scope.outputs.iter().enumerate() {
        let mut push = |groups: &[Value], figure: &str, measure: Option<&Measure>| {
            let cells = [groups, &[text(output), figure.into(), Value::Missing]].concat();
            measure.into_iter().for_each(|&measure| table.push(&cells, measure, &[]));
        };
        for group in &own.groups {
            push(&[text(&group.name), Value::Missing], "mean", group.means.get(index));
            push(&[text(&group.name), Value::Missing], "decided", group.decisions.get(index));
        }
        push(&both, "decision_gap", own.decision_gaps.get(index));
        table.push_breakdown(&both, "gap", &own.gaps[index]);
    }
    table
}

fn change(own: &ModelChange) -> FindingTable {
    let mut table = FindingTable::new(&["from", "to", "output", "figure", "feature"], &[]);
    let all = [Value::Missing, Value::Missing];
    let flipped = [Value::Missing, "flipped".into(), Value::Missing];
    own.flipped
        .into_iter()
        .for_each(|share| table.push(&[&all[..], &flipped].concat(), share, &[]));
    for (size, &mean) in own.sizes.iter().zip(&own.mean_changes) {
        let cells = [text(&size.output), "mean_change".into(), Value::Missing];
        table.push(&[&all[..], &cells].concat(), mean, &[]);
        table.push_breakdown(&all, "mean_size", size);
    }
    for flip in &own.flips {
        let classes = [text(&flip.from), text(&flip.to)];
        table.push(&[&classes[..], &flipped].concat(), flip.share, &[]);
        flip.change.iter().for_each(|split| table.push_breakdown(&classes, "mean_change", split));
    }
    table
}
