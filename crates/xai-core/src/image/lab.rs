//! CIELAB, in which distance follows how different two colours look.

use std::array;

use super::Image;

/// L*, a*, b*, and opacity on the scale of L*, since a shape may be drawn in opacity alone.
pub(super) type Colour = [f32; 4];

const SRGB_TO_XYZ: [[f64; 3]; 3] = [
    [0.412_456_4, 0.357_576_1, 0.180_437_5],
    [0.212_672_9, 0.715_152_2, 0.072_175_0],
    [0.019_333_9, 0.119_192_0, 0.950_304_1],
];
const D65_WHITE: [f64; 3] = [0.950_47, 1.0, 1.088_83];

pub(super) fn colours(image: &Image) -> Vec<Colour> {
    let linear: [f64; 256] = array::from_fn(|byte| match byte as f64 / 255.0 {
        level if level <= 0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    });
    let colour = |pixel: &[u8]| {
        let rgb: [f64; 3] = array::from_fn(|c| linear[usize::from(pixel[c % pixel.len()])]);
        let [x, y, z] = array::from_fn(|axis| {
            let light: f64 = SRGB_TO_XYZ[axis].iter().zip(rgb).map(|(weight, c)| weight * c).sum();
            perceived(light / D65_WHITE[axis])
        });
        let opacity = pixel.get(3).map_or(100.0, |&alpha| f64::from(alpha) / 2.55);
        [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z), opacity].map(|c| c as f32)
    };
    image.pixels().map(colour).collect()
}

fn perceived(light: f64) -> f64 {
    if light > 216.0 / 24389.0 { light.cbrt() } else { light * 841.0 / 108.0 + 4.0 / 29.0 }
}

pub(super) fn squared_distance(a: Colour, b: Colour) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// A running mean of colours.
#[derive(Clone, Copy, Default)]
pub(super) struct Blend {
    pub pixels: usize,
    sum: [f64; 4],
}

impl Blend {
    pub fn add(&mut self, colour: Colour) {
        self.merge(Self { pixels: 1, sum: colour.map(f64::from) });
    }

    pub fn merge(&mut self, other: Self) {
        self.pixels += other.pixels;
        self.sum = array::from_fn(|c| self.sum[c] + other.sum[c]);
    }

    pub fn mean(&self) -> Colour {
        self.sum.map(|sum| (sum / self.pixels as f64) as f32)
    }
}
