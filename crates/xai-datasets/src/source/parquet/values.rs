//! A Parquet value as a cell: the text that it would have in a CSV file, and its number.

use std::fmt::{Display, Write};

use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit},
    data_type::{ByteArray, FixedLenByteArray, Int96},
    schema::types::ColumnDescriptor,
};

use crate::{
    delimited::{limits, records::Stored},
    source::calendar::{self, NANOS_PER_DAY},
};

/// The Julian day on which 1970 begins.
const JULIAN_1970: i128 = 2_440_588;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Themselves,
    Unsigned,
    Decimal {
        places: i32,
    },
    Time {
        unit_nanos: i128,
    },
    /// A date is a timestamp whose unit is the day.
    Timestamp {
        unit_nanos: i128,
        is_utc: bool,
    },
    HalfFloat,
    Uuid,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType::*;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        // Older writers give only a converted type. The parquet crate adds one where it can.
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Time(time)), _) => Self::Time { unit_nanos: nanos(&time.unit) },
            (Some(LogicalType::Timestamp(stamp)), _) => Self::Timestamp {
                unit_nanos: nanos(&stamp.unit),
                is_utc: stamp.is_adjusted_to_u_t_c,
            },
            (Some(LogicalType::Float16), _) => Self::HalfFloat,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, DECIMAL) => Self::Decimal { places: column.type_scale() },
            (_, UINT_8 | UINT_16 | UINT_32 | UINT_64) => Self::Unsigned,
            (_, DATE) => Self::Timestamp { unit_nanos: NANOS_PER_DAY, is_utc: false },
            (_, TIME_MILLIS) => Self::Time { unit_nanos: 1_000_000 },
            (_, TIME_MICROS) => Self::Time { unit_nanos: 1_000 },
            (_, TIMESTAMP_MILLIS) => Self::Timestamp { unit_nanos: 1_000_000, is_utc: true },
            (_, TIMESTAMP_MICROS) => Self::Timestamp { unit_nanos: 1_000, is_utc: true },
            _ => Self::Themselves,
        }
    }
}

pub trait Spell {
    /// Adds the value's spelling to `text`, which is empty, and says what it is.
    fn spell(&self, meaning: Meaning, text: &mut String) -> Stored;
}

impl Spell for bool {
    fn spell(&self, _: Meaning, text: &mut String) -> Stored {
        spelled(if *self { "True" } else { "False" }, Stored::Text, text)
    }
}

impl Spell for i32 {
    fn spell(&self, meaning: Meaning, text: &mut String) -> Stored {
        match meaning {
            Meaning::Unsigned => integer(self.cast_unsigned().into(), meaning, text),
            _ => integer((*self).into(), meaning, text),
        }
    }
}

impl Spell for i64 {
    fn spell(&self, meaning: Meaning, text: &mut String) -> Stored {
        match meaning {
            Meaning::Unsigned => integer(self.cast_unsigned().into(), meaning, text),
            _ => integer((*self).into(), meaning, text),
        }
    }
}

/// Spark's timestamp: the nanoseconds of the day in two words, then the Julian day.
impl Spell for Int96 {
    fn spell(&self, _: Meaning, text: &mut String) -> Stored {
        let [low, high, day] = [0, 1, 2].map(|word| i128::from(self.data()[word]));
        let nanos = (day - JULIAN_1970) * NANOS_PER_DAY + (high << 32 | low);
        spelled(calendar::timestamp(nanos, false), Stored::Text, text)
    }
}

impl Spell for f32 {
    fn spell(&self, _: Meaning, text: &mut String) -> Stored {
        // A model gets the 32-bit number itself, and not the 64-bit one nearest to its spelling.
        float(self, (*self).into(), text)
    }
}

impl Spell for f64 {
    fn spell(&self, _: Meaning, text: &mut String) -> Stored {
        float(self, *self, text)
    }
}

impl Spell for ByteArray {
    fn spell(&self, meaning: Meaning, text: &mut String) -> Stored {
        match (meaning, self.data()) {
            (_, bytes) if bytes.len() > limits::RECORD_BYTES => {
                Stored::Unusable("the cell is longer than the limit of 1 MiB")
            }
            (Meaning::Decimal { .. }, bytes) => big_endian(bytes).map_or(
                Stored::Unusable("the decimal has more digits than the limit of 38"),
                |digits| integer(digits, meaning, text),
            ),
            (Meaning::HalfFloat, &[low, high]) => {
                half::f16::from_le_bytes([low, high]).to_f32().spell(meaning, text)
            }
            (Meaning::Uuid, bytes) => {
                for (place, byte) in bytes.iter().enumerate() {
                    let dash = if matches!(place, 4 | 6 | 8 | 10) { "-" } else { "" };
                    spelled(format_args!("{dash}{byte:02x}"), Stored::Text, text);
                }
                Stored::Text
            }
            (_, bytes) => str::from_utf8(bytes).map_or(
                Stored::Unusable("the cell holds bytes that are not UTF-8 text"),
                |words| spelled(words, Stored::Text, text),
            ),
        }
    }
}

impl Spell for FixedLenByteArray {
    fn spell(&self, meaning: Meaning, text: &mut String) -> Stored {
        ByteArray::spell(self, meaning, text)
    }
}

fn spelled(spelling: impl Display, stored: Stored, text: &mut String) -> Stored {
    write!(text, "{spelling}").expect("a string takes any text");
    stored
}

fn float(spelling: impl Display, number: f64, text: &mut String) -> Stored {
    match number {
        _ if number.is_nan() => Stored::Missing,
        // `inf` is then read as it is in a CSV file.
        _ if number.is_infinite() => spelled(spelling, Stored::Text, text),
        _ => spelled(spelling, Stored::Number(number), text),
    }
}

fn integer(number: i128, meaning: Meaning, text: &mut String) -> Stored {
    match meaning {
        Meaning::Time { unit_nanos } => {
            spelled(calendar::time(number * unit_nanos), Stored::Text, text)
        }
        Meaning::Timestamp { unit_nanos, is_utc } => {
            spelled(calendar::timestamp(number * unit_nanos, is_utc), Stored::Text, text)
        }
        Meaning::Decimal { places: places @ 1..=76 } => {
            let (sign, places) = (if number < 0 { "-" } else { "" }, places as usize);
            let digits = format!("{:0width$}", number.unsigned_abs(), width = places + 1);
            let (whole, fraction) = digits.split_at(digits.len() - places);
            spelled(format_args!("{sign}{whole}.{fraction}"), Stored::Text, text);
            // Parsing gives the nearest float, which dividing by a power of ten may not.
            Stored::Number(text.parse().expect("these are digits around a point"))
        }
        Meaning::Decimal { places } if places != 0 => {
            Stored::Unusable("the decimal has more places than the limit of 76")
        }
        _ => spelled(number, Stored::Number(number as f64), text),
    }
}

/// A signed integer from its bytes, the highest first, if it fits.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let sign = if bytes.first().is_some_and(|high| *high >= 0x80) { -1 } else { 0 };
    bytes.iter().try_fold(sign, |high: i128, &byte| Some(high.checked_mul(256)? | i128::from(byte)))
}
