//! Lines through many points, and filled areas.

use super::{
    Canvas, Ink,
    svg::{Px, Shape},
};

impl Canvas {
    /// One line through the points of each of `lines`.
    pub fn traces(
        &mut self,
        ink: Ink,
        (width, opacity): (f64, f64),
        lines: impl IntoIterator<Item = Vec<(f64, f64)>>,
    ) {
        let path = lines.into_iter().map(|points| path_through(&points)).collect();
        let style = format!("stroke-width:{width};stroke-linejoin:round;opacity:{opacity}");
        self.shapes.push(Shape::Trace { ink, style, path });
    }

    /// The area inside these `corners`.
    pub fn area(&mut self, ink: Ink, opacity: f64, corners: &[(f64, f64)]) {
        let style = format!("fill:currentColor;stroke:none;opacity:{opacity:.2}");
        self.shapes.push(Shape::Trace { ink, style, path: path_through(corners) + "Z" });
    }
}

fn path_through(points: &[(f64, f64)]) -> String {
    let step = |(index, &(x, y)): (usize, &(f64, f64))| {
        format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, Px(x), Px(y))
    };
    points.iter().enumerate().map(step).collect()
}
