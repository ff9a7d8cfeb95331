//! A curve along a number line, above a strip that shows where the rows lie.

use xai_core::Value;

use super::{Curve, note, point, reach, words};
use crate::{
    draw::{Axis, Canvas, Fill, Font, Frame, Ink, Justify, LEFT},
    wording::{Digits, counted, name, percent},
};

const HEIGHT: f64 = 220.0;
const STRIP: f64 = 26.0;
/// More single rows than this would hide the mean, and swell the file.
const MOST_INDIVIDUAL: usize = 100;
/// More points than this are left to the line, unless they are doubtful.
const MOST_MARKED: usize = 40;

pub(super) fn draw(canvas: &mut Canvas, curve: &Curve<'_>) {
    let positions = curve.grid.positions.iter().enumerate();
    let mut placed = Vec::from_iter(positions.filter_map(|(index, at)| Some((index, (*at)?))));
    placed.sort_by(|a, b| a.1.total_cmp(&b.1));
    let is_evened = is_crowded(&placed);
    if is_evened {
        placed.iter_mut().enumerate().for_each(|(rank, own)| own.1 = rank as f64);
    }
    let every = curve.individual.len().div_ceil(MOST_INDIVIDUAL).max(1);
    let individual = Vec::from_iter(curve.individual.iter().step_by(every));

    let heights = placed.iter().flat_map(|&(index, _)| {
        reach(&curve.values[index]).into_iter().chain(individual.iter().map(move |own| own[index]))
    });
    let mut heights = Vec::from_iter(heights.chain(curve.is_accumulated.then_some(0.0)));
    // Probabilities that come near an end of their range are easier to read with that end in view.
    let ends = [0.0, 1.0].into_iter().filter(|_| curve.is_probability);
    let span = heights.iter().copied().fold(f64::MIN, f64::max)
        - heights.iter().copied().fold(f64::MAX, f64::min);
    let near =
        Vec::from_iter(ends.filter(|end| heights.iter().any(|own| (own - end).abs() < span / 5.0)));
    heights.extend(near);
    let frame = Frame::draw(canvas, HEIGHT, heights, &curve.axis_title);
    let ends = (frame.left + Frame::INSET, canvas.right() - Frame::INSET);
    let x = Axis::spanning(placed.iter().map(|own| own.1), ends.0, ends.1);
    // Times have no round numbers, and nor has an axis that is not to scale.
    let names_points = is_evened || matches!(curve.grid.values[placed[0].0], Value::Text(_));
    if !names_points {
        x.draw_grid(canvas, frame.top);
    }
    if curve.is_accumulated {
        canvas.line(Ink::Muted, (frame.left, frame.y.at(0.0)), (canvas.right(), frame.y.at(0.0)));
    }

    let through = |height: &dyn Fn(usize) -> f64| {
        Vec::from_iter(placed.iter().map(|&(index, at)| (x.at(at), frame.y.at(height(index)))))
    };
    canvas.traces(
        Ink::Muted,
        (0.8, 0.35),
        individual.iter().map(|own| through(&|index| own[index])),
    );
    let [low, mean, high] = [0, 1, 2].map(|end| through(&|index| reach(&curve.values[index])[end]));
    let has_band = low != high;
    if has_band {
        canvas.area(
            Ink::Class(0),
            0.25,
            &Vec::from_iter(low.into_iter().chain(high.into_iter().rev())),
        );
    }
    canvas.traces(Ink::Class(0), (2.4, 1.0), [mean.clone()]);
    for (&(index, _), &at) in placed.iter().zip(&mean) {
        if placed.len() <= MOST_MARKED || curve.is_doubtful[index] {
            point(canvas, at, curve.is_doubtful[index]);
        }
    }

    let tallest = draw_strip(canvas, curve, &placed, &x, frame.left);
    if names_points {
        name_points(canvas, curve, &placed, &x, is_evened);
    } else {
        x.draw_labels(canvas, &name(&curve.grid.feature));
    }

    let digits = Digits::of(curve.values.iter().map(|own| own.value));
    for index in (0..curve.values.len()).filter(|&index| curve.grid.positions[index].is_none()) {
        let (at, share) = (words::value(curve.grid, index), percent(curve.row_shares[index]));
        let doubt =
            if curve.is_doubtful[index] { ", mostly on rows that do not occur" } else { "" };
        let figure = words::level(curve.values[index], digits);
        note(
            canvas,
            Ink::Plain,
            &format!("At {at}, as in {share} of the rows, it is {figure}{doubt}."),
        );
    }
    let mut key = format!("Bars: the rows nearest to each point, up to {}.", percent(tallest));
    if !individual.is_empty() {
        key = format!("Thin lines: {}. {key}", counted(individual.len() as u64, "single row"));
    }
    note(canvas, Ink::Muted, &(key + if has_band { " Band: the 95% interval." } else { "" }));
}

