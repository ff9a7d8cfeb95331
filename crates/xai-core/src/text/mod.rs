//! A text as words that can be hidden, for `explain_masked`.
//!
//! ```
//! use xai_core::{Masker, text::TextMasker};
//!
//! let masker = TextMasker::builder().mask_token("[MASK]").build("Not bad, not bad 👍")?;
//! let names: Vec<&str> = masker.parts().iter().map(|part| &*part.name).collect();
//! assert_eq!(names, ["Not", "bad", "not", "👍"]);
//! assert_eq!(masker.render(&[true, false, true, true]), "Not [MASK], not [MASK] 👍");
//! # Ok::<(), xai_core::Error>(())
//! ```

mod masker;
#[cfg(test)]
mod tests;
mod unspaced;
mod words;

pub use masker::{TextMasker, TextMaskerBuilder};
