//! A partial dependence on two features, as a table of shaded cells.

use xai_core::review::{Grid, Measure, PartialDependence};

use super::{note, words};
use crate::{
    draw::{Canvas, Fill, Font, Ink, Justify, LEFT},
    wording::{Digits, name},
};

const LINE: f64 = 24.0;
/// A larger grid is thinned to this many values each way.
const MOST_VALUES: usize = 24;

/// One feature's side of the table.
struct Side<'a> {
    grid: &'a Grid,
    /// The places in the grid of the values that are shown.
    shown: Vec<usize>,
    labels: Vec<String>,
    /// How far apart the points of neighbouring values are.
    stride: usize,
}

impl<'a> Side<'a> {
    fn new(grid: &'a Grid, stride: usize) -> Self {
        let count = grid.values.len();
        let shown = Vec::from_iter((0..count).step_by(count.div_ceil(MOST_VALUES)));
        let labels = shown.iter().map(|&index| words::value(grid, index)).collect();
        Self { grid, shown, labels, stride }
    }

    fn widest(&self) -> f64 {
        self.labels.iter().map(|label| Font::Small.width(label)).fold(0.0, f64::max)
    }
}

pub(super) fn draw(
    canvas: &mut Canvas,
    own: &PartialDependence,
    values: &[Measure],
    is_doubtful: &[bool],
    quantity: &str,
) {
    let mut sides =
        [Side::new(&own.grids[0], own.grids[1].values.len()), Side::new(&own.grids[1], 1)];
    // Only the lines have room for long labels.
    sides.sort_by(|a, b| b.widest().total_cmp(&a.widest()));
    let [down, across] = sides;
    let [down_name, across_name] = [&down, &across].map(|side| name(&side.grid.feature));
    note(
        canvas,
        Ink::Plain,
        &format!(
            "The mean of {quantity} if every row had the same {down_name} (down) and {across_name} (across)."
        ),
    );

    let left = canvas.end_of_labels([down.widest()]) + 6.0;
    let width = (canvas.right() - left) / across.shown.len() as f64;
    let numbers = Vec::from_iter(values.iter().map(|own| own.value));
    let (least, most) =
        numbers.iter().fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
    let digits = Digits::of([most - least]);
    let figures = fitting_figures(&numbers, most - least, width - 2.0);
    let centred = (Font::Small, Ink::Plain, Justify::Middle);
    canvas.y += 8.0;
    for (&line, label) in down.shown.iter().zip(&down.labels) {
        let top = canvas.y;
        let baseline = canvas.side_label(Font::Small, left - 6.0, canvas.stretched(LINE), label);
        for (place, &column) in across.shown.iter().enumerate() {
            let point = line * down.stride + column * across.stride;
            let (a, b) = (
                (left + place as f64 * width + 0.5, top + 0.5),
                (left + (place + 1) as f64 * width - 0.5, canvas.y - 0.5),
            );
            let height = if most > least { (numbers[point] - least) / (most - least) } else { 0.0 };
            canvas.area(Ink::Raises, 0.06 + 0.74 * height, &[a, (b.0, a.1), b, (a.0, b.1)]);
            if is_doubtful[point] {
                canvas.rect(
                    (Ink::Plain, Fill::Hollow),
                    (a.0 + 0.5, a.1 + 0.5),
                    (b.0 - 0.5, b.1 - 0.5),
                );
            }
            if let Some(figures) = &figures {
                canvas.label(
                    ((a.0 + b.0) / 2.0, baseline),
                    centred,
                    f64::INFINITY,
                    &figures[point],
                );
            }
        }
    }
    draw_column_labels(canvas, &across, left, width);

    let mut key = format!(
        "The shade runs from {} (faint) to {} (strong).",
        digits.level(least),
        digits.level(most)
    );
    let widest = values.iter().filter_map(|&own| words::margin(own)).fold(0.0, f64::max);
    if widest > 0.0 {
        key += &format!(" No interval is wider than{}.", digits.margin(Some(widest)));
    }
    if is_doubtful.contains(&true) {
        key += " A dashed cell mostly rests on rows that do not occur.";
    }
    if [&down, &across].iter().any(|side| side.shown.len() < side.grid.values.len()) {
        key += " Only some of the grid's values are shown.";
    }
    note(canvas, Ink::Muted, &key);
}

/// Each number to two digits of the `span`, if all then fit in this much `room`.
fn fitting_figures(numbers: &[f64], span: f64, room: f64) -> Option<Vec<String>> {
    let decimals = (1.0 - span.log10().floor()).clamp(0.0, 9.0) as usize;
    let full = Vec::from_iter(numbers.iter().map(|x| format!("{x:.decimals$}")));
    let short = full
        .iter()
        .map(|x| x.strip_prefix("0.").map_or(x.clone(), |rest| format!(".{rest}")))
        .collect();
    [full, short]
        .into_iter()
        .find(|all: &Vec<String>| all.iter().all(|x| Font::Small.width(x) <= room))
}

/// Labels that are too wide take turns on two lines, or give way to numbers with a key.
fn draw_column_labels(canvas: &mut Canvas, across: &Side<'_>, left: f64, width: f64) {
    let lines = [1, 2].into_iter().find(|&lines| across.widest() + 4.0 <= lines as f64 * width);
    let top = canvas.y;
    for (place, label) in across.labels.iter().enumerate() {
        let text = if lines.is_some() { label.clone() } else { (place + 1).to_string() };
        let centre = (left + (place as f64 + 0.5) * width)
            .min(canvas.right() + LEFT - 2.0 - Font::Small.width(&text) / 2.0);
        let baseline = top + (1 + place % lines.unwrap_or(1)) as f64 * Font::Small.line_height();
        canvas.label(
            (centre, baseline),
            (Font::Small, Ink::Plain, Justify::Middle),
            f64::INFINITY,
            &text,
        );
        canvas.y = canvas.y.max(baseline);
    }
    if lines.is_none() {
        let key = across.labels.iter().zip(1..).map(|(label, number)| format!("{number}: {label}"));
        note(canvas, Ink::Plain, &Vec::from_iter(key).join("; "));
    }
}
