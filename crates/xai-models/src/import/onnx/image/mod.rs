//! ONNX graphs that classify images.

mod builder;
mod encoding;

use std::fmt;

use ndarray::Array2;
use ort::value::Tensor;
use rayon::prelude::*;
use xai_core::{
    InputModel, ModelError, Outputs, TreeLink,
    image::{Channels, Image},
};

use self::encoding::Encoding;
pub use self::{
    builder::{ImageClassifierBuilder, ImageScores},
    encoding::{ImageLayout, Normalisation},
};
use super::runtime::Sessions;

/// An ONNX graph that takes an image and gives a score for each class. It needs ONNX Runtime.
///
/// It never resizes: bring an image to its [`size`](Self::size) and [`channels`](Self::channels)
/// before splitting it, so that the segments are what the model sees.
pub struct ImageClassifier {
    sessions: Sessions,
    encoding: Encoding,
    /// The scores that the graph gives for one image.
    width: usize,
    applies_softmax: bool,
    outputs: Outputs,
}

impl ImageClassifier {
    /// The settings. No file records these two, and a wrong guess would give sound-looking
    /// explanations of nonsense, so they have no default.
    pub fn builder(scores: ImageScores, normalisation: Normalisation) -> ImageClassifierBuilder {
        ImageClassifierBuilder::new(scores, normalisation)
    }

    /// The width and height of the images that it takes.
    pub fn size(&self) -> (usize, usize) {
        self.encoding.size
    }

    /// The kind of pixel that it takes.
    pub fn channels(&self) -> Channels {
        self.encoding.channels
    }

    /// One image at a time, since a network's own memory grows with its batch.
    fn scores(&self, image: &Image) -> Result<Vec<f64>, ModelError> {
        let input: Tensor<f32> = Tensor::from_array(self.encoding.tensor(image)?)?;
        let mut scores: Vec<f64> = self.sessions.with_one(|session| {
            let answers = session.run(ort::inputs![input])?;
            Ok(answers[0].try_extract_tensor::<f32>()?.1.iter().map(|&x| f64::from(x)).collect())
        })?;
        if scores.len() != self.width {
            return Err(format!("it gave {} scores, not {}", scores.len(), self.width).into());
        }
        if self.applies_softmax {
            // A lone logit is the second class's, against 0 for the first.
            let link =
                if self.width == 1 { TreeLink::Sigmoid { scale: 1.0 } } else { TreeLink::Softmax };
            link.apply(&mut scores);
        }
        Ok(scores)
    }
}

impl InputModel<Image> for ImageClassifier {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, images: &[Image]) -> Result<Array2<f64>, ModelError> {
        let scores: Result<Vec<_>, _> = images.par_iter().map(|image| self.scores(image)).collect();
        Ok(Array2::from_shape_vec((images.len(), self.width), scores?.concat())?)
    }
}

impl fmt::Debug for ImageClassifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImageClassifier").field("encoding", &self.encoding).finish_non_exhaustive()
    }
}
