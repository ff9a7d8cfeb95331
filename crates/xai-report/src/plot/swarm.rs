//! Lines of points that spread out sideways where they are dense.

use std::collections::BTreeMap;

use crate::draw::{Axis, Canvas, Font, Ink, LEFT, Marker, Point};

const HEIGHT: f64 = 30.0;
/// About a dot's diameter.
const SPACING: f64 = 3.5;

/// A labelled line, and each of its points' style and attribution.
pub(super) struct Swarm {
    pub label: String,
    pub points: Vec<((Marker, Ink), f64)>,
}

pub(super) fn draw(canvas: &mut Canvas, swarms: &[Swarm], axis_title: &str) {
    let values = swarms.iter().flat_map(|swarm| &swarm.points).map(|point| point.1);
    let widths = swarms.iter().map(|swarm| Font::Body.width(&swarm.label));
    let label_end = canvas.is_wide().then(|| canvas.end_of_labels(widths));
    let (left, right) = (label_end.map_or(LEFT, |end| end + 12.0), canvas.right());
    let axis = Axis::spanning(values.chain([0.0]), left + 4.0, right - 4.0);
    let height = canvas.stretched(HEIGHT);
    let mut points = Vec::new();
    for swarm in swarms {
        let mut top = canvas.y;
        if let Some(end) = label_end {
            canvas.side_label(Font::Body, end, height, &swarm.label);
        } else {
            canvas.y += 4.0;
            canvas.paragraph(Font::Body, Ink::Plain, &swarm.label);
            top = canvas.y + 3.0;
            canvas.y = top + height;
        }
        axis.draw_grid(canvas, top);
        let middle = (top + canvas.y) / 2.0;
        canvas.line(Ink::Grid, (left, middle), (right, middle));
        canvas.line(Ink::Muted, (axis.at(0.0), top), (axis.at(0.0), canvas.y));
        points.extend(spread(swarm, &axis, middle, height));
    }
    canvas.cloud(&points);
    axis.draw_labels(canvas, axis_title);
}

/// Stacks the points of each narrow band to either side of `middle`, closer if they do not fit.
fn spread(swarm: &Swarm, axis: &Axis, middle: f64, height: f64) -> Vec<Point> {
    let mut bands = BTreeMap::new();
    let mut stack = |&(style, value): &(_, f64)| {
        let x = axis.at(value);
        let count: &mut u32 = bands.entry((x / SPACING) as i64).or_default();
        *count += 1;
        let side = if count.is_multiple_of(2) { 1.0 } else { -1.0 };
        (style, x, f64::from(*count / 2) * side)
    };
    let stacked: Vec<_> = swarm.points.iter().map(&mut stack).collect();
    let tallest = stacked.iter().map(|point| point.2.abs()).fold(1.0, f64::max);
    let step = SPACING.min((height / 2.0 - 2.0) / tallest);
    stacked.into_iter().map(|(style, x, level)| (style, (x, middle + level * step))).collect()
}
