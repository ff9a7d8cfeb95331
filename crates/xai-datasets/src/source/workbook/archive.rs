//! Checking the zip archive that a workbook is, before any of it is believed.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek},
};

use zip::ZipArchive;

use crate::{Error, ReadError, Result, delimited::records::unnamed_io, source::expansion};

const MOST_UNPACKED_BYTES: u64 = 1 << 30;
const ADVICE: &str = "save the sheet as CSV";

/// `file` from its start, if it is a whole workbook within the limits.
///
/// calamine has no limits, and stops reading a sheet before the checksum at its end.
pub fn checked(file: File) -> Result<BufReader<File>> {
    let packed = file.metadata().map_err(unnamed_io)?.len();
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let (mut unpacked, mut is_workbook) = (0_u64, false);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        unpacked = unpacked.saturating_add(entry.size());
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        is_workbook |= name.contains("workbook") && name.ends_with(".xml");
    }
    if !is_workbook {
        let cause = "this is a zip archive, but not an .xlsx workbook; unpack an archive, and save \
                     another kind of spreadsheet as .xlsx";
        return Err(ReadError::new(cause, &[]).into());
    }
    expansion::check(packed, unpacked, ADVICE)?;
    if unpacked > MOST_UNPACKED_BYTES {
        let most = MOST_UNPACKED_BYTES >> 30;
        let cause = format!("it expands past the limit of {most} GiB; {ADVICE}");
        return Err(ReadError::new(cause, &[]).into());
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let stated = entry.size();
        if io::copy(&mut entry.take(stated + 1), &mut io::sink()).map_err(damaged)? != stated {
            return Err(damaged("a part has another size than it states"));
        }
    }
    let mut file = archive.into_inner();
    file.rewind().map_err(unnamed_io)?;
    Ok(file)
}

fn damaged(cause: impl Display) -> Error {
    ReadError::new(format!("the workbook is damaged or cut short: {cause}"), &[]).into()
}
