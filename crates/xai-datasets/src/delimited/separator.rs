//! Finding what separates a file's fields.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    CsvOption, CsvReader, ReadError,
    records::{Head, Sample},
};
use crate::Result;

const CANDIDATES: [u8; 4] = *b",;\t|";

/// The start of the file, split by the separator that gives the most records one width.
pub fn split_sample(head: &Head, options: &CsvReader) -> Result<Sample> {
    let stated = options.separator.map(|c| c as u8).or_else(|| stated_for_excel(head.bytes()));
    let candidates = stated.map_or(CANDIDATES.to_vec(), |separator| vec![separator]);
    let mut samples = Vec::from_iter(candidates.into_iter().map(|c| head.sample(c, options)));
    let first_width = |sample: &Sample| sample.records.first().map_or(0, |record| record.width());
    samples.sort_by_cached_key(|sample| Reverse((agreement(sample), first_width(sample))));

    let mut best = samples.remove(0);
    if let Some(fault) = best.fault.take() {
        return Err(fault);
    }
    for rival in &samples {
        let ties = agreement(rival) > 0 && agreement(rival) == agreement(&best);
        // Otherwise a header that only the rival splits would be skipped as a title.
        let splits_header = first_width(&best) == 1
            && matches!(&rival.records[..], [a, b, ..] if a.width() > 1 && a.width() == b.width());
        if ties || splits_header {
            let [one, other] = [best.separator, rival.separator].map(char::from);
            let cause = format!("both {one:?} and {other:?} could be what separates the fields");
            return Err(ReadError::new(cause, &[CsvOption::Separator]).into());
        }
    }
    Ok(best)
}

/// The separator in a first line such as `sep=;`.
pub fn stated_for_excel(bytes: &[u8]) -> Option<u8> {
    match bytes.strip_prefix(b"sep=")? {
        [separator, b'\r' | b'\n', ..] if CANDIDATES.contains(separator) => Some(*separator),
        _ => None,
    }
}

/// How many records have the commonest width, or 0 if that is a single field.
fn agreement(sample: &Sample) -> usize {
    let mut counts = BTreeMap::new();
    sample.records.iter().for_each(|record| *counts.entry(record.width()).or_insert(0) += 1);
    let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, width));
    commonest.filter(|&(width, _)| width > 1).map_or(0, |(_, count)| count)
}
