//! An image with its segments overlaid.

use askama::Template;
use base64::{Engine, engine::general_purpose::STANDARD};
use xai_core::{
    Error, Explanation, Result,
    image::{Channels, Image},
};

use super::{Frame, Mark, Marking, Side, frame_setters, outline::Outline};

/// Labels are this share of the image's longer side high.
const LABEL_SIZE: f64 = 0.05;

/// A self-contained page that shows an image with the segments for and against an output tinted,
/// then each side's segments alone, with the explanation's figures and warnings. For an anchor it
/// shows the rule's segments.
///
/// It needs the feature `image`.
#[derive(Debug, Clone)]
#[must_use]
pub struct ImageOverlay {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "overlay.html")]
struct Panels<'a> {
    key: &'a [(Side, String)],
    width: usize,
    height: usize,
    label_size: f64,
    png: String,
    segments: Vec<Segment<'a>>,
}

struct Segment<'a> {
    label: &'a str,
    mark: &'a Mark,
    outline: Outline,
}

impl Panels<'_> {
    fn on(&self, side: &Side) -> Vec<(usize, &Segment<'_>)> {
        self.segments.iter().enumerate().filter(|(_, s)| s.mark.side == *side).collect()
    }
}

impl ImageOverlay {
    /// A page with this title.
    pub fn new(title: &str) -> Self {
        Self { frame: Frame::new(title) }
    }

    frame_setters!();

    /// The page for an explanation of `image` through an
    /// [`ImageMasker`](crate::image::ImageMasker).
    ///
    /// # Errors
    /// If the explanation is malformed, or its spans do not fit an image of this size.
    pub fn render(&self, image: &Image, explanation: &Explanation) -> Result<String> {
        let marking = Marking::of(explanation)?;
        require_fit(&marking, image)?;
        let (width, height) = (image.width(), image.height());
        let segments = marking.parts.iter().filter_map(|part| {
            Some(Segment {
                label: part.name.strip_prefix("segment ").unwrap_or(part.name),
                mark: part.mark.as_ref()?,
                outline: Outline::of(part.spans, width),
            })
        });
        let png = png(image).map_err(|cause| Error::Format(cause.to_string()))?;
        let panels = Panels {
            key: &marking.key,
            width,
            height,
            label_size: width.max(height) as f64 * LABEL_SIZE,
            png: STANDARD.encode(png),
            segments: segments.collect(),
        };
        self.frame.render(&marking, panels.to_string())
    }
}

fn require_fit(marking: &Marking, image: &Image) -> Result<()> {
    let (pixels, width, mut covered) = (image.pixels().len(), image.width(), 0);
    for (span, part) in marking.spans(pixels, "pixel")? {
        if span.start / width != (span.end - 1) / width {
            return Err(part.misfit(&format!("is at {span:?}, across rows of {width} pixels")));
        }
        covered += span.len();
    }
    // An anchor lists only the segments of its rule.
    if marking.explanation.attribution().is_some() && covered != pixels {
        let cause = format!("the explanation covers {covered} pixels, but the image has {pixels}");
        return Err(Error::Schema(cause));
    }
    Ok(())
}

fn png(image: &Image) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width() as u32, image.height() as u32);
    encoder.set_color(match image.channels() {
        Channels::Grey => png::ColorType::Grayscale,
        Channels::Rgba => png::ColorType::Rgba,
        _ => png::ColorType::Rgb,
    });
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.bytes())?;
    writer.finish().map(|()| file)
}
