//! Dates and times as ISO 8601 text, in the form that pandas writes to a CSV file.

const NANOS_PER_SECOND: i128 = 1_000_000_000;
#[cfg(feature = "parquet")]
pub const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

/// `2024-05-01`, or with a time of day other than midnight `2024-05-01 09:30:00`.
pub fn date_and_time((year, month, day): (i64, u8, u8), nanos: i128) -> String {
    let date = format!("{year:04}-{month:02}-{day:02}");
    if nanos == 0 { date } else { format!("{date} {}", time(nanos)) }
}

/// `09:30:00`, with three, six or nine decimals if they are needed. Hours may pass 24.
pub fn time(nanos: i128) -> String {
    let (sign, nanos) = (if nanos < 0 { "-" } else { "" }, nanos.abs());
    let (seconds, fraction) = (nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND);
    let fraction = match fraction {
        0 => String::new(),
        _ if fraction % 1_000_000 == 0 => format!(".{:03}", fraction / 1_000_000),
        _ if fraction % 1_000 == 0 => format!(".{:06}", fraction / 1_000),
        _ => format!(".{fraction:09}"),
    };
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The instant that is `nanos` after the start of 1970. One in UTC always shows its time and zone.
#[cfg(feature = "parquet")]
pub fn timestamp(nanos: i128, is_utc: bool) -> String {
    let (date, nanos) =
        (date(nanos.div_euclid(NANOS_PER_DAY) as i64), nanos.rem_euclid(NANOS_PER_DAY));
    if is_utc {
        format!("{} {}+00:00", date_and_time(date, 0), time(nanos))
    } else {
        date_and_time(date, nanos)
    }
}

/// The year, month and day that is `days` after the start of 1970. Parquet reaches further than
/// chrono's calendar, which repeats itself every 400 years.
#[cfg(feature = "parquet")]
fn date(days: i64) -> (i64, u8, u8) {
    use chrono::{Datelike, NaiveDate};
    let (cycles, days) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let date = NaiveDate::from_epoch_days(days as i32).expect("it is within 400 years of 1970");
    (400 * cycles + i64::from(date.year()), date.month() as u8, date.day() as u8)
}
