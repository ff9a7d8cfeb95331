//! Bars with their labels above them, which leaves a long name the whole width.

use crate::{
    card::{Bar, BarKind, Bars},
    draw::{Axis, Canvas, Fill, Font, Ink, Justify, LEFT, RIGHT},
};

const THICKNESS: f64 = 11.0;

pub(super) fn draw(canvas: &mut Canvas, bars: &Bars, unsound: bool) {
    let axis = Axis::spanning(bars.extent(), LEFT + 2.0, RIGHT - 2.0);
    canvas.y += 7.0;
    for bar in &bars.bars {
        draw_caption(canvas, bar);
        // The grid is drawn only behind the bars, where it cannot strike through a label.
        let top = canvas.y + 3.0;
        canvas.y = top + THICKNESS + 4.0;
        let middle = (top + canvas.y) / 2.0;
        canvas.line(Ink::Grid, (LEFT, middle), (RIGHT, middle));
        axis.draw_grid(canvas, top);
        draw_bar(canvas, bar, &axis, middle, unsound);
        if bar.kind != BarKind::Level {
            let start = axis.at(bar.from);
            canvas.line(Ink::Muted, (start, top - 1.0), (start, canvas.y + 1.0));
        }
        // More than above it, so that a bar is not read with the next one's label.
        canvas.y += 6.0;
    }
    canvas.y -= 6.0;
    axis.draw_labels(canvas, &bars.axis_title);
    canvas.y += 4.0;
}

fn draw_caption(canvas: &mut Canvas, bar: &Bar) {
    let font = if bar.kind == BarKind::Level { Font::Strong } else { Font::Body };
    let label_end = RIGHT - font.width(&bar.figure) - 12.0;
    let first_line = canvas.y + font.line_height();
    canvas.lines(font, Ink::Plain, LEFT..label_end, &bar.label);
    canvas.y = canvas.y.max(first_line);
    canvas.label((RIGHT, canvas.y), (font, Ink::Plain, Justify::End), f64::INFINITY, &bar.figure);
}

fn draw_bar(canvas: &mut Canvas, bar: &Bar, axis: &Axis, middle: f64, unsound: bool) {
    let (from, to, half) = (axis.at(bar.from), axis.at(bar.to), THICKNESS / 2.0);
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
}
