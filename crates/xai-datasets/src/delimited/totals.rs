//! Noticing a row of totals, which would otherwise pass for one more case.

use super::{CsvOption, NoteKind, ReadError, note::Notes, records::Record, spelling::quoted};

const LABELS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"];

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    nonzero_terms: u64,
}

/// Each column's sum so far.
pub struct Totals(Vec<Sum>);

impl Totals {
    pub fn new(columns: usize) -> Self {
        Self(vec![Sum::default(); columns])
    }

    /// Refuses a row that is both labelled as a total and holds sums, and notes a row with one sign
    /// of the two. `numbers` has a cell for each column, NaN where that is not a number.
    pub fn check(
        &mut self,
        record: &Record,
        numbers: impl Iterator<Item = f64>,
        notes: &mut Notes,
    ) -> Result<(), ReadError> {
        let (mut sums_held, mut others, mut most_terms) = (0, 0, 0);
        for (sum, number) in self.0.iter_mut().zip(numbers).filter(|(_, n)| n.abs() > 0.0) {
            if sum.nonzero_terms >= 2 && (number - sum.value).abs() <= 1e-6 * number.abs() {
                sums_held += 1;
                most_terms = most_terms.max(sum.nonzero_terms);
            } else {
                others += 1;
            }
            *sum = Sum { value: sum.value + number, nonzero_terms: sum.nonzero_terms + 1 };
        }
        let first = record.filled().next().unwrap_or_default();
        let is_labelled =
            LABELS.iter().any(|l| first.trim_end_matches(':').eq_ignore_ascii_case(l));
        if is_labelled && sums_held > 0 && sums_held >= others {
            let cause = format!("the row {} holds totals of the rows above it", quoted(first));
            return Err(ReadError::new(cause, &[CsvOption::SkipLines]).on_line(record.line()));
        }
        // Small whole numbers add up by chance, so one short sum is no sign.
        if is_labelled || (others == 0 && (sums_held >= 3 || (sums_held > 0 && most_terms >= 10))) {
            let message = || format!("read the row {}, which may be a total", quoted(first));
            notes.add(NoteKind::PossibleTotal, record.line(), message);
        }
        Ok(())
    }
}
