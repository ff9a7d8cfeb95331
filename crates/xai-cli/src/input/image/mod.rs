//! From an image file and an ONNX file to a classifier and a masker.

mod decode;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use xai_core::{
    Error,
    image::{ImageMasker, ImageMaskerBuilder},
};
use xai_models::{ImageClassifier, ImageClassifierBuilder, ImageScores, Normalisation};

use self::values::{Axes, Filling, Preset, Size};
use super::{InputFlags, model::Scores};
use crate::{
    console::Console,
    failure::usage,
    flag_values::With,
    method::{OutputScale, with_flag_named},
};

/// The flags, and groups of them, that mean nothing for an image.
const OF_TABLES: [&str; 18] = [
    "cutoff",
    "data",
    "rows",
    "rows_predicted",
    "id",
    "all_classes",
    "model_columns",
    "all_rounds",
    "sampling",
    "fresh_samples",
    "row_sections",
    "pick",
    "pick_features",
    "ColumnFlags",
    "TableFlags",
    "ReferenceFlags",
    "ReasonFlags",
    "Selection",
];

#[derive(Args)]
#[command(next_help_heading = "An image in place of --data, for an ONNX classifier")]
#[group(requires = "image", conflicts_with_all = OF_TABLES)]
pub struct ImageFlags {
    /// A PNG or JPEG file; it needs --model-returns, and --normalise or --mean and --std
    #[arg(long, value_name = "FILE")]
    pub image: Option<PathBuf>,
    /// How pixels were scaled when the model was trained
    #[arg(long, value_name = "HOW", conflicts_with_all = ["mean", "std"])]
    normalise: Option<Preset>,
    /// What is subtracted from pixels of 0 to 1: one number, or one for each channel
    #[arg(long, value_name = "M,M,M", value_delimiter = ',', requires = "std")]
    mean: Vec<f64>,
    /// What the rest is divided by
    #[arg(long, value_name = "S,S,S", value_delimiter = ',', requires = "mean")]
    std: Vec<f64>,
    /// The size that the model takes, to which the image is stretched [default: the graph's]
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    size: Option<Size>,
    /// The order of the model's axes [default: the one that the graph's shape allows]
    #[arg(long)]
    layout: Option<Axes>,
    /// The model takes blue, green and red in that order
    #[arg(long)]
    bgr: bool,
    /// About how many superpixels to make [default: 50]
    #[arg(long, value_name = "N")]
    segments: Option<usize>,
    /// Higher gives squarer superpixels, lower follows fainter edges [default: 10]
    #[arg(long, value_name = "NUMBER")]
    compactness: Option<f64>,
    /// What hides a superpixel: mean, blur:PIXELS, or a colour as R,G,B [default: mean]
    #[arg(long)]
    fill: Option<Filling>,
}

impl ImageFlags {
    pub fn classifier(
        &self,
        input: &InputFlags,
        scale: Option<OutputScale>,
    ) -> Result<ImageClassifier> {
        let (path, flags) = (&input.model, &input.model_flags);
        let opened = ImageClassifier::builder(scores(flags.model_returns, scale)?, self.scaling()?)
            .with(self.size, |builder, Size(width, height)| builder.size(width, height))
            .with(self.layout.map(Into::into), ImageClassifierBuilder::layout)
            .with(flags.class_names.as_ref(), |builder, names| builder.classes(names.trimmed()))
            .bgr(self.bgr)
            .open(path);
        opened.map_err(|error| match error {
            Error::Setting { .. } => with_flag_named(error),
            _ => anyhow::Error::new(error).context(path.display().to_string()),
        })
    }

    /// The image as `model` takes it, split.
    pub fn masker(
        &self,
        path: &Path,
        model: &ImageClassifier,
        console: &mut Console,
    ) -> Result<ImageMasker> {
        let image = decode::read(path, model.size(), model.channels(), console)
            .with_context(|| path.display().to_string())?;
        ImageMasker::builder()
            .with(self.segments, ImageMaskerBuilder::segments)
            .with(self.compactness, ImageMaskerBuilder::compactness)
            .fill(self.fill.unwrap_or_default().0)
            .build(&image)
            .map_err(with_flag_named)
    }

    /// What the image is compared with.
    pub fn reference(&self) -> String {
        format!("the image with superpixels hidden by {}", self.fill.unwrap_or_default())
    }

    fn scaling(&self) -> Result<Normalisation> {
        match self.normalise {
            Some(preset) => Ok(preset.into()),
            None if self.mean.is_empty() => Err(usage(
                "--image needs --normalise, or --mean and --std: an ONNX file does not say how \
                 its pixels were scaled in training",
            )),
            None => Ok(Normalisation::Standardised {
                mean: self.mean.clone(),
                std_dev: self.std.clone(),
            }),
        }
    }
}

fn scores(returned: Option<Scores>, scale: Option<OutputScale>) -> Result<ImageScores> {
    match (returned, scale) {
        (None, _) => Err(usage("--image needs --model-returns, with probability or logits")),
        (Some(Scores::Margin), None | Some(OutputScale::Margin)) => Ok(ImageScores::Margins),
        (Some(Scores::Margin), Some(OutputScale::Probability)) => Ok(ImageScores::Logits),
        (Some(Scores::Probability), None | Some(OutputScale::Probability)) => {
            Ok(ImageScores::Probabilities)
        }
        _ => Err(usage("--output for an image is probability, or margin if the model has logits")),
    }
}
