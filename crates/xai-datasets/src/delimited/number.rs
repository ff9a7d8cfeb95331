//! The ways in which one cell can be a number.

use DecimalMark::{Comma, Point};

/// What may separate thousands under either decimal mark.
const NEUTRAL_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What stands between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

impl DecimalMark {
    pub(super) fn symbol(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// A number, and what it shows of its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Written {
    /// The same under either mark: `12`, `1e3`, `1 234`.
    Neutral(Reading),
    /// A number under this mark alone: `1.5`, `1.234,5`, `1,234,567`.
    Marked(DecimalMark, Reading),
    /// `1.234` or `1,234`, whose symbol is this mark or a thousands separator.
    Ambiguous { symbol: DecimalMark, as_decimal: f64, as_thousands: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    pub value: f64,
    pub thousands: Option<char>,
}

pub fn parse(cell: &str) -> Option<Written> {
    if let Some(written) = parse_short(cell) {
        return Some(written);
    }
    // The standard parser also takes words such as "inf" and "nan".
    let may_be_thousands = cell.len() > 4 && cell.as_bytes()[cell.len() - 4] == b'.';
    if !may_be_thousands
        && cell.ends_with(|c: char| c.is_ascii_digit())
        && let Ok(value) = cell.parse()
    {
        let reading = Reading { value, thousands: None };
        let has_point = cell.bytes().any(|byte| byte == b'.');
        return Some(if has_point {
            Written::Marked(Point, reading)
        } else {
            Written::Neutral(reading)
        });
    }
    let infinite = |value| Written::Neutral(Reading { value, thousands: None });
    parse_under_both_marks(cell).or_else(|| infinity(cell).map(infinite))
}

/// The commonest numbers: up to 15 digits, with perhaps a minus before them and a point among them.
/// The digits and the power of ten are then both exact as floats, so their quotient is rounded rightly.
#[inline]
fn parse_short(cell: &str) -> Option<Written> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, bytes) = match cell.as_bytes() {
        [b'-', rest @ ..] => (-1.0, rest),
        bytes => (1.0, bytes),
    };
    if bytes.is_empty() || bytes.len() > POWERS.len() {
        return None;
    }
    let (mut digits, mut point) = (0, None);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            b'.' if point.is_none() && at > 0 => point = Some(at),
            _ => return None,
        }
    }
    let whole = sign * digits as f64;
    let Some(point) = point else {
        return Some(Written::Neutral(Reading { value: whole, thousands: None }));
    };
    let decimals = bytes.len() - point - 1;
    let value = whole / POWERS[decimals];
    Some(match decimals == 3 && point <= 3 && bytes[0] != b'0' {
        true => Written::Ambiguous { symbol: Point, as_decimal: value, as_thousands: whole },
        false => Written::Marked(Point, Reading { value, thousands: None }),
    })
}

/// The infinity that `cell` spells, if it spells one.
pub fn infinity(cell: &str) -> Option<f64> {
    let word = cell.strip_prefix(['-', '+', '−']).unwrap_or(cell);
    let is_infinite = ["inf", "infinity", "∞"].iter().any(|own| word.eq_ignore_ascii_case(own));
    is_infinite
        .then(|| if cell.starts_with(['-', '−']) { f64::NEG_INFINITY } else { f64::INFINITY })
}

fn parse_under_both_marks(cell: &str) -> Option<Written> {
    let ambiguous = |symbol, decimal: Reading, thousands: Reading| Written::Ambiguous {
        symbol,
        as_decimal: decimal.value,
        as_thousands: thousands.value,
    };
    Some(match (read(cell, Point), read(cell, Comma)) {
        (None, None) => return None,
        (Some(point), None) => Written::Marked(Point, point),
        (None, Some(comma)) => Written::Marked(Comma, comma),
        (Some(point), Some(comma)) if point == comma => Written::Neutral(point),
        (Some(point), Some(comma)) if point.thousands.is_none() => ambiguous(Point, point, comma),
        (Some(point), Some(comma)) => ambiguous(Comma, comma, point),
    })
}

fn read(cell: &str, mark: DecimalMark) -> Option<Reading> {
    let unsigned = cell.strip_prefix(['-', '+', '−']).unwrap_or(cell);
    let whole = unsigned.split([mark.symbol(), 'e', 'E']).next()?;
    let thousands = whole.chars().find(|c| !c.is_ascii_digit());
    if let Some(separator) = thousands {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let mut groups = whole.split(separator);
        let first = groups.next()?;
        let is_grouped = (separator == mark.other().symbol()
            || NEUTRAL_SEPARATORS.contains(&separator))
            && (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups.all(|group| group.len() == 3 && is_digits(group));
        if !is_grouped {
            return None;
        }
    }
    let mut plain = String::with_capacity(cell.len());
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    for c in unsigned[whole.len()..].chars() {
        plain.push(match c {
            '0'..='9' | 'e' | 'E' | '+' | '-' => c,
            _ if c == mark.symbol() => '.',
            _ => return None,
        });
    }
    let size: f64 = plain.parse().ok()?;
    Some(Reading { value: if cell.starts_with(['-', '−']) { -size } else { size }, thousands })
}

/// Whether a person would take `cell` for a number, even if it is not read as one: `$5`, `12%`,
/// `(980)`, `1,23,456`, `inf`.
pub fn resembles_number(cell: &str) -> bool {
    let is_sign = |c: char| "+-−–()%‰$£€¥¢₹₩₽₺₪=\"'".contains(c) || c.is_whitespace();
    let is_mark = |c: char| ".,．，".contains(c) || NEUTRAL_SEPARATORS.contains(&c);
    let bare = cell.trim_matches(is_sign);
    parse(bare).is_some()
        || (bare.contains(char::is_numeric) && bare.chars().all(|c| c.is_numeric() || is_mark(c)))
}

/// 0 for `false` and 1 for `true`, in any letter case.
pub fn truth_value(cell: &str) -> Option<f64> {
    let index = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word));
    index.map(|index| index as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_length_have_the_bits_that_the_full_grammar_gives() {
        use rand::RngExt;
        let mut random = xai_core::internal::random::StreamKey::new(0, "numbers").stream();
        for _ in 0..50_000 {
            let length = random.random_range(1..20);
            let mut cell: String = (0..length).map(|_| random.random_range('0'..='9')).collect();
            cell.insert(random.random_range(0..=length), '.');
            cell.insert_str(0, ["", "-"][random.random_range(0..2)]);
            let [short, full] =
                [parse(&cell), parse_under_both_marks(&cell)].map(|n| format!("{n:?}"));
            assert_eq!(short, full, "{cell:?}");
        }
    }

    #[test]
    fn the_short_cut_agrees_with_the_full_grammar() {
        let alphabet = ['0', '1', '.', ',', '-', 'e', ' '];
        for length in 1..=6 {
            for code in 0..alphabet.len().pow(length) {
                let letter = |place| alphabet[code / alphabet.len().pow(place) % alphabet.len()];
                let cell: String = (0..length).map(letter).collect();
                assert_eq!(parse(&cell), parse_under_both_marks(&cell), "{cell:?}");
            }
        }
    }
}
