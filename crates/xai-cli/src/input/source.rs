//! A file, or standard input.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};
use xai_datasets::{Source, SourceOptions};

const STANDARD_INPUT: &str = "standard input";

/// What messages call the source, and its bytes. `-` is standard input.
pub fn open(path: &Path) -> Result<(String, Box<dyn Read>)> {
    if path == Path::new("-") {
        return Ok((STANDARD_INPUT.into(), Box::new(io::stdin())));
    }
    let name = path.display().to_string();
    Ok((name.clone(), Box::new(File::open(path).context(name)?)))
}

/// As [`open`], for a table in any format.
pub fn open_table(path: &Path, options: &SourceOptions) -> xai_datasets::Result<(String, Source)> {
    if path == Path::new("-") {
        return Ok((STANDARD_INPUT.into(), options.open_from(STANDARD_INPUT, io::stdin())?));
    }
    Ok((path.display().to_string(), options.open(path)?))
}

/// What a page calls a file. It is handed on, and this computer's folders mean nothing to its reader.
pub fn short_name(path: &Path) -> String {
    if path == Path::new("-") {
        return STANDARD_INPUT.into();
    }
    path.file_name().unwrap_or_default().display().to_string()
}
