//! A curve over levels: one line for each, with its share of the rows.

use super::{Curve, note, point, reach, words};
use crate::{
    draw::{Axis, Canvas, Font, Ink, Justify, LEFT},
    wording::{counted, percent},
};

/// A default grid has this many levels, and all of them are drawn whatever `top` is.
const LEVELS: usize = 20;
const LINE: f64 = 19.0;

pub(super) fn draw(canvas: &mut Canvas, curve: &Curve<'_>, top: usize) {
    let mut shown = Vec::from_iter(0..curve.values.len());
    shown.sort_by(|&a, &b| curve.row_shares[b].total_cmp(&curve.row_shares[a]));
    shown.truncate(top.max(LEVELS));
    match curve.is_accumulated {
        // Each effect is built on the one before it, so the grid's order is part of the result.
        true => shown.sort_unstable(),
        false => shown.sort_by(|&a, &b| curve.values[b].value.total_cmp(&curve.values[a].value)),
    }

    let labels = Vec::from_iter(shown.iter().map(|&index| words::value(curve.grid, index)));
    let label_end = canvas.end_of_labels(labels.iter().map(|label| Font::Small.width(label)));
    let (start, end) = (label_end + 14.0, canvas.right() - Font::Small.width("100.0%") - 14.0);
    let extent = shown.iter().flat_map(|&index| reach(&curve.values[index]));
    let axis = Axis::spanning(extent.chain(curve.is_accumulated.then_some(0.0)), start, end);
    let right = (Font::Small, Ink::Muted, Justify::End);
    canvas.y += Font::Small.line_height() + 2.0;
    canvas.label((canvas.right(), canvas.y), right, f64::INFINITY, "Rows");
    canvas.y += 4.0;
    for (&index, label) in shown.iter().zip(&labels) {
        let above = canvas.y;
        let baseline = canvas.side_label(Font::Small, label_end, canvas.stretched(LINE), label);
        let middle = (above + canvas.y) / 2.0;
        canvas.line(Ink::Grid, (start - 8.0, middle), (end + 8.0, middle));
        axis.draw_grid(canvas, above);
        if curve.is_accumulated {
            canvas.line(Ink::Muted, (axis.at(0.0), above), (axis.at(0.0), canvas.y));
        }
        let [low, value, high] = reach(&curve.values[index]).map(|x| axis.at(x));
        canvas.traces(Ink::Class(0), (2.0, 0.7), [vec![(low, middle), (high, middle)]]);
        point(canvas, (value, middle), curve.is_doubtful[index]);
        canvas.label(
            (canvas.right(), baseline),
            right,
            f64::INFINITY,
            &percent(curve.row_shares[index]),
        );
    }
    axis.draw_labels(canvas, "");
    let middle = ((LEFT + canvas.right()) / 2.0).max(
        ((start + end) / 2.0).min(canvas.right() - Font::Small.width(&curve.axis_title) / 2.0),
    );
    let style = (Font::Small, Ink::Plain, Justify::Middle);
    canvas.label((middle, canvas.y), style, canvas.right() - LEFT, &curve.axis_title);

    if curve.is_accumulated && curve.values.len() > 2 {
        let caveat = "Compare only values that are next to each other here: each step is measured on its own rows.";
        note(canvas, Ink::Muted, caveat);
    }
    if shown.len() < curve.values.len() {
        let rest = counted((curve.values.len() - shown.len()) as u64, "rarer value");
        note(canvas, Ink::Muted, &format!("Not shown: {rest}."));
    }
}
