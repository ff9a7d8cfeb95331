//! An image in memory.

use std::fmt;

use crate::{Result, internal::settings::require};

/// What the bytes of a pixel are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channels {
    /// One byte of brightness.
    Grey,
    /// Red, green and blue, in sRGB.
    Rgb,
    /// Those and opacity, by which they are not multiplied.
    Rgba,
}

impl Channels {
    /// The number of bytes in a pixel.
    pub fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb => 3,
            Self::Rgba => 4,
        }
    }
}

/// Pixels of 8 bits a channel, row after row from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: usize,
    height: usize,
    channels: Channels,
    pub(super) bytes: Vec<u8>,
}

impl Image {
    /// The most pixels that an image may have: 4,096 × 4,096.
    pub const MAX_PIXELS: usize = 1 << 24;

    /// Takes `bytes` as the channels of each pixel in turn.
    ///
    /// # Errors
    /// If there is no pixel or more than [`Image::MAX_PIXELS`], or `bytes` has another length.
    pub fn new(width: usize, height: usize, channels: Channels, bytes: Vec<u8>) -> Result<Self> {
        let pixels = width.saturating_mul(height);
        require(
            (1..=Self::MAX_PIXELS).contains(&pixels),
            "the image's size",
            format_args!("{width}x{height}"),
            format_args!("from 1 to {} pixels", Self::MAX_PIXELS),
        )?;
        let needed = pixels * channels.count();
        require(bytes.len() == needed, "the number of the image's bytes", bytes.len(), needed)?;
        Ok(Self { width, height, channels, bytes })
    }

    /// The number of pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// What the bytes of a pixel are.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Every byte.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Each pixel's bytes. Pixel number `y * width + x` is in column `x` of row `y`.
    pub fn pixels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.bytes.chunks_exact(self.channels.count())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{}, {:?})", self.width, self.height, self.channels)
    }
}
