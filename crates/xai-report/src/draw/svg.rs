//! A finished picture, and its markup.

use std::fmt;

use askama::Template;

use super::{Fill, Font, Ink, Justify, Marker, Theme};

/// Narrow enough that its text can still be read when it is shrunk to a phone's width.
pub(super) const WIDTH: f64 = 460.0;

/// A picture. `Display` gives a complete SVG file, which has its own background.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Svg {
    pub(super) title: String,
    pub(super) width: f64,
    pub(super) height: f64,
    /// The size that was asked for, to which the picture is scaled.
    pub(super) pixels: Option<(u32, u32)>,
    pub(super) theme: Theme,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Debug, Clone, PartialEq, Template)]
#[template(path = "shape.svg")]
pub(super) enum Shape {
    Text {
        x: Px,
        y: Px,
        font: Font,
        ink: Ink,
        justify: Justify,
        text: String,
        full: Option<String>,
    },
    Upright {
        x: Px,
        y: Px,
        text: String,
    },
    Line {
        from: (Px, Px),
        to: (Px, Px),
        ink: Ink,
    },
    Rect {
        corner: (Px, Px),
        size: (Px, Px),
        ink: Ink,
        fill: Fill,
    },
    Whiskers {
        path: String,
    },
    Marks {
        marker: Marker,
        ink: Ink,
        large: bool,
        path: String,
    },
    Trace {
        ink: Ink,
        style: String,
        path: String,
    },
    Group {
        shift: (Px, Px),
        shapes: Vec<Shape>,
    },
}

/// A coordinate, written to a tenth of a pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Px(pub f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 10.0).round() / 10.0 + 0.0).fmt(f)
    }
}

#[derive(Template)]
#[template(path = "plot.svg")]
struct Markup<'a> {
    svg: &'a Svg,
    standalone: bool,
}

impl Svg {
    pub(crate) fn with_theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    fn shown_size(&self) -> (Px, Px) {
        let natural = (Px(self.width * 1.25), Px(self.height * 1.25));
        self.pixels.map_or(natural, |(across, down)| (Px(across.into()), Px(down.into())))
    }

    /// The markup without its style sheet, for a page that has one copy for all its pictures.
    pub(crate) fn embedded(&self) -> impl fmt::Display {
        Markup { svg: self, standalone: false }
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Markup { svg: self, standalone: true }.fmt(f)
    }
}
