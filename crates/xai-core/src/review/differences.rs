//! Differences between two groups of rows, and between two models.

use std::sync::Arc;

use super::{FeatureMeasure, Measure, Scope};

plain_data! {
    /// A difference in one output, split among the features by their Shapley values.
    pub struct Breakdown {
        /// The class or output.
        pub output: Arc<str>,
        /// The difference. It is the sum of `common` and the features' parts.
        pub total: Measure,
        /// The part that comes from a change in the model's mean output, which belongs to no feature.
        /// Only a comparison of two models has one.
        pub common: Option<Measure>,
        /// Each feature's part, the largest in size first.
        pub features: Vec<FeatureMeasure>,
    }

    /// The gap in mean output between two groups of rows: the first group's less the second's.
    pub struct GroupGap {
        /// The name of what the rows are grouped by.
        pub by: Arc<str>,
        /// The two groups.
        pub groups: [Group; 2],
        /// The gap in each output.
        pub gaps: Vec<Breakdown>,
        /// The gap in the share of rows that get each class. A regression has none.
        pub decision_gaps: Vec<Measure>,
        /// What it rests on.
        pub scope: Scope,
    }

    /// Some rows, and what the model says of them on average.
    pub struct Group {
        /// What the rows have in common.
        pub name: Arc<str>,
        /// Their number.
        pub rows: u64,
        /// Their mean of each output.
        pub means: Vec<Measure>,
        /// The share of them that get each class. A regression has none.
        pub decisions: Vec<Measure>,
    }

    /// How a model differs from an earlier one, on the same rows.
    pub struct ModelChange {
        /// The mean change in each output: the later model's less the earlier one's.
        pub mean_changes: Vec<Measure>,
        /// The mean size of the change in each output. A feature's part is positive if it pushes
        /// rows the way that they move.
        pub sizes: Vec<Breakdown>,
        /// The share of the rows whose decision changes. A regression has none.
        pub flipped: Option<Measure>,
        /// Each change of decision that occurs, the most common first.
        pub flips: Vec<Flip>,
        /// What it rests on.
        pub scope: Scope,
    }

    /// The rows that the earlier model gives one class and the later model another.
    pub struct Flip {
        /// The earlier model's class.
        pub from: Arc<str>,
        /// The later model's class.
        pub to: Arc<str>,
        /// The rows' positions in the data, from 0.
        pub rows: Vec<u64>,
        /// Their share of all the rows.
        pub share: Measure,
        /// The mean change in their output. Only the most common flips have one.
        pub change: Option<Breakdown>,
    }
}
