//! Texts and images, split into parts that can be hidden.

use std::ops::Range;

use numpy::{
    IntoPyArray, PyReadonlyArray1, PyReadonlyArray3,
    ndarray::{Array2, Array4},
};
use pyo3::{prelude::*, types::PyList};
use xai_core::{
    Error, InputModel, Masker as _, ModelError, Outputs, Part, Result, Warning,
    image::{Channels, Fill, Image, ImageMasker},
    text::TextMasker,
};

use crate::{
    errors::Raises,
    host::{self, Host},
    json,
    model::Hosted,
    request::Request,
};

/// One input that is ready to be explained.
#[pyclass(frozen, module = "xai_rs._native")]
pub struct Masker(Input);

enum Input {
    Text(TextMasker),
    Image(ImageMasker),
    Masks(Masks),
}

/// How many superpixels to make, or each pixel's label.
#[derive(FromPyObject)]
enum Segments<'py> {
    Map(PyReadonlyArray1<'py, i64>),
    Count(usize),
}

/// A colour, or the width of a blur.
#[derive(FromPyObject)]
enum Cover {
    Colour([u8; 3]),
    Blur(f64),
}

#[pymethods]
impl Masker {
    #[staticmethod]
    fn of_text(
        text: &str,
        spans: Option<Vec<(usize, usize)>>,
        by_position: bool,
        mask_token: &str,
    ) -> Raises<Self> {
        let mut builder = TextMasker::builder().by_position(by_position).mask_token(mask_token);
        if let Some(spans) = spans {
            builder = builder.spans(spans.into_iter().map(|(start, end)| start..end));
        }
        Ok(Self(Input::Text(builder.build(text)?)))
    }

    #[staticmethod]
    fn of_image(
        py: Python<'_>,
        host: Host,
        pixels: PyReadonlyArray3<'_, u8>,
        segments: Segments<'_>,
        compactness: f64,
        cover: Option<Cover>,
    ) -> Raises<Self> {
        let builder = ImageMasker::builder().compactness(compactness).fill(match cover {
            None => Fill::Mean,
            Some(Cover::Colour(rgb)) => Fill::Colour(rgb),
            Some(Cover::Blur(sigma)) => Fill::Blur(sigma),
        });
        let builder = match segments {
            Segments::Map(labels) => builder.segment_map(labels.as_array().iter().copied()),
            Segments::Count(count) => builder.segments(count),
        };
        let image = image(&pixels)?;
        Ok(Self(Input::Image(host.run(py, |_| builder.build(&image))?)))
    }

    /// Where each part is, as ranges of bytes or of pixels.
    fn spans(&self) -> Vec<Vec<(usize, usize)>> {
        let parts = match &self.0 {
            Input::Text(masker) => masker.parts(),
            Input::Image(masker) => masker.parts(),
            Input::Masks(masker) => masker.parts(),
        };
        let ends = |span: &Range<usize>| (span.start, span.end);
        parts.iter().map(|part| part.spans.iter().map(ends).collect()).collect()
    }

    /// The input's record.
    fn explain(
        &self,
        py: Python<'_>,
        host: Host,
        request: &Request,
        outputs: &str,
        check: bool,
    ) -> Raises<String> {
        let (model, request) =
            (Hosted(json::read(outputs)?), request.0.clone().with("check", check)?);
        let explanation = host.run(py, |monitor| match &self.0 {
            Input::Text(masker) => request.explain_masked(&model, masker, monitor),
            Input::Image(masker) => request.explain_masked(&model, masker, monitor),
            Input::Masks(masker) => request.explain_masked(&model, masker, monitor),
        });
        explanation.map(json::record)
    }

    /// The same masker of an image, but the host gets only which segments are shown, and makes the
    /// images itself. Each takes `input_bytes`.
    fn of_masks(&self, input_bytes: usize) -> Self {
        let (parts, warnings) = match &self.0 {
            Input::Text(masker) => (masker.parts(), masker.warnings()),
            Input::Image(masker) => (masker.parts(), masker.warnings()),
            Input::Masks(masker) => (masker.parts(), masker.warnings()),
        };
        Self(Input::Masks(Masks { parts: parts.to_vec(), warnings, input_bytes }))
    }
}

/// The segments of an image whose pixels Rust does not hold, as they have more than 8 bits.
struct Masks {
    parts: Vec<Part>,
    warnings: Vec<Warning>,
    input_bytes: usize,
}

impl xai_core::Masker for Masks {
    type Input = Vec<bool>;

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn render(&self, present: &[bool]) -> Vec<bool> {
        present.to_vec()
    }

    fn input_bytes(&self) -> usize {
        self.input_bytes
    }

    fn warnings(&self) -> Vec<Warning> {
        self.warnings.clone()
    }
}

impl InputModel<Vec<bool>> for Hosted {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, masks: &[Vec<bool>]) -> Result<Array2<f64>, ModelError> {
        let parts = masks.first().map_or(0, Vec::len);
        let batch = Array2::from_shape_vec((masks.len(), parts), masks.concat())?;
        host::predict(|py| batch.into_pyarray(py))
    }
}

/// An image of height × width × channels.
pub fn image(pixels: &PyReadonlyArray3<'_, u8>) -> Result<Image> {
    let pixels = pixels.as_array();
    let (height, width, count) = pixels.dim();
    let known = [Channels::Grey, Channels::Rgb, Channels::Rgba];
    let channels =
        known.into_iter().find(|channels| channels.count() == count).ok_or_else(|| {
            Error::Schema(format!("an image's last axis must have 1, 3 or 4 channels, not {count}"))
        })?;
    Image::new(width, height, channels, pixels.iter().copied().collect())
}

impl InputModel<String> for Hosted {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, texts: &[String]) -> Result<Array2<f64>, ModelError> {
        let texts = texts.to_vec();
        host::predict(|py| PyList::new(py, texts).expect("every string converts"))
    }
}

impl InputModel<Image> for Hosted {
    fn outputs(&self) -> &Outputs {
        &self.0
    }

    fn predict(&self, images: &[Image]) -> Result<Array2<f64>, ModelError> {
        let first = images.first().ok_or("a batch of no images has no shape")?;
        let shape = (images.len(), first.height(), first.width(), first.channels().count());
        let bytes = Vec::from_iter(images.iter().map(Image::bytes)).concat();
        let batch = Array4::from_shape_vec(shape, bytes)?;
        host::predict(|py| batch.into_pyarray(py))
    }
}
