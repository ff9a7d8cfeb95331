//! An image as superpixels that can be hidden, for `explain_masked`.
//!
//! ```
//! use xai_core::{Masker, image::{Channels, Fill, Image, ImageMasker}};
//!
//! let image = Image::new(4, 1, Channels::Grey, vec![10, 20, 200, 220])?;
//! let masker = ImageMasker::builder().segments(2).fill(Fill::Colour([0; 3])).build(&image)?;
//! assert_eq!(masker.render(&[true, false]).bytes(), [10, 20, 0, 0]);
//! # Ok::<(), xai_core::Error>(())
//! ```

mod connectivity;
mod fill;
mod lab;
mod masker;
mod pixels;
mod slic;
#[cfg(test)]
mod tests;

pub use fill::Fill;
pub use masker::{ImageMasker, ImageMaskerBuilder};
pub use pixels::{Channels, Image};