/// Adds a bar for the rows at each point, and gives the largest share.
fn draw_strip(
    canvas: &mut Canvas,
    curve: &Curve<'_>,
    placed: &[(usize, f64)],
    x: &Axis,
    left: f64,
) -> f64 {
    let tallest = placed.iter().map(|&(index, _)| curve.row_shares[index]).fold(0.0, f64::max);
    canvas.y += STRIP + 5.0;
    let floor = canvas.y;
    for &(index, at) in placed.iter().filter(|own| curve.row_shares[own.0] > 0.0) {
        let height = (STRIP * curve.row_shares[index] / tallest).max(1.0);
        canvas.rect(
            (Ink::Neutral, Fill::Solid),
            (x.at(at) - 2.0, floor - height),
            (x.at(at) + 2.0, floor),
        );
    }
    canvas.line(Ink::Grid, (left, floor), (canvas.right(), floor));
    canvas.label(
        (left - 4.0, floor - 6.0),
        (Font::Small, Ink::Muted, Justify::End),
        f64::INFINITY,
        "Rows",
    );
    tallest
}

/// Whether one gap between neighbours is so wide that it squeezes all the other points together.
fn is_crowded(placed: &[(usize, f64)]) -> bool {
    let half_span = placed[placed.len() - 1].1 / 2.0 - placed[0].1 / 2.0;
    placed.len() >= 8
        && placed.windows(2).any(|pair| pair[1].1 / 2.0 - pair[0].1 / 2.0 > half_span / 2.0)
}

/// Labels the axis with the values of as many points as have room, the first and the last among them.
fn name_points(
    canvas: &mut Canvas,
    curve: &Curve<'_>,
    placed: &[(usize, f64)],
    x: &Axis,
    is_evened: bool,
) {
    canvas.y += Font::Small.line_height();
    let (last, mut taken) = (placed.len() - 1, Vec::<(f64, f64)>::new());
    for (index, at) in [0, last].into_iter().chain(1..last).map(|place| placed[place]) {
        let label = words::value(curve.grid, index);
        let half = Font::Small.width(&label) / 2.0;
        let centre = x.at(at).max(half + 2.0).min(canvas.right() + LEFT - half - 2.0);
        if taken.iter().all(|(other, reach)| (centre - other).abs() >= half + reach + 12.0) {
            taken.push((centre, half));
            canvas.line(Ink::Muted, (x.at(at), canvas.y - 17.0), (x.at(at), canvas.y - 13.0));
            canvas.label(
                (centre, canvas.y),
                (Font::Small, Ink::Muted, Justify::Middle),
                f64::INFINITY,
                &label,
            );
        }
    }
    canvas.y += Font::Small.line_height();
    let (start, end) = (x.at(placed[0].1), x.at(placed[last].1));
    let title = name(&curve.grid.feature) + if is_evened { " (not to scale)" } else { "" };
    let style = (Font::Small, Ink::Plain, Justify::Middle);
    canvas.label(((start + end) / 2.0, canvas.y), style, end - start, &title);
}
