//! A picture that grows downwards as things are added to it.

use std::{fmt, ops::Range};

use xai_core::internal::text::printable;

use crate::bidi::in_order;

use super::{
    Marker, Svg, Theme, fit,
    svg::{Px, Shape, WIDTH},
};

pub(super) const MARGIN: f64 = 14.0;
pub(crate) const LEFT: f64 = MARGIN;
/// The right edge of a picture on a page. A plot that can be given a size uses [`Canvas::right`].
pub(crate) const RIGHT: f64 = WIDTH - MARGIN;
/// From this width on, labels have room beside what they name.
const WIDE: f64 = 620.0;

/// A mark's style and place.
pub(crate) type Point = ((Marker, Ink), (f64, f64));

/// A colour by its role. `plot.css` gives each a light and a dark value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ink {
    Plain,
    Muted,
    Grid,
    Paper,
    Raises,
    Lowers,
    /// For a bar that has no direction.
    Neutral,
    Good,
    Caution,
    Bad,
    /// A step from low values to high ones, below [`Ink::HEAT_STEPS`].
    Heat(usize),
    /// One of Okabe and Ito's colours, which stay apart under colour blindness.
    Class(usize),
}

impl Ink {
    pub const CLASS_COLOURS: usize = 7;
    pub const HEAT_STEPS: usize = 5;
}

impl fmt::Display for Ink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "plain",
            Self::Muted => "muted",
            Self::Grid => "grid",
            Self::Paper => "paper",
            Self::Raises => "raises",
            Self::Lowers => "lowers",
            Self::Neutral => "neutral",
            Self::Good => "good",
            Self::Caution => "caution",
            Self::Bad => "bad",
            Self::Heat(step) => return write!(f, "heat{step}"),
            Self::Class(index) => return write!(f, "class{index}"),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Font {
    Heading,
    Strong,
    Body,
    Small,
}

impl Font {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Heading => "heading",
            Self::Strong => "strong",
            Self::Body => "body",
            Self::Small => "small",
        }
    }

    /// The size in `plot.css`, enlarged for the bold fonts by what boldness adds to a width.
    fn em(self) -> f64 {
        match self {
            Self::Heading => 17.6,
            Self::Strong => 15.4,
            Self::Body => 14.0,
            Self::Small => 13.0,
        }
    }

    pub fn width(self, text: &str) -> f64 {
        fit::ems(text) * self.em()
    }

    pub fn line_height(self) -> f64 {
        (self.em() * 1.25).ceil()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Justify {
    Start,
    Middle,
    End,
}

impl Justify {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Start => "",
            Self::Middle => " middle",
            Self::End => " end",
        }
    }
}

/// How a rectangle is painted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fill {
    Solid,
    Tint,
    Hollow,
}

impl Fill {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Solid => "solid",
            Self::Tint => "tint",
            Self::Hollow => "hollow",
        }
    }
}

pub(crate) struct Canvas {
    title: String,
    width: f64,
    stretch: f64,
    pub(super) shapes: Vec<Shape>,
    /// Where another column may start: the number of shapes before that place, and its height.
    pub(super) breaks: Vec<(usize, f64)>,
    /// How far down the picture is used.
    pub y: f64,
}

impl Canvas {
    /// A picture for a page, under this heading.
    pub fn new(title: &str) -> Self {
        let mut canvas = Self { y: MARGIN - 6.0, ..Self::blank(WIDTH, 1.0) };
        canvas.heading(title);
        canvas
    }

    pub(super) fn blank(width: f64, stretch: f64) -> Self {
        let (title, shapes, breaks) = Default::default();
        Self { title, width, stretch, shapes, breaks, y: 0.0 }
    }

    pub fn heading(&mut self, title: &str) {
        self.title = legal(title);
        self.paragraph(Font::Heading, Ink::Plain, title);
        self.y += 2.0;
    }

    pub fn finish(self) -> Svg {
        let Self { title, width, shapes, y, .. } = self;
        Svg { title, width, height: y + MARGIN, pixels: None, theme: Theme::Auto, shapes }
    }

    /// The right edge of what is drawn, as [`LEFT`] is the left one.
    pub fn right(&self) -> f64 {
        self.width - MARGIN
    }

    /// Whether labels go beside what they name, and not above it.
    pub fn is_wide(&self) -> bool {
        self.width >= WIDE
    }

    /// The height to give a frame or a line that would have `height` on a page. It is by these that
    /// a plot fills the size that it was given.
    pub fn stretched(&self, height: f64) -> f64 {
        height * self.stretch
    }

    /// Lets what follows go into another column, if the picture is too high for its size.
    pub fn allow_break(&mut self) {
        self.breaks.push((self.shapes.len(), self.y));
    }

    /// Adds `text` below what is there, in as many lines as it needs.
    pub fn paragraph(&mut self, font: Font, ink: Ink, text: &str) {
        self.lines(font, ink, LEFT..self.right(), text);
    }

    /// The same between two edges.
    pub fn lines(&mut self, font: Font, ink: Ink, edges: Range<f64>, text: &str) {
        for line in fit::wrap(&legal(text), edges.end - edges.start, |text| font.width(text)) {
            self.y += font.line_height();
            self.label((edges.start, self.y), (font, ink, Justify::Start), f64::INFINITY, line);
        }
    }

