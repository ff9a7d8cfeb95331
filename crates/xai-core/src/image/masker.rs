//! Hiding the segments of an image.

use std::{collections::BTreeMap, fmt::Display, ops::Range};

use super::{Fill, Image, fill::byte_ranges, slic};
use crate::{
    Masker, Part, Result, Warning, WarningKind,
    internal::settings::{require, require_between},
};

const MAX_SEGMENTS: usize = 10_000;
/// A segment is as good as unchanged if no channel moves by this much, as a root mean square on the
/// scale of 0 to 255. It is about the noise of a JPEG file.
const LEAST_CHANGE: f64 = 2.0;
const SEGMENTS_NAMED: usize = 5;

/// One image, split into parts that are named like `segment 7`. Their spans are runs of pixels
/// within a row, where pixel number `y * width + x` is in column `x` of row `y`.
///
/// The default segments are SLIC superpixels (Achanta et al., 2012) in CIELAB. Unlike in the paper,
/// centres start as the means of the grid's cells, and a stray fragment joins the neighbour that is
/// nearest in colour. No randomness is involved.
#[derive(Debug, Clone)]
pub struct ImageMasker {
    image: Image,
    filled: Image,
    parts: Vec<Part>,
}

/// The settings of an [`ImageMasker`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ImageMaskerBuilder {
    segments: usize,
    compactness: f64,
    segment_map: Option<Vec<i64>>,
    fill: Fill,
}

impl Default for ImageMaskerBuilder {
    fn default() -> Self {
        Self { segments: 50, compactness: 10.0, segment_map: None, fill: Fill::default() }
    }
}

impl ImageMaskerBuilder {
    /// About how many superpixels to make. Default 50; from 1 to 1,000.
    pub fn segments(mut self, segments: usize) -> Self {
        self.segments = segments;
        self
    }

    /// How much place counts against colour: higher gives squarer superpixels, and lower ones that
    /// follow fainter edges. Default 10; from 0.01 to 10,000.
    pub fn compactness(mut self, compactness: f64) -> Self {
        self.compactness = compactness;
        self
    }

    /// Your own segments in place of superpixels: a label for each pixel, row after row. Any labels
    /// will do, up to 10,000 different ones, and a segment need not be connected.
    pub fn segment_map(mut self, labels: impl IntoIterator<Item: Into<i64>>) -> Self {
        self.segment_map = Some(labels.into_iter().map(Into::into).collect());
        self
    }

    /// What takes the place of a hidden segment. Default [`Fill::Mean`].
    pub fn fill(mut self, fill: Fill) -> Self {
        self.fill = fill;
        self
    }

    /// Splits `image`.
    ///
    /// # Errors
    /// If a setting is out of range, or the segment map has not one label for each pixel.
    pub fn build(&self, image: &Image) -> Result<ImageMasker> {
        require_between("segments", self.segments, 1, 1000)?;
        require_between("compactness", self.compactness, 0.01, 1e4)?;
        let parts = match &self.segment_map {
            Some(labels) => parts_of(labels, image)?,
            None => parts_of(&slic::superpixels(image, self.segments, self.compactness), image)?,
        };
        Ok(ImageMasker { image: image.clone(), filled: self.fill.apply(image, &parts)?, parts })
    }
}

/// A part for each label, from the lowest up.
fn parts_of<L: Copy + Ord + Display>(labels: &[L], image: &Image) -> Result<Vec<Part>> {
    let pixels = image.pixels().len();
    let one_each = format_args!("{pixels}, one label for each pixel");
    require(labels.len() == pixels, "the segment map's length", labels.len(), one_each)?;
    let (mut segments, mut start) = (BTreeMap::<L, Vec<Range<usize>>>::new(), 0);
    for run in labels.chunks(image.width()).flat_map(|row| row.chunk_by(L::eq)) {
        segments.entry(run[0]).or_default().push(start..start + run.len());
        start += run.len();
    }
    require_between("the number of segments", segments.len(), 1, MAX_SEGMENTS)?;
    let part = |(label, spans)| Part::new(format!("segment {label}"), spans);
    Ok(segments.into_iter().map(part).collect())
}

impl ImageMasker {
    /// The settings, at their defaults.
    pub fn builder() -> ImageMaskerBuilder {
        ImageMaskerBuilder::default()
    }

    /// `image` as about 50 superpixels that are hidden by their mean colour.
    pub fn new(image: &Image) -> Self {
        Self::builder().build(image).expect("the defaults suit any image")
    }

    /// The original image.
    pub fn image(&self) -> &Image {
        &self.image
    }

    fn is_barely_changed(&self, part: &Part) -> bool {
        let channels = self.image.channels();
        let mut squares = vec![0.0; channels.count()];
        for byte in byte_ranges(part, channels).flatten() {
            let change = self.image.bytes[byte].abs_diff(self.filled.bytes[byte]);
            squares[byte % channels.count()] += f64::from(change).powi(2);
        }
        let pixels: usize = part.spans.iter().map(Range::len).sum();
        squares.iter().all(|sum| (sum / pixels as f64).sqrt() < LEAST_CHANGE)
    }
}

impl Masker for ImageMasker {
    type Input = Image;

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn render(&self, present: &[bool]) -> Image {
        let mut rendered = self.image.clone();
        for (part, _) in self.parts.iter().zip(present).filter(|(_, present)| !**present) {
            for range in byte_ranges(part, self.image.channels()) {
                rendered.bytes[range.clone()].copy_from_slice(&self.filled.bytes[range]);
            }
        }
        rendered
    }

    fn input_bytes(&self) -> usize {
        size_of::<Image>() + self.image.bytes.len()
    }

    fn warnings(&self) -> Vec<Warning> {
        let unchanged = self.parts.iter().filter(|part| self.is_barely_changed(part));
        let names = Vec::from_iter(unchanged.map(|part| &*part.name));
        if names.is_empty() {
            return Vec::new();
        }
        let message = format!(
            "the fill barely changes {} of {} segments ({}{}), so they can seem not to matter \
             even if the model relies on them; fill with a colour that they do not have",
            names.len(),
            self.parts.len(),
            names[..names.len().min(SEGMENTS_NAMED)].join(", "),
            if names.len() > SEGMENTS_NAMED { " and others" } else { "" },
        );
        vec![Warning::new(WarningKind::NotHidden, message)]
    }
}
