//! What every plot is drawn with. It knows nothing of explanations.

mod axis;
mod canvas;
mod fit;
mod marker;
mod svg;

pub(crate) use axis::{Axis, Frame};
pub(crate) use canvas::{Canvas, Font, Ink, Justify, LEFT, RIGHT};
pub(crate) use marker::Marker;
pub use svg::Svg;
