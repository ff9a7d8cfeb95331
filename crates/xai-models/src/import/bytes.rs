//! Reading a file of bounded size.

use std::{fs::File, io::Read, path::Path};

use xai_core::{Error, Result};

/// The size of the largest file that is read.
const MAX_BYTES: u64 = 1 << 30;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::Format(format!("the model file cannot be read: {cause}"));
    let file = File::open(path).map_err(unreadable)?;
    require_size(file.metadata().map_err(unreadable)?.len())?;
    let mut bytes = Vec::new();
    // A pipe has no length to go by.
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn require_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Error::Unsupported("the model file is larger than the limit of 1 GiB".into()));
    }
    Ok(())
}
