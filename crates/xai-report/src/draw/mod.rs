//! What every plot is drawn with. It knows nothing of explanations.

mod axis;
mod canvas;
pub(crate) mod fit;
mod layout;
mod marker;
#[cfg(feature = "png")]
mod png;
mod svg;
mod theme;
mod trace;

pub(crate) use axis::{Axis, Frame};
pub(crate) use canvas::{Canvas, Fill, Font, Ink, Justify, LEFT, Point, RIGHT};
pub(crate) use layout::fitted;
pub(crate) use marker::Marker;
pub use svg::Svg;
pub use theme::Theme;
