//! How a model's output moves with one or two features.

use std::sync::Arc;

use super::{Measure, Scope};
use crate::Value;

plain_data! {
    /// The values that a feature is set to.
    pub struct Grid {
        /// The name of the feature, or of one column of a group.
        pub feature: Arc<str>,
        /// The values, as people read them.
        pub values: Vec<Value>,
        /// For numbers and times, each value's place on a number line. It is empty for levels, and
        /// `None` for a value that is missing or infinite.
        pub positions: Vec<Option<f64>>,
    }

    /// The mean output when every row is given the same value of one or two features.
    ///
    /// A *point* is one value of each grid. With two grids, the second one's value changes fastest.
    pub struct PartialDependence {
        /// One grid, or two.
        pub grids: Vec<Grid>,
        /// Points × outputs.
        pub values: Vec<Vec<Measure>>,
        /// Where the data lies: for each point, the exact share of the rows that are nearest to it.
        pub row_shares: Vec<f64>,
        /// For each point, the exact share of the rows that it turns into rows that do not occur,
        /// because they then have two values that the data hardly ever has together.
        pub unrealistic_shares: Vec<f64>,
        /// The curves of some single rows, which are exact.
        pub individual: Vec<IndividualCurve>,
        /// What it rests on.
        pub scope: Scope,
    }

    /// One row's output at each point of a [`PartialDependence`].
    pub struct IndividualCurve {
        /// The row's position in the data, from 0.
        pub row: u64,
        /// Points × outputs.
        pub values: Vec<Vec<f64>>,
    }

    /// Accumulated local effects: the sum of the mean changes in output from each value of a feature
    /// to the next, each measured only on the rows that lie there. Its mean over the rows is 0.
    pub struct AccumulatedEffects {
        /// The values. Levels are in an order in which neighbours have similar rows.
        pub grid: Grid,
        /// Values × outputs.
        pub values: Vec<Vec<Measure>>,
        /// For each value, the exact share of the rows that are nearest to it.
        pub row_shares: Vec<f64>,
        /// What it rests on.
        pub scope: Scope,
    }
}

impl PartialDependence {
    /// The share of the rows that it asks about which do not occur. Each point counts as much as the
    /// rows that are nearest to it, or all count equally if none has any.
    pub fn unrealistic_share(&self) -> f64 {
        let total: f64 = self.row_shares.iter().sum();
        let equal = 1.0 / self.row_shares.len() as f64;
        let counts =
            self.row_shares.iter().map(|own| if total > 0.0 { own / total } else { equal });
        counts.zip(&self.unrealistic_shares).map(|(count, share)| count * share).sum()
    }
}
