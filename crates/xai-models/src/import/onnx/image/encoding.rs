//! From an image to the numbers that a graph takes.

use xai_core::{
    Result,
    image::{Channels, Image},
    internal::settings::{out_of_range, require, require_positive},
};

/// The order of a graph's axes, after the batch's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageLayout {
    /// Channels, height, width, as in PyTorch.
    Nchw,
    /// Height, width, channels, as in Keras.
    Nhwc,
}

/// How bytes became numbers when a model was trained.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Normalisation {
    /// From 0 to 255.
    Raw,
    /// From 0 to 1.
    Unit,
    /// From −1 to 1.
    Signed,
    /// Standardised with means 0.485, 0.456, 0.406 and deviations 0.229, 0.224, 0.225.
    ImageNet,
    /// `(byte / 255 − mean) / std_dev`. Each list has one number, or one for each channel in the
    /// graph's order.
    Standardised {
        /// What is subtracted.
        mean: Vec<f64>,
        /// What the rest is divided by.
        std_dev: Vec<f64>,
    },
}

impl Normalisation {
    /// Each channel's mean and deviation.
    pub(super) fn per_channel(&self, channels: usize) -> Result<Vec<(f64, f64)>> {
        let (mean, std_dev): (&[f64], &[f64]) = match self {
            Self::Raw => (&[0.0], &[1.0 / 255.0]),
            Self::Unit => (&[0.0], &[1.0]),
            Self::Signed => (&[0.5], &[0.5]),
            Self::ImageNet => (&[0.485, 0.456, 0.406], &[0.229, 0.224, 0.225]),
            Self::Standardised { mean, std_dev } => (mean, std_dev),
        };
        for count in [mean.len(), std_dev.len()] {
            let allowed = format_args!("1, or the model's {channels}");
            require(
                [1, channels].contains(&count),
                "the normalisation's channels",
                count,
                allowed,
            )?;
        }
        let checked = |channel: usize| {
            let (mean, std_dev) = (mean[channel % mean.len()], std_dev[channel % std_dev.len()]);
            require(mean.is_finite(), "a channel's mean", mean, "a finite number")?;
            require_positive("a channel's deviation", std_dev).map(|()| (mean, std_dev))
        };
        (0..channels).map(checked).collect()
    }
}

#[derive(Debug)]
pub(super) struct Encoding {
    pub size: (usize, usize),
    pub channels: Channels,
    pub layout: ImageLayout,
    pub bgr: bool,
    pub scales: Vec<(f64, f64)>,
}

impl Encoding {
    /// The shape and the numbers of a batch of one.
    pub fn tensor(&self, image: &Image) -> Result<([usize; 4], Vec<f32>)> {
        let ((width, height), count) = (self.size, self.channels.count());
        if (image.width(), image.height(), image.channels()) != (width, height, self.channels) {
            let allowed = format_args!("{width}x{height}, {:?}", self.channels);
            return Err(out_of_range("the input", format_args!("{image:?}"), allowed));
        }
        let (shape, pixel_step, channel_step) = match self.layout {
            ImageLayout::Nchw => ([1, count, height, width], 1, width * height),
            ImageLayout::Nhwc => ([1, height, width, count], count, 1),
        };
        let mut numbers = vec![0.0; image.bytes().len()];
        for (channel, (mean, std_dev)) in self.scales.iter().enumerate() {
            let source = if self.bgr && channel < 3 { 2 - channel } else { channel };
            for (index, pixel) in image.pixels().enumerate() {
                let number = (f64::from(pixel[source]) / 255.0 - mean) / std_dev;
                numbers[index * pixel_step + channel * channel_step] = number as f32;
            }
        }
        Ok((shape, numbers))
    }
}
