//! Bars. On narrow paper their labels go above them, which leaves a long name the whole width.

use crate::{
    card::{Bar, BarKind, Bars},
    draw::{Axis, Canvas, Fill, Font, Ink, Justify, LEFT},
};

const THICKNESS: f64 = 11.0;
/// The height of a bar's line where its label is beside it.
const LINE: f64 = 24.0;
const GAP: f64 = 12.0;

pub(super) fn draw(canvas: &mut Canvas, bars: &Bars, unsound: bool) {
    canvas.y += 7.0;
    let axis = match canvas.is_wide() {
        true => beside_labels(canvas, bars, unsound),
        false => below_labels(canvas, bars, unsound),
    };
    axis.draw_labels(canvas, &bars.axis_title);
    canvas.y += 4.0;
}

fn below_labels(canvas: &mut Canvas, bars: &Bars, unsound: bool) -> Axis {
    let axis = Axis::spanning(bars.extent(), LEFT + 2.0, canvas.right() - 2.0);
    // More than above a bar, so that it is not read with the next one's label.
    let (below, thickness) = (canvas.stretched(6.0), canvas.stretched(THICKNESS));
    for bar in &bars.bars {
        draw_caption(canvas, bar);
        // The grid is drawn only behind the bars, where it cannot strike through a label.
        let top = canvas.y + 3.0;
        canvas.y = top + thickness + 4.0;
        draw_line(canvas, (bar, bars), &axis, (LEFT, top), thickness, unsound);
        canvas.y += below;
    }
    canvas.y -= below;
    axis
}

fn beside_labels(canvas: &mut Canvas, bars: &Bars, unsound: bool) -> Axis {
    let label_end = canvas.end_of_labels(bars.bars.iter().map(|bar| font(bar).width(&bar.label)));
    let figures = bars.bars.iter().map(|bar| font(bar).width(&bar.figure)).fold(0.0, f64::max);
    let figure_end = label_end + GAP + figures;
    let axis = Axis::spanning(bars.extent(), figure_end + GAP + 2.0, canvas.right() - 2.0);
    let height = canvas.stretched(LINE);
    for bar in &bars.bars {
        let top = canvas.y;
        let baseline = canvas.side_label(font(bar), label_end, height, &bar.label);
        let style = (font(bar), Ink::Plain, Justify::End);
        canvas.label((figure_end, baseline), style, f64::INFINITY, &bar.figure);
        draw_line(
            canvas,
            (bar, bars),
            &axis,
            (figure_end + GAP, top),
            (height * 0.6).min(32.0),
            unsound,
        );
    }
    axis
}

fn font(bar: &Bar) -> Font {
    if bar.kind == BarKind::Level { Font::Strong } else { Font::Body }
}

fn draw_caption(canvas: &mut Canvas, bar: &Bar) {
    let (font, right) = (font(bar), canvas.right());
    let label_end = right - font.width(&bar.figure) - GAP;
    let first_line = canvas.y + font.line_height();
    canvas.lines(font, Ink::Plain, LEFT..label_end, &bar.label);
    canvas.y = canvas.y.max(first_line);
    canvas.label((right, canvas.y), (font, Ink::Plain, Justify::End), f64::INFINITY, &bar.figure);
}

/// Draws a bar with its grid, from the corner down to the canvas's end.
fn draw_line(
    canvas: &mut Canvas,
    (bar, all): (&Bar, &Bars),
    axis: &Axis,
    (left, top): (f64, f64),
    thickness: f64,
    unsound: bool,
) {
    let middle = (top + canvas.y) / 2.0;
    canvas.line(Ink::Grid, (left, middle), (canvas.right(), middle));
    axis.draw_grid(canvas, top);
    for x in all.bars.iter().filter(|bar| bar.is_threshold).map(|bar| axis.at(bar.to)) {
        canvas.line(Ink::Caution, (x, top), (x, canvas.y));
    }
    let (from, to, half) = (axis.at(bar.from), axis.at(bar.to), thickness / 2.0);
    let fill = if unsound { Fill::Hollow } else { Fill::Solid };
    let ink = match bar.kind {
        BarKind::Level => {
            let corners = ((to - 1.5, middle - half - 2.0), (to + 1.5, middle + half + 2.0));
            return canvas.rect((Ink::Plain, Fill::Solid), corners.0, corners.1);
        }
        BarKind::Size => Ink::Neutral,
        BarKind::Change if bar.to > bar.from => Ink::Raises,
        BarKind::Change => Ink::Lowers,
    };
    canvas.rect((ink, fill), (from, middle - half), (to, middle + half));
    if let Some((low, high)) = bar.interval {
        let (low, high) = (axis.at(low), axis.at(high));
        canvas.line(Ink::Plain, (low, middle), (high, middle));
        for end in [low, high] {
            canvas.line(Ink::Plain, (end, middle - 3.5), (end, middle + 3.5));
        }
    }
    canvas.line(Ink::Muted, (from, top - 1.0), (from, canvas.y + 1.0));
}
