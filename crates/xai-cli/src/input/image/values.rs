//! The forms of the image flags' values.

use std::{fmt, str::FromStr};

use clap::ValueEnum;
use xai_core::image::Fill;
use xai_models::{ImageLayout, Normalisation};

#[derive(Clone, Copy, ValueEnum)]
pub enum Preset {
    /// 0 to 255
    Raw,
    /// 0 to 1
    Unit,
    /// -1 to 1
    Signed,
    /// By the means and deviations of ImageNet, as in torchvision
    Imagenet,
}

impl From<Preset> for Normalisation {
    fn from(preset: Preset) -> Self {
        match preset {
            Preset::Raw => Self::Raw,
            Preset::Unit => Self::Unit,
            Preset::Signed => Self::Signed,
            Preset::Imagenet => Self::ImageNet,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Axes {
    /// Channels first, as in PyTorch
    Nchw,
    /// Channels last, as in Keras
    Nhwc,
}

impl From<Axes> for ImageLayout {
    fn from(axes: Axes) -> Self {
        match axes {
            Axes::Nchw => Self::Nchw,
            Axes::Nhwc => Self::Nhwc,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Size(pub usize, pub usize);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) = text.split_once('x').unwrap_or((text, text));
        let sides = width.parse().ok().zip(height.parse().ok());
        sides.map(|(width, height)| Self(width, height)).ok_or("expected a size such as 224x224")
    }
}

#[derive(Clone, Copy, Default)]
pub struct Filling(pub Fill);

impl FromStr for Filling {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let fill = match text.strip_prefix("blur:") {
            Some(sigma) => sigma.parse().ok().map(Fill::Blur),
            None if text == "mean" => Some(Fill::Mean),
            None => {
                let levels: Option<Vec<u8>> = text.split(',').map(|n| n.parse().ok()).collect();
                levels.and_then(|levels| levels.try_into().ok()).map(Fill::Colour)
            }
        };
        fill.map(Self)
            .ok_or("expected mean, a blur such as blur:8, or a colour such as 128,128,128")
    }
}

impl fmt::Display for Filling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Fill::Colour([red, green, blue]) => write!(f, "the colour {red},{green},{blue}"),
            Fill::Blur(sigma) => write!(f, "a blur of {sigma} pixels"),
            _ => f.write_str("their mean colour"),
        }
    }
}
