//! Dates, times and durations, which a table holds as numbers of microseconds.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
const UTC: &str = "+00:00";

/// What the microseconds in a column of times are counted from.
///
/// ```
/// use xai_core::{Column, TimeKind};
///
/// let day = Column::time("day", TimeKind::Local);
/// assert_eq!(day.value(1_714_521_600e6).to_string(), "2024-05-01");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TimeKind {
    /// A date, or a date and a time in no stated zone, from the start of 1970.
    Local,
    /// An instant, from the start of 1970 in UTC. It is shown in UTC.
    Instant,
    /// A time of day, from midnight.
    OfDay,
    /// A length of time.
    Duration,
}

impl TimeKind {
    /// `2024-05-01`, `2024-05-01 09:30:00`, `09:30:00` or `3 days 09:30:00`. It is `None` for a date
    /// that is too far off for the calendar.
    pub(crate) fn write(self, micros: i64) -> Option<String> {
        let (days, of_day) = (micros.div_euclid(DAY), micros.rem_euclid(DAY));
        Some(match self {
            Self::Local if of_day == 0 => date(micros)?.to_string(),
            Self::Local => format!("{} {}", date(micros)?, clock(of_day)),
            Self::Instant => format!("{} {}{UTC}", date(micros)?, clock(of_day)),
            Self::OfDay => clock(of_day),
            Self::Duration if micros < 0 => format!("-{}", self.write(micros.checked_neg()?)?),
            Self::Duration => match (days, of_day, if days == 1 { "day" } else { "days" }) {
                (0, ..) => clock(of_day),
                (_, 0, unit) => format!("{days} {unit}"),
                (.., unit) => format!("{days} {unit} {}", clock(of_day)),
            },
        })
    }

    /// The microseconds of what [`TimeKind::write`] wrote.
    pub(crate) fn read(self, text: &str) -> Option<i64> {
        let of_clock = |text: &str| match text {
            "" => Some(0),
            _ => (text.parse::<NaiveTime>().ok()? - NaiveTime::MIN).num_microseconds(),
        };
        match self {
            Self::OfDay => of_clock(text).filter(|_| !text.is_empty()),
            Self::Instant => Self::Local.read(text.strip_suffix(UTC)?),
            Self::Local => {
                let (day, clock) = text.split_once(' ').unwrap_or((text, ""));
                Some(midnight(day.parse().ok()?) + of_clock(clock)?)
            }
            Self::Duration => match (text.strip_prefix('-'), text.split_once(" day")) {
                (Some(length), _) => Some(-self.read(length)?),
                (None, None) => Self::OfDay.read(text),
                (None, Some((days, clock))) => {
                    let clock = of_clock(clock.trim_start_matches(['s', ' ']))?;
                    days.parse::<i64>().ok()?.checked_mul(DAY)?.checked_add(clock)
                }
            },
        }
    }

    /// The roundest time above `below` and up to `above`, such as the start of a month or of an hour.
    pub(crate) fn roundest(self, below: i64, above: i64) -> i64 {
        let day = date(above).filter(|_| matches!(self, Self::Local | Self::Instant));
        let starts = day.into_iter().flat_map(|day| [day.with_ordinal(1), day.with_day(1)]);
        let steps = [DAY, 3600 * SECOND, 900 * SECOND, 60 * SECOND, SECOND, 1000];
        let multiples = steps.map(|step| above.saturating_sub(above.rem_euclid(step)));
        starts.flatten().map(midnight).chain(multiples).find(|&time| time > below).unwrap_or(above)
    }
}

fn date(micros: i64) -> Option<NaiveDate> {
    DateTime::from_timestamp_micros(micros).map(|instant| instant.date_naive())
}

fn midnight(day: NaiveDate) -> i64 {
    NaiveDateTime::from(day).and_utc().timestamp_micros()
}

fn clock(of_day: i64) -> String {
    (NaiveTime::MIN + chrono::TimeDelta::microseconds(of_day)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_written_as_people_write_them_and_read_back() {
        let may = 1_714_521_600 * SECOND;
        for (kind, micros, text) in [
            (TimeKind::Local, may, "2024-05-01"),
            (TimeKind::Local, -1, "1969-12-31 23:59:59.999999"),
            (TimeKind::Instant, may + 34_200 * SECOND, "2024-05-01 09:30:00+00:00"),
            (TimeKind::OfDay, 1_500_000, "00:00:01.500"),
            (TimeKind::Duration, DAY, "1 day"),
            (TimeKind::Duration, -3 * DAY - 60 * SECOND, "-3 days 00:01:00"),
            (TimeKind::Duration, 0, "00:00:00"),
        ] {
            assert_eq!(
                (kind.write(micros).unwrap().as_str(), kind.read(text)),
                (text, Some(micros))
            );
        }
        assert_eq!((TimeKind::Local.write(i64::MAX), TimeKind::Local.read("May")), (None, None));
    }

    #[test]
    fn the_roundest_time_is_within_the_gap() {
        let roundest = |below, above| {
            let [below, above] = [below, above].map(|text| TimeKind::Local.read(text).unwrap());
            TimeKind::Local.write(TimeKind::Local.roundest(below, above)).unwrap()
        };
        assert_eq!(roundest("2023-12-30", "2024-02-03"), "2024-01-01");
        assert_eq!(roundest("2024-04-28", "2024-05-03"), "2024-05-01");
        assert_eq!(roundest("2024-05-01", "2024-05-03"), "2024-05-03");
        assert_eq!(roundest("2024-05-01 09:10:00", "2024-05-01 09:27:00"), "2024-05-01 09:15:00");
    }
}
