//! The shapes of points.

use super::{Ink, svg::Px};

/// A point's shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Dot,
    Cross,
    Triangle,
    Square,
    Plus,
    Diamond,
    Wedge,
    Ring,
}

impl Marker {
    const ALL: [Self; 8] = {
        use Marker::*;
        [Dot, Cross, Triangle, Square, Plus, Diamond, Wedge, Ring]
    };

    /// How many classes get a pair of shape and colour of their own: the two counts are coprime.
    pub const CLASSES: usize = Self::ALL.len() * Ink::CLASS_COLOURS;

    pub fn of_class(class: usize) -> (Self, Ink) {
        (Self::ALL[class % Self::ALL.len()], Ink::Class(class % Ink::CLASS_COLOURS))
    }

    /// Path data that begins with a move to the point itself. Thousands share one element.
    pub(super) fn path_at(self, (x, y): (f64, f64)) -> String {
        let outline = match self {
            Self::Dot => "h.01",
            Self::Cross => "m-2-2l4 4m0-4l-4 4",
            Self::Triangle => "m0-3l2.6 4.5h-5.2z",
            Self::Square => "m-2-2h4v4h-4z",
            Self::Plus => "m-3 0h6m-3-3v6",
            Self::Diamond => "m0-3l3 3l-3 3l-3-3z",
            Self::Wedge => "m0 3l2.6-4.5h-5.2z",
            Self::Ring => "m-2 0a2 2 0 0 0 4 0a2 2 0 0 0-4 0",
        };
        format!("M{} {}{outline}", Px(x), Px(y))
    }

    pub(super) fn class(self) -> &'static str {
        if self == Self::Dot { "dot" } else { "outline" }
    }
}
