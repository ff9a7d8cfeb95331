//! Text that is compressed with gzip.

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use flate2::read::MultiGzDecoder;

use super::expansion;
use crate::{ReadError, Result, delimited::records::unnamed_io};

/// How much is unpacked between two checks of the limit.
const STEP_BYTES: u64 = 1 << 20;

/// The text in `file`.
///
/// The file is first unpacked once to no end but checking it. Its checksum comes last, and without
/// that pass damaged rows would be explained before the damage showed.
pub fn unpacked(mut file: File) -> Result<Box<dyn Read + Send>> {
    let (mut decoder, mut unpacked) = (MultiGzDecoder::new(&file), 0);
    loop {
        let step = io::copy(&mut decoder.by_ref().take(STEP_BYTES), &mut io::sink());
        match step {
            Ok(0) => break,
            Ok(bytes) => unpacked += bytes,
            Err(cause) if cause.raw_os_error().is_some() => return Err(unnamed_io(cause)),
            Err(cause) => {
                let cause = format!("the gzip file is damaged or cut short: {cause}");
                return Err(ReadError::new(cause, &[]).into());
            }
        }
        let packed = (&file).stream_position().map_err(unnamed_io)?;
        expansion::check(packed, unpacked, "if that is right, unpack it first")?;
    }
    drop(decoder);
    file.rewind().map_err(unnamed_io)?;
    Ok(Box::new(MultiGzDecoder::new(file)))
}
