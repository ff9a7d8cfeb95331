//! Deciding which decimal mark a column uses.

use std::cmp::Ordering;

use super::{
    CsvOption, ReadError,
    number::{DecimalMark, Reading, Written},
    spelling::quoted,
};

/// What is known of how one column writes numbers.
#[derive(Clone, Copy, Default)]
pub struct Notation {
    mark: Option<DecimalMark>,
    /// Whether the other mark is known to separate thousands.
    groups_thousands: bool,
    /// The mark that the rest of the file suggests.
    presumed: Option<DecimalMark>,
    /// Whether the column has a number such as `980`, and one such as `3.500`. Together they look
    /// like thousands, since whoever pads fractions with zeros would write `980.000`.
    has_bare_number: bool,
    has_padded_group: bool,
}

impl Notation {
    pub fn stated(mark: DecimalMark) -> Self {
        Self { mark: Some(mark), groups_thousands: true, ..Self::default() }
    }

    /// Takes in what `number` proves. False if it contradicts what is known.
    pub fn learn(&mut self, number: Written) -> bool {
        match number {
            Written::Marked(mark, _) if *self.mark.get_or_insert(mark) != mark => return false,
            Written::Marked(mark, reading) => {
                self.groups_thousands |= reading.thousands == Some(mark.other().symbol());
            }
            Written::Neutral(reading) => self.has_bare_number |= reading.value != 0.0,
            Written::Ambiguous { as_thousands, .. } => {
                self.has_padded_group |= as_thousands % 10.0 == 0.0;
            }
        }
        true
    }

    /// Takes in what most of `numbers` prove, so that a bad row cannot turn the others away.
    pub fn learn_from_most(&mut self, numbers: &[Written]) {
        let count = |mark| {
            numbers.iter().filter(|n| matches!(n, Written::Marked(own, _) if *own == mark)).count()
        };
        let usual = match count(DecimalMark::Point).cmp(&count(DecimalMark::Comma)) {
            Ordering::Greater => Some(DecimalMark::Point),
            Ordering::Less => Some(DecimalMark::Comma),
            Ordering::Equal => None,
        };
        self.mark = self.mark.or(usual);
        numbers.iter().for_each(|&number| _ = self.learn(number));
    }

    /// Lets columns that prove no mark of their own borrow the file's, if it has just one.
    pub fn share(columns: &mut [Self], separator: Option<u8>) {
        let shown = |mark| columns.iter().any(|column| column.mark == Some(mark));
        let presumed = match (shown(DecimalMark::Point), shown(DecimalMark::Comma)) {
            (true, false) => Some(DecimalMark::Point),
            (false, false) if separator == Some(b',') => Some(DecimalMark::Point),
            (false, true) if separator != Some(b',') => Some(DecimalMark::Comma),
            _ => None,
        };
        for column in columns {
            column.presumed =
                presumed.filter(|_| !(column.has_bare_number && column.has_padded_group));
        }
    }

    /// The value of `cell`, which is written as `number`.
    pub fn read(&mut self, cell: &str, number: Written) -> Result<Reading, ReadError> {
        let refuse = |cause| Err(ReadError::new(cause, &[CsvOption::DecimalMark, CsvOption::Kind]));
        match number {
            Written::Marked(mark, _) if !self.learn(number) => {
                let (cell, expected) = (quoted(cell), mark.other().symbol());
                refuse(format!("{cell} does not fit this column's decimal mark, {expected:?}"))
            }
            Written::Neutral(reading) | Written::Marked(_, reading) => Ok(reading),
            Written::Ambiguous { symbol, as_decimal, as_thousands } => {
                if self.mark.or(self.presumed) == Some(symbol) {
                    self.mark = Some(symbol);
                    Ok(Reading { value: as_decimal, thousands: None })
                } else if self.groups_thousands {
                    Ok(Reading { value: as_thousands, thousands: Some(symbol.symbol()) })
                } else {
                    let (cell, symbol) = (quoted(cell), symbol.symbol());
                    refuse(format!(
                        "{cell} is ambiguous: {symbol:?} could be a decimal mark ({as_decimal}) \
                         or a thousands separator ({as_thousands})"
                    ))
                }
            }
        }
    }
}
