//! What the reference rows that a rule covers say of it.

use xai_core::internal::weights::{effective_rows, shown};

use crate::{bounds::exact_upper, space::Space};

const FEWEST_TO_CHECK: f64 = 5.0;

/// Some reference rows, and how many of them get the rule's class.
pub(crate) struct RealRows {
    rows: usize,
    hits: usize,
    weighted: Option<Weighted>,
}

struct Weighted {
    precision: f64,
    /// The number of rows of equal weight that would be as much evidence.
    effective_rows: f64,
}

impl RealRows {
    pub fn new(space: &Space, rows: &[usize], label: usize) -> Self {
        let is_hit = |row: usize| space.labels()[row] == label;
        let weighted = space.weights_of(rows).filter(|_| !rows.is_empty()).map(|weights| {
            let hits = rows.iter().zip(&weights).map(|(&row, own)| own * f64::from(is_hit(row)));
            Weighted {
                precision: hits.sum::<f64>() / weights.iter().sum::<f64>(),
                effective_rows: effective_rows(weights.iter().copied()),
            }
        });
        Self { rows: rows.len(), hits: rows.iter().filter(|&&row| is_hit(row)).count(), weighted }
    }

    pub fn precision(&self) -> Option<f64> {
        let by_count = || (self.rows > 0).then(|| self.hits as f64 / self.rows as f64);
        self.weighted.as_ref().map(|weighted| weighted.precision).or_else(by_count)
    }

    /// A warning if these rows show, with a chance `delta` of error, a precision below `tau`.
    pub fn refutation(&self, tau: f64, delta: f64) -> Option<String> {
        let Self { rows, hits, .. } = *self;
        let Some(Weighted { precision, effective_rows }) = self.weighted else {
            return (exact_upper(hits as f64, (rows - hits) as f64, delta) < tau).then(|| {
                format!("only {hits} of the {rows} real rows that the rule covers get this class")
            });
        };
        let [hits, misses] = [precision, 1.0 - precision].map(|share| share * effective_rows);
        (exact_upper(hits, misses, delta) < tau).then(|| {
            format!(
                "only {:.1}% by weight of the {rows} real rows that the rule covers get this class",
                100.0 * precision
            )
        })
    }

    /// A warning if these rows are too few to refute a rule that is wrong.
    pub fn shortage(&self) -> Option<String> {
        let rows = self.rows;
        let count = match self.weighted {
            Some(Weighted { effective_rows, .. }) if effective_rows < FEWEST_TO_CHECK => {
                format!("{rows}, worth {} of equal weight", shown(effective_rows))
            }
            None if (rows as f64) < FEWEST_TO_CHECK => rows.to_string(),
            _ => return None,
        };
        Some(format!("too few reference rows meet the rule to check it on real data ({count})"))
    }
}
