//! What the fuzz targets share.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// A path within this package.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Puts sound inputs where `cargo fuzz` keeps the corpus of `target`, before libFuzzer reads it.
pub fn seed(target: &str, inputs: impl IntoIterator<Item: AsRef<[u8]>>) {
    let corpus = path("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (index, input) in inputs.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), input).unwrap();
    }
}
