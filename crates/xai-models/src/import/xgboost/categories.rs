//! The level names that XGBoost stores from release 3.1 on.

use std::sync::Arc;

use xai_core::{Error, Result};

use super::document::StoredLevels;
use crate::import::{damaged, levels::Levels, unsupported};

/// Earlier releases counted characters for bytes, and so stored names that are cut in wrong places.
const FIRST_WITH_UTF8: (u32, u32) = (3, 4);

/// XGBoost's tags for arrays of unsigned numbers of 16, 32 and 64 bits. UBJSON has only signed
/// ones, so a large number comes back negative.
const UNSIGNED: [u8; 3] = [12, 14, 16];

pub(super) fn levels(stored: &StoredLevels, version: (u32, u32)) -> Result<Levels> {
    let Some(offsets) = &stored.offsets else {
        let unsigned = stored.number_type.is_some_and(|tag| UNSIGNED.contains(&tag));
        if unsigned && stored.values.iter().any(|&number| number < 0) {
            return Err(unsupported("a category that is too large for its type's signed form"));
        }
        return Levels::new(stored.values.iter().map(|n| n.to_string().into()).collect(), true);
    };
    // Bytes from 128 on may be written negative.
    let byte = |&value: &i64| (-128..256).contains(&value).then_some(value as u8);
    let bytes: Option<Vec<u8>> = stored.values.iter().map(byte).collect();
    let bytes = bytes.ok_or_else(|| damaged("a level's name is not made of bytes"))?;
    if version < FIRST_WITH_UTF8 && !bytes.is_ascii() {
        return Err(Error::Unsupported(
            "XGBoost before 3.4 garbles level names that are not ASCII, and this file has some; \
             train with a later release, or with ASCII names"
                .into(),
        ));
    }
    let name = |ends: &[usize]| str::from_utf8(bytes.get(ends[0]..ends[1])?).ok().map(Arc::from);
    let names: Option<Vec<_>> = offsets.windows(2).map(name).collect();
    let whole = offsets.first() == Some(&0) && offsets.last() == Some(&bytes.len());
    Levels::new(
        names.filter(|_| whole).ok_or_else(|| damaged("its level names are garbled"))?,
        false,
    )
}
