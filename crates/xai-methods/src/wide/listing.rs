//! The values of many wide rows, of which each row keeps the largest.

/// How many of a row's largest values its record lists.
pub const LISTED: usize = 50;
/// About how much memory the values of one call take, unless the listed ones alone take more.
const KEPT_BYTES: usize = 96 << 20;

/// One column's share of a prediction, or that of several columns together.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Share {
    pub column: u32,
    pub value: f64,
    /// The standard error and the 95% margin. They are NaN if they are not known.
    pub errors: [f64; 2],
}

impl Share {
    pub fn exact(column: u32, value: f64) -> Self {
        // Adding zero turns a negative zero into the ordinary one.
        Self { column, value: value + 0.0, errors: [0.0; 2] }
    }

    pub fn sum(shares: &[Self]) -> f64 {
        shares.iter().fold(0.0, |sum, share| sum + share.value)
    }
}

/// One output's values. Each row's entries start with its [`LISTED`] largest, in order of size.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// The output's position among the model's.
    pub output: usize,
    /// Where each row's entries start, followed by where the last row's end.
    pub starts: Vec<usize>,
    /// Each entry's column.
    pub columns: Vec<u32>,
    /// Each entry's value.
    pub values: Vec<f64>,
    /// Each entry's standard error and 95% margin, unless the values are exact.
    pub errors: Option<Vec<[f64; 2]>>,
    /// By column, the value in a row that has no entry for it, unless those are all 0.
    pub shared: Option<Vec<f64>>,
    /// For each row: its base, its prediction, and the sum of the values that are not listed, with
    /// that sum's standard error and margin.
    pub totals: Vec<[f64; 5]>,
    /// For each row, whether all its values are kept.
    pub are_whole: Vec<bool>,
    most_entries: usize,
}

impl Listing {
    /// One of the listings of a call that explains this many `pairs` of a row and an output.
    pub(super) fn new(output: usize, pairs: usize, is_exact: bool) -> Self {
        let entry_bytes = size_of::<u32>() + size_of::<f64>() * if is_exact { 1 } else { 3 };
        Self {
            output,
            starts: vec![0],
            errors: (!is_exact).then(Vec::new),
            most_entries: (KEPT_BYTES / entry_bytes / pairs.max(1)).max(LISTED),
            ..Self::default()
        }
    }

    /// Adds a row. `rest` is given the shares that are listed and the others, and sums up the
    /// columns that are not listed.
    pub(super) fn push(
        &mut self,
        [base, prediction]: [f64; 2],
        shares: &mut [Share],
        rest: impl FnOnce(&[Share], &[Share]) -> Share,
    ) {
        let by_size = |a: &Share, b: &Share| {
            b.value.abs().total_cmp(&a.value.abs()).then(a.column.cmp(&b.column))
        };
        let (kept, listed) = (self.most_entries.min(shares.len()), LISTED.min(shares.len()));
        if listed < shares.len() {
            shares.select_nth_unstable_by(listed, by_size);
        }
        shares[..listed].sort_unstable_by(by_size);
        let Share { value, errors: [error, margin], .. } =
            rest(&shares[..listed], &shares[listed..]);
        if kept < shares.len() && listed < kept {
            shares[listed..].select_nth_unstable_by(kept - listed, by_size);
        }
        self.totals.push([base, prediction, value, error, margin]);
        self.are_whole.push(kept == shares.len());
        self.columns.extend(shares[..kept].iter().map(|share| share.column));
        self.values.extend(shares[..kept].iter().map(|share| share.value));
        if let Some(errors) = &mut self.errors {
            errors.extend(shares[..kept].iter().map(|share| share.errors));
        }
        self.starts.push(self.values.len());
    }

    /// The listing of the first of two classes, whose margin is the negation of this one.
    pub(super) fn negated(&self, output: usize) -> Self {
        let negate = |values: &Vec<f64>| Vec::from_iter(values.iter().map(|value| 0.0 - value));
        let of_row = |&[base, prediction, rest, error, margin]: &[f64; 5]| {
            [0.0 - base, 0.0 - prediction, 0.0 - rest, error, margin]
        };
        Self {
            output,
            starts: self.starts.clone(),
            columns: self.columns.clone(),
            values: negate(&self.values),
            errors: self.errors.clone(),
            shared: self.shared.as_ref().map(negate),
            totals: self.totals.iter().map(of_row).collect(),
            are_whole: self.are_whole.clone(),
            most_entries: self.most_entries,
        }
    }
}
