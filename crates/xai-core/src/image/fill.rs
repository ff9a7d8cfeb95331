//! What a hidden segment looks like.

use std::ops::Range;

use super::{Channels, Image};
use crate::{Part, Result, internal::settings::require_between};

/// What takes the place of a hidden segment. An explanation compares the image with this, so it
/// says nothing about whatever the fill leaves in place.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// The segment's own mean in each channel. It hides texture, but not colour or outline, and so
    /// cannot hide a segment of one colour.
    #[default]
    Mean,
    /// This red, green and blue, opaque. A grey image takes its luma.
    Colour([u8; 3]),
    /// The image under a Gaussian blur with this standard deviation, from 0.5 to 100 pixels.
    Blur(f64),
}

impl Fill {
    /// `image` with every part hidden.
    pub(super) fn apply(self, image: &Image, parts: &[Part]) -> Result<Image> {
        let mut filled = image.clone();
        match self {
            Self::Mean => parts.iter().for_each(|part| flatten(&mut filled, part)),
            Self::Colour(rgb) => paint(&mut filled.bytes, &pixel_of(rgb, image.channels())),
            Self::Blur(sigma) => {
                require_between("blur", sigma, 0.5, 100.0)?;
                filled.bytes = blurred(image, sigma);
            }
        }
        Ok(filled)
    }
}

/// Where a part's pixels are among an image's bytes.
pub(super) fn byte_ranges(part: &Part, channels: Channels) -> impl Iterator<Item = Range<usize>> {
    part.spans.iter().map(move |span| span.start * channels.count()..span.end * channels.count())
}

fn paint(bytes: &mut [u8], pixel: &[u8]) {
    bytes.chunks_exact_mut(pixel.len()).for_each(|old| old.copy_from_slice(pixel));
}

fn pixel_of([red, green, blue]: [u8; 3], channels: Channels) -> Vec<u8> {
    let luma = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    match channels {
        Channels::Grey => vec![luma.round() as u8],
        Channels::Rgb => vec![red, green, blue],
        Channels::Rgba => vec![red, green, blue, u8::MAX],
    }
}

fn flatten(image: &mut Image, part: &Part) {
    let channels = image.channels();
    let mut sums = vec![0.0; channels.count()];
    for (index, &byte) in byte_ranges(part, channels).flat_map(|r| &image.bytes[r]).enumerate() {
        sums[index % channels.count()] += f64::from(byte);
    }
    let pixels: usize = part.spans.iter().map(Range::len).sum();
    let mean = Vec::from_iter(sums.iter().map(|sum| (sum / pixels as f64).round() as u8));
    byte_ranges(part, channels).for_each(|range| paint(&mut image.bytes[range], &mean));
}

fn blurred(image: &Image, sigma: f64) -> Vec<u8> {
    let weight = |offset: u32| (-0.5 * (f64::from(offset) / sigma).powi(2)).exp() as f32;
    let weights = Vec::from_iter((0..=(4.0 * sigma).ceil() as u32).map(weight));
    let (pixel, row) = (image.channels().count(), image.channels().count() * image.width());
    let levels = Vec::from_iter(image.bytes().iter().map(|&byte| f32::from(byte)));
    let across = Vec::from_iter(levels.chunks(row).flat_map(|row| smooth(row, pixel, &weights)));
    smooth(&across, row, &weights).into_iter().map(|level| level.round() as u8).collect()
}

/// Replaces each run of `stride` levels with a weighted mean of the runs around it. Only those that
/// exist count, so that the image's edges do not darken.
fn smooth(levels: &[f32], stride: usize, weights: &[f32]) -> Vec<f32> {
    let (runs, reach) = (levels.len() / stride, weights.len() - 1);
    let mut smoothed = vec![0.0; levels.len()];
    for (run, means) in smoothed.chunks_mut(stride).enumerate() {
        let mut total = 0.0;
        for other in run.saturating_sub(reach)..runs.min(run + reach + 1) {
            let weight = weights[run.abs_diff(other)];
            means.iter_mut().zip(&levels[other * stride..]).for_each(|(m, l)| *m += weight * l);
            total += weight;
        }
        means.iter_mut().for_each(|mean| *mean /= total);
    }
    smoothed
}
