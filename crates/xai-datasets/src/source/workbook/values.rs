//! A workbook's value as a cell: the text that it would have in a CSV file, and its number.

use calamine::{DataRef, ExcelDateTime};

use crate::{delimited::records::Stored, source::calendar};

const NANOS_PER_MILLI: i128 = 1_000_000;
const MILLIS_PER_DAY: f64 = 86_400_000.0;
/// The serial number of the year 10000, which a spreadsheet does not show as a date.
const END_OF_DATES: f64 = 2_958_466.0;

const UNCALCULATED: &str = "the cell's formula has no stored result; open the workbook in a \
                            spreadsheet and save it";

/// `value` is the cell's own, or the stored result of its formula.
pub fn spelled(value: &DataRef<'_>, has_formula: bool) -> (String, Stored) {
    match value {
        DataRef::Empty if has_formula => (String::new(), Stored::Unusable(UNCALCULATED)),
        DataRef::Empty => (String::new(), Stored::Text),
        DataRef::Int(number) => (number.to_string(), Stored::Number(*number as f64)),
        DataRef::Float(number) if number.is_finite() => {
            (number.to_string(), Stored::Number(*number))
        }
        DataRef::Float(number) => (number.to_string(), Stored::Text),
        DataRef::Bool(truth) => (if *truth { "True" } else { "False" }.into(), Stored::Text),
        DataRef::SharedString(text) => ((*text).into(), Stored::Text),
        DataRef::String(text) | DataRef::DurationIso(text) => (text.clone(), Stored::Text),
        DataRef::DateTimeIso(text) => {
            (text.trim_end_matches("T00:00:00").replacen('T', " ", 1), Stored::Text)
        }
        DataRef::DateTime(moment) => (date_or_time(moment), Stored::Text),
        DataRef::Error(error) => {
            (error.to_string(), Stored::Unusable("is a spreadsheet's error, and not a value"))
        }
    }
}

/// A workbook counts days, and a count below one day is a time alone.
fn date_or_time(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if !(-END_OF_DATES..END_OF_DATES).contains(&days) {
        return format!("{days} days");
    }
    if moment.is_duration() || days < 1.0 {
        return calendar::time((days * MILLIS_PER_DAY).round() as i128 * NANOS_PER_MILLI);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let seconds = (i128::from(hour) * 60 + i128::from(minute)) * 60 + i128::from(second);
    let nanos = (seconds * 1000 + i128::from(milli)) * NANOS_PER_MILLI;
    calendar::date_and_time((year.into(), month, day), nanos)
}
