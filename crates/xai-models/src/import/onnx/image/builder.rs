//! Joining what a graph says of its images to what its user must say.

use std::path::Path;

use xai_core::{
    Error, Outputs, Result,
    image::{Channels, Image},
    internal::settings::{out_of_range, require},
};

use super::{Encoding, ImageClassifier, ImageLayout, Normalisation};
use crate::import::{
    MAX_OUTPUTS,
    bytes::{read_bytes, require_size},
    numbered,
    onnx::{
        interface::{decode, free_inputs},
        proto::{FLOAT, Graph, Outlet},
        runtime::Sessions,
        wiring::Wiring,
    },
    within_limit,
};

/// What an image classifier's graph returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageScores {
    /// A probability for each class, or for the second of two.
    Probabilities,
    /// A logit for each class, or for the second of two. A softmax makes them probabilities.
    Logits,
    /// Scores that are explained as they are, the highest winning.
    Margins,
}

/// The settings of an [`ImageClassifier`].
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct ImageClassifierBuilder {
    scores: ImageScores,
    normalisation: Normalisation,
    size: Option<(usize, usize)>,
    layout: Option<ImageLayout>,
    bgr: bool,
    classes: Option<Vec<String>>,
}

impl ImageClassifierBuilder {
    pub(super) fn new(scores: ImageScores, normalisation: Normalisation) -> Self {
        Self { scores, normalisation, size: None, layout: None, bgr: false, classes: None }
    }

    /// The size of the images. It is needed if the graph takes any size.
    pub fn size(mut self, width: usize, height: usize) -> Self {
        self.size = Some((width, height));
        self
    }

    /// The order of the axes. It is needed if the graph's shape allows both.
    pub fn layout(mut self, layout: ImageLayout) -> Self {
        self.layout = Some(layout);
        self
    }

    /// Gives the graph blue, green and red in that order, as OpenCV does. Default false.
    pub fn bgr(mut self, bgr: bool) -> Self {
        self.bgr = bgr;
        self
    }

    /// The names of the classes, in the order of their scores. Default 0, 1 and so on.
    pub fn classes(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.classes = Some(names.into_iter().map(|name| name.as_ref().into()).collect());
        self
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, and as [`ImageClassifierBuilder::build`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<ImageClassifier> {
        self.build(&read_bytes(path.as_ref())?)
    }

    /// Reads a file's content.
    ///
    /// # Errors
    /// If it is not a graph from one image of floats to one row of floats, if a setting is missing
    /// or contradicts the graph, or if ONNX Runtime is absent or refuses it.
    pub fn build(&self, bytes: &[u8]) -> Result<ImageClassifier> {
        require_size(bytes.len() as u64)?;
        let graph = decode(bytes).map_err(|error| match error {
            Error::Format(_) => Error::Format(format!("not a sound ONNX model: {error}")),
            other => other,
        })?;
        let encoding = self.encoding(sole_floats(&free_inputs(&graph), "input")?)?;
        let (width, outputs) = self.outputs(&graph)?;
        Ok(ImageClassifier {
            sessions: Sessions::new(bytes.into())?,
            encoding,
            width,
            applies_softmax: self.scores == ImageScores::Logits,
            outputs,
        })
    }

    fn encoding(&self, input: &Outlet) -> Result<Encoding> {
        let shape = shape(input);
        let [None | Some(1), first, second, third] = input.sizes()[..] else {
            return Err(Error::Unsupported(format!(
                "the ONNX input has the shape {shape}, which is not a batch of one image or of any \
                 number"
            )));
        };
        let readings =
            [(ImageLayout::Nchw, first, third, second), (ImageLayout::Nhwc, third, second, first)];
        let readings = Vec::from_iter(readings.into_iter().filter_map(|(layout, count, w, h)| {
            let kinds = [Channels::Grey, Channels::Rgb, Channels::Rgba];
            let channels = kinds.into_iter().find(|kind| Some(kind.count()) == count)?;
            self.layout.is_none_or(|given| given == layout).then_some((layout, channels, w, h))
        }));
        let [(layout, channels, own_width, own_height)] = readings[..] else {
            let given = self.layout.map_or("not given".into(), |l| format!("{l:?}").to_lowercase());
            let allowed = format_args!("one that finds 1, 3 or 4 channels in the shape {shape}");
            return Err(out_of_range("layout", given, allowed));
        };
        let size = self.size.or(own_width.zip(own_height));
        let (width, height) = size
            .ok_or_else(|| out_of_range("size", "not given", format!("for the shape {shape}")))?;
        let given = format!("{width}x{height}");
        let agrees = (own_width.unwrap_or(width), own_height.unwrap_or(height)) == (width, height);
        require(agrees, "size", &given, format_args!("that of the shape {shape}"))?;
        let fits = (1..=Image::MAX_PIXELS).contains(&width.saturating_mul(height));
        require(fits, "size", &given, format_args!("from 1 to {} pixels", Image::MAX_PIXELS))?;
        let has_colour = channels != Channels::Grey;
        require(has_colour || !self.bgr, "bgr", "set", "left out for a model of grey images")?;
        let scales = self.normalisation.per_channel(channels.count())?;
        Ok(Encoding { size: (width, height), channels, layout, bgr: self.bgr, scales })
    }

    fn outputs(&self, graph: &Graph) -> Result<(usize, Outputs)> {
        let output = sole_floats(&Vec::from_iter(&graph.output), "output")?;
        // Some networks keep axes of length 1, as in [N, 1000, 1, 1].
        let mut axes = output.sizes().into_iter().skip(1).filter(|&size| size != Some(1));
        let (Some(width), None) = (axes.next().unwrap_or(Some(1)), axes.next()) else {
            return Err(Error::Unsupported(format!(
                "the ONNX output has the shape {}, which is not a stated number of scores",
                shape(output)
            )));
        };
        let count = within_limit(width, MAX_OUTPUTS, "outputs")?.max(2);
        let classes = self.classes.clone().unwrap_or_else(|| numbered(count).collect());
        require(classes.len() == count, "the number of class names", classes.len(), count)?;

        let last = Wiring::new(graph).producer(&output.name).map_or("", |node| &node.op_type);
        if self.scores != ImageScores::Probabilities && ["Softmax", "Sigmoid"].contains(&last) {
            let cause = format!("the graph ends in a {last}, so it returns probabilities");
            return Err(Error::Unsupported(cause));
        }
        Ok(match self.scores {
            ImageScores::Margins => (width, Outputs::margins(classes)),
            _ => (width, Outputs::probabilities(classes)),
        })
    }
}

fn sole_floats<'a>(outlets: &[&'a Outlet], role: &str) -> Result<&'a Outlet> {
    match outlets {
        [outlet] if outlet.element() == Some(FLOAT) => Ok(outlet),
        _ => Err(Error::Unsupported(format!(
            "an image classifier must have exactly one {role}, a tensor of 32-bit floats"
        ))),
    }
}

/// `[any, 3, 224, 224]`.
fn shape(outlet: &Outlet) -> String {
    let sizes = outlet.sizes().into_iter().map(|size| size.map_or("any".into(), |n| n.to_string()));
    format!("[{}]", Vec::from_iter(sizes).join(", "))
}
