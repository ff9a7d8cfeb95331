//! Every leading feature's attributions at a glance.

use xai_core::{Result, Value};

use super::{
    Plot, sheet,
    swarm::{self, Swarm},
};
use crate::{
    Summary, Svg,
    draw::{Ink, Marker},
    summary::Cell,
    wording::{self, counted},
};

pub(super) const CATEGORY: (Marker, Ink) = (Marker::Dot, Ink::Class(2));
pub(super) const MISSING: (Marker, Ink) = (Marker::Cross, Ink::Muted);

pub(super) fn draw(plot: &Plot, summary: &Summary) -> Result<Svg> {
    let (subject, top) = (summary.subject()?, plot.top);
    let importances = summary.importances();
    let mut swarms = Vec::new();
    for feature in importances.iter().take(top) {
        let points = coloured(&summary.sampled(&feature.name)?);
        swarms.push(Swarm { label: wording::name(&feature.name), points });
    }

    let mut note = summary.sample_note()?;
    if importances.len() > top {
        let rest = counted((importances.len() - top) as u64, "feature");
        note += &format!(" Not shown: {rest} of less importance.");
    }
    if importances.iter().take(top).any(|feature| feature.mean_margin_of_error != Some(0.0)) {
        note += " Sampling error is not drawn.";
    }
    plot.figure(&format!("Row by row: {subject}"), summary.verdict().as_ref(), |canvas| {
        canvas.y += 3.0;
        canvas.legend(legend(&swarms));
        canvas.y += 4.0;
        swarm::draw(canvas, &swarms, "Attribution");
        sheet::note(canvas, &note);
    })
}

fn legend(swarms: &[Swarm]) -> Vec<((Marker, Ink), String)> {
    let used = |style| swarms.iter().flat_map(|swarm| &swarm.points).any(|point| point.0 == style);
    let heat = |step| (Marker::Dot, Ink::Heat(step));
    let mut entries = Vec::new();
    if (0..Ink::HEAT_STEPS).map(heat).any(used) {
        let last = Ink::HEAT_STEPS - 1;
        entries.extend([(heat(0), "low value"), (heat(last / 2), "middle"), (heat(last), "high")]);
    }
    entries
        .extend([(CATEGORY, "category"), (MISSING, "missing")].into_iter().filter(|e| used(e.0)));
    entries.into_iter().map(|(style, name)| (style, name.into())).collect()
}

/// Colours run from the 5th percentile to the 95th, so that an outlier does not take them all.
fn coloured(cells: &[&Cell]) -> Vec<((Marker, Ink), f64)> {
    let mut numbers: Vec<f64> = cells.iter().filter_map(|cell| cell.number()).collect();
    numbers.sort_by(f64::total_cmp);
    let ends = |trim: usize| Some((*numbers.get(trim)?, numbers[numbers.len() - 1 - trim]));
    let range = [numbers.len() / 20, 0].into_iter().filter_map(ends).find(|(low, high)| low < high);
    let step = |x: f64| {
        let share = range.map_or(0.5, |(lo, hi)| (x / 2.0 - lo / 2.0) / (hi / 2.0 - lo / 2.0));
        ((share * Ink::HEAT_STEPS as f64) as usize).min(Ink::HEAT_STEPS - 1)
    };
    let style = |value: &Value| match value {
        Value::Number(x) => (Marker::Dot, Ink::Heat(step(*x))),
        Value::Missing => MISSING,
        _ => CATEGORY,
    };
    cells.iter().map(|cell| (style(&cell.value), cell.attribution)).collect()
}
