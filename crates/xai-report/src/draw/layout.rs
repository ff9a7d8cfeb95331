//! Laying a picture out so that it fills a given size.
//!
//! A picture is drawn again on ever wider paper, in one column or in several, until it is flat
//! enough. The narrowest paper gives the largest text once it is scaled to the size.

use xai_core::{Error, Result};

use super::{
    Canvas, LEFT, RIGHT, Svg,
    canvas::MARGIN,
    svg::{Px, Shape},
};

/// No column is narrower than a picture on a page, which every plot is made to fit.
const NARROWEST: f64 = RIGHT + LEFT;
/// The area of paper on which the text has the size that suits a slide: 17 points at 16:9.
const SLIDE_AREA: f64 = 800.0 * 450.0;
/// Below this scale the smallest text is under 7 pixels high, and cannot be read.
const LEAST_SCALE: f64 = 0.54;
const MOST_COLUMNS: usize = 3;
/// How far rows and frames may be squeezed, and how far they may be spread to fill the height.
const STRETCHES: [f64; 2] = [0.8, 4.0];

/// Draws `head` across the top of a picture of `size` pixels, and `body` below it.
pub(crate) fn fitted(
    size: (u32, u32),
    head: impl Fn(&mut Canvas),
    body: impl Fn(&mut Canvas),
) -> Result<Svg> {
    let (across, down) = (f64::from(size.0), f64::from(size.1));
    let mut width = (SLIDE_AREA * across / down).sqrt().min(across).max(NARROWEST).round();
    while across / width >= LEAST_SCALE {
        let height = width * down / across;
        let mut top = Canvas::blank(width, 1.0);
        top.y = MARGIN - 6.0;
        head(&mut top);
        let room = height - top.y - MARGIN;
        let mut counts = 1..=MOST_COLUMNS.min((width / NARROWEST) as usize);
        if let Some(columns) = counts.find_map(|count| filling(width, room, count, &body)) {
            top.shapes.extend(columns.into_iter().map(|column| column.below(top.y)));
            return Ok(Svg { height, pixels: Some(size), ..top.finish() });
        }
        width = (width * 1.05).round();
    }
    Err(Error::Unsupported(format!(
        "this plot does not fit in {} × {} pixels with text that can be read; give it a larger \
         size, or a lower `top`",
        size.0, size.1
    )))
}

struct Column {
    /// What is added to the places of its shapes.
    shift: (f64, f64),
    shapes: Vec<Shape>,
}

impl Column {
    fn below(self, top: f64) -> Shape {
        Shape::Group { shift: (Px(self.shift.0), Px(self.shift.1 + top)), shapes: self.shapes }
    }
}

/// The body in at most `count` columns of height `room`, stretched as far as it still fits.
fn filling(width: f64, room: f64, count: usize, body: impl Fn(&mut Canvas)) -> Option<Vec<Column>> {
    let attempt = |stretch: f64| {
        let mut canvas = Canvas::blank(width / count as f64, stretch);
        body(&mut canvas);
        cut(canvas, room).filter(|columns| columns.len() <= count)
    };
    let [mut fits, mut overflows] = STRETCHES;
    let mut best = attempt(fits)?;
    for _ in 0..7 {
        let stretch = (fits + overflows) / 2.0;
        match attempt(stretch) {
            Some(columns) => (best, fits) = (columns, stretch),
            None => overflows = stretch,
        }
    }
    Some(best)
}

/// Cuts the canvas at its breaks into columns of height `room`, unless one piece is higher.
fn cut(canvas: Canvas, room: f64) -> Option<Vec<Column>> {
    let ends = canvas.breaks.iter().copied().chain([(canvas.shapes.len(), canvas.y)]);
    let mut starts = vec![(0, 0.0)];
    let mut previous = starts[0];
    for end in ends {
        if end.1 - previous.1 > room {
            return None;
        }
        if end.1 - starts[starts.len() - 1].1 > room {
            starts.push(previous);
        }
        previous = end;
    }
    let (width, mut shapes) = (canvas.right() + LEFT, canvas.shapes);
    let column = |(index, (first, top)): (usize, (usize, f64))| Column {
        shift: (index as f64 * width, -top),
        shapes: shapes.split_off(first),
    };
    let mut columns = Vec::from_iter(starts.into_iter().enumerate().rev().map(column));
    columns.reverse();
    Some(columns)
}
