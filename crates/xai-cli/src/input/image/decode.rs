//! From an image file to the pixels that a model takes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader, imageops::FilterType, metadata::Orientation};
use xai_core::image::{Channels, Image};

use crate::console::Console;

/// Room for any phone's photographs. A small file can claim far more.
const MOST_PIXELS: u64 = 64_000_000;
const UNREADABLE: &str = "not a sound PNG or JPEG image";

/// Notes each change that is made on the way.
pub fn read(
    path: &Path,
    (width, height): (usize, usize),
    channels: Channels,
    console: &mut Console,
) -> Result<Image> {
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut decoder = reader.into_decoder().context(UNREADABLE)?;
    let (across, down) = decoder.dimensions();
    ensure!(
        u64::from(across) * u64::from(down) <= MOST_PIXELS,
        "it is {across}x{down}, which is over the limit of {} million pixels",
        MOST_PIXELS / 1_000_000
    );
    let orientation = decoder.orientation().context(UNREADABLE)?;
    let mut image = DynamicImage::from_decoder(decoder).context(UNREADABLE)?;
    if orientation != Orientation::NoTransforms {
        console.note("the image was turned upright, as its EXIF data asks");
        image.apply_orientation(orientation);
    }
    let (own, wanted) = ((image.width(), image.height()), (width as u32, height as u32));
    if own != wanted {
        console.note(format_args!(
            "the image was resized from {}x{} to {width}x{height}",
            own.0, own.1
        ));
        image = image.resize_exact(wanted.0, wanted.1, FilterType::Triangle);
    }
    if channels != Channels::Rgba && image.to_rgba8().pixels().any(|pixel| pixel[3] < u8::MAX) {
        console.note("the model takes no transparency, so it sees the colours stored beneath");
    }
    if channels == Channels::Grey && image.color().has_color() {
        console.note("the image was made grey, as the model needs");
    }
    let bytes = match channels {
        Channels::Grey => image.into_luma8().into_raw(),
        Channels::Rgba => image.into_rgba8().into_raw(),
        _ => image.into_rgb8().into_raw(),
    };
    Ok(Image::new(width, height, channels, bytes)?)
}
