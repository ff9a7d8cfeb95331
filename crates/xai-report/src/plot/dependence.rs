//! One feature's attribution against its value.

use std::{cmp::Reverse, collections::BTreeMap};

use xai_core::{Result, Value};

use super::{
    Plot,
    beeswarm::{CATEGORY, MISSING},
    sheet,
    swarm::{self, Swarm},
};
use crate::{
    Summary, Svg,
    draw::{Axis, Canvas, Font, Frame, Ink, Justify, Marker},
    summary::Cell,
    wording::{self, counted},
};

/// The width of the strip beside the axis where missing values go.
const MISSING_STRIP: f64 = 64.0;

pub(super) fn draw(plot: &Plot, summary: &Summary, feature: &str) -> Result<Svg> {
    let title = format!("How {} moves {}", wording::name(feature), summary.subject()?);
    let cells = summary.sampled(feature)?;
    let mut note = summary.sample_note()?;
    let sampled = cells.iter().any(|cell| cell.margin.is_some_and(|margin| margin > 0.0));
    let has_levels = cells.iter().any(|cell| matches!(cell.value, Value::Text(_)));
    let is_by_level = has_levels || cells.iter().all(|cell| cell.number().is_none());
    note.extend(sampled.then_some(match is_by_level {
        true => " Sampling error is not drawn.",
        false => " Whiskers: 95% interval of the sampling error.",
    }));
    if cells.iter().any(|cell| cell.margin.is_none()) {
        note += " The sampling error is not known.";
    }
    plot.figure(&title, summary.verdict().as_ref(), |canvas| {
        if is_by_level {
            canvas.y += 4.0;
            swarm::draw(canvas, &by_level(feature, &cells, plot.top), "Attribution");
        } else {
            against_value(canvas, &cells, &wording::name(feature));
        }
        sheet::note(canvas, &note);
    })
}

fn against_value(canvas: &mut Canvas, cells: &[&Cell], feature: &str) {
    let interval =
        |cell: &Cell| [-1.0, 1.0].map(|s| cell.attribution + s * cell.margin.unwrap_or(0.0));
    let reach = cells.iter().flat_map(|cell| interval(cell)).chain([0.0]);
    let frame = Frame::draw(canvas, 240.0, reach, "Attribution");
    let any_missing = cells.iter().any(|cell| cell.number().is_none());
    let edge = if any_missing { canvas.right() - MISSING_STRIP } else { canvas.right() };
    let values = cells.iter().filter_map(|cell| cell.number());
    let inset = if any_missing { 3.0 * Frame::INSET } else { Frame::INSET };
    let across = Axis::spanning(values, frame.left + Frame::INSET, edge - inset);
    across.draw_grid(canvas, frame.top);
    canvas.line(Ink::Muted, (frame.left, frame.y.at(0.0)), (canvas.right(), frame.y.at(0.0)));
    if any_missing {
        canvas.line(Ink::Muted, (edge, frame.top), (edge, canvas.y));
        let at = (canvas.right(), canvas.y + Font::Small.line_height());
        canvas.label(at, (Font::Small, Ink::Plain, Justify::End), MISSING_STRIP, "missing");
    }
    across.draw_labels(canvas, feature);

    let place = |(index, cell): (usize, &&Cell)| match cell.number() {
        Some(x) => ((Marker::Dot, Ink::Class(0)), (across.at(x), frame.y.at(cell.attribution))),
        None => {
            let fanned = edge + MISSING_STRIP * (0.2 + 0.06 * (index % 11) as f64);
            (MISSING, (fanned, frame.y.at(cell.attribution)))
        }
    };
    let points: Vec<_> = cells.iter().enumerate().map(place).collect();
    let uncertain = cells.iter().zip(&points).filter(|(cell, _)| cell.margin > Some(0.0));
    canvas.whiskers(uncertain.map(|(cell, (_, (x, _)))| {
        let [low, high] = interval(cell);
        (*x, frame.y.at(low), frame.y.at(high))
    }));
    canvas.cloud(&points);
}

/// The `top` commonest levels, then the rest as one, then the missing.
fn by_level(feature: &str, cells: &[&Cell], top: usize) -> Vec<Swarm> {
    let mut levels: BTreeMap<String, Vec<_>> = BTreeMap::new();
    let mut missing = Vec::new();
    for cell in cells {
        match &cell.value {
            Value::Missing => missing.push((MISSING, cell.attribution)),
            level => {
                levels.entry(level.to_string()).or_default().push((CATEGORY, cell.attribution))
            }
        }
    }
    let mut levels = Vec::from_iter(levels);
    levels.sort_by_key(|(_, points)| Reverse(points.len()));
    let rest = levels.split_off(top.min(levels.len()));
    let others = counted(rest.len() as u64, "other level");
    levels.push((others, rest.into_iter().flat_map(|(_, points)| points).collect()));
    levels.push(("Value missing".into(), missing));
    let swarm = |(level, points): (String, Vec<_>)| {
        let count = counted(points.len() as u64, "row");
        Swarm { label: format!("{} ({count})", wording::level(feature, &level)), points }
    };
    levels.into_iter().filter(|(_, points)| !points.is_empty()).map(swarm).collect()
}