    /// Where a column of labels of these widths ends. Longer ones wrap.
    pub fn end_of_labels(&self, widths: impl IntoIterator<Item = f64>) -> f64 {
        LEFT + (widths.into_iter().fold(0.0, f64::max) + 1.0).min(self.width * 0.36)
    }

    /// Adds a line of at least `height`, with `text` at its left up to `end`. Gives the baseline of
    /// text in the line's middle.
    pub fn side_label(&mut self, font: Font, end: f64, height: f64, text: &str) -> f64 {
        let count = fit::wrap(&legal(text), end - LEFT, |text| font.width(text)).len().max(1);
        let (top, needed) = (self.y, count as f64 * font.line_height());
        let height = height.max(needed + if count > 1 { 4.0 } else { 0.0 });
        let descent = font.line_height() * 0.25;
        self.y += (height - needed) / 2.0 - descent;
        self.lines(font, Ink::Plain, LEFT..end, text);
        self.y = top + height;
        top + (height + font.line_height()) / 2.0 - descent
    }

    /// Draws with `first`, then puts what `behind` draws underneath it.
    pub fn layered(&mut self, first: impl FnOnce(&mut Self), behind: impl FnOnce(&mut Self)) {
        let start = self.shapes.len();
        first(self);
        let in_front = self.shapes.len() - start;
        behind(self);
        self.shapes[start..].rotate_left(in_front);
    }

    /// A rectangle between two opposite corners.
    pub fn rect(&mut self, (ink, fill): (Ink, Fill), a: (f64, f64), b: (f64, f64)) {
        let corner = (Px(a.0.min(b.0)), Px(a.1.min(b.1)));
        let size = (Px((a.0 - b.0).abs()), Px((a.1 - b.1).abs()));
        self.shapes.push(Shape::Rect { corner, size, ink, fill });
    }

    /// Faint vertical strokes, each given as its x and its two ends.
    pub fn whiskers(&mut self, strokes: impl Iterator<Item = (f64, f64, f64)>) {
        let stroke = |(x, from, to)| format!("M{} {}V{}", Px(x), Px(from), Px(to));
        self.shapes.push(Shape::Whiskers { path: strokes.map(stroke).collect() });
    }

    /// Points of several styles, which take turns, or the last would hide the others.
    pub fn cloud(&mut self, points: &[Point]) {
        const TURNS: usize = 6;
        // So few small dots would be lost on the page.
        const FEW: usize = 60;
        let mut styles = Vec::new();
        for (style, _) in points {
            if !styles.contains(style) {
                styles.push(*style);
            }
        }
        for turn in 0..TURNS {
            for &style in &styles {
                let alike = points.iter().filter(|point| point.0 == style);
                self.marks(
                    style,
                    points.len() <= FEW,
                    alike.skip(turn).step_by(TURNS).map(|point| point.1),
                );
            }
        }
    }

    /// One line of text. If it has to be shortened to fit `room`, pointing at it shows the whole.
    pub fn label(&mut self, at: (f64, f64), style: (Font, Ink, Justify), room: f64, text: &str) {
        let ((font, ink, justify), full) = (style, legal(text));
        let text = fit::shorten(&full, room, |text| font.width(text));
        let full = (text != full).then_some(full);
        let text = in_order(&text).into_owned();
        self.shapes.push(Shape::Text { x: Px(at.0), y: Px(at.1), font, ink, justify, text, full });
    }

    /// Text that reads upwards, centred on `at`.
    pub fn upright_label(&mut self, at: (f64, f64), room: f64, text: &str) {
        let text = fit::shorten(&legal(text), room, |text| Font::Small.width(text));
        self.shapes.push(Shape::Upright { x: Px(at.0), y: Px(at.1), text: in_order(&text).into() });
    }

    pub fn line(&mut self, ink: Ink, from: (f64, f64), to: (f64, f64)) {
        let (from, to) = ((Px(from.0), Px(from.1)), (Px(to.0), Px(to.1)));
        self.shapes.push(Shape::Line { from, to, ink });
    }

    fn marks(
        &mut self,
        style: (Marker, Ink),
        large: bool,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        let (marker, ink) = style;
        let path: String = points.into_iter().map(|point| marker.path_at(point)).collect();
        if !path.is_empty() {
            self.shapes.push(Shape::Marks { marker, ink, large, path });
        }
    }

    /// Adds a key below what is there, in as many lines as it needs.
    pub fn legend(&mut self, entries: impl IntoIterator<Item = ((Marker, Ink), String)>) {
        const INDENT: f64 = 13.0;
        let (font, room) = (Font::Small, self.right() - LEFT - INDENT);
        let mut x = f64::INFINITY;
        for (style, name) in entries {
            let width = INDENT + font.width(&legal(&name)).min(room);
            if x + width > self.right() {
                (x, self.y) = (LEFT, self.y + font.line_height());
            }
            self.marks(style, true, [(x + 4.0, self.y - 4.5)]);
            self.label((x + INDENT, self.y), (font, Ink::Plain, Justify::Start), room, &name);
            x += width + 14.0;
        }
    }
}

/// `text` without the characters that XML forbids even when they are escaped.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
