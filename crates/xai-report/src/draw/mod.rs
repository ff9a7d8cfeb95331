//! What every plot is drawn with. It knows nothing of explanations.

mod axis;
mod canvas;
pub(crate) mod fit;
mod marker;
mod svg;

pub(crate) use axis::{Axis, Frame};
pub(crate) use canvas::{Canvas, Fill, Font, Ink, Justify, LEFT, Point, RIGHT};
pub(crate) use marker::Marker;
pub use svg::Svg;
