//! The pairs of features that interact most, over many rows.

use std::sync::Arc;

use xai_core::{Error, Result, Scale, ndarray::ArrayView2};

use crate::{
    Plot, Svg, Terminal,
    card::{Bar, BarKind, Bars, Block, Card},
    check,
    verdict::{Tone, Verdict},
    wording::{self, Digits, counted, grouped},
};

/// Totals over the interaction values of one output, for [`Plot::pairs`] and [`Terminal::pairs`].
#[derive(Debug, Clone)]
pub struct PairSummary {
    features: Vec<Arc<str>>,
    output: Arc<str>,
    scale: Scale,
    method: Arc<str>,
    /// The sums of the sizes and of the values, for each feature with itself and with each later one.
    sums: Vec<[f64; 2]>,
    rows: u64,
    warned: u64,
}

/// What two features do together, beyond what each does alone.
///
/// A pair's interaction is its whole effect, which is twice its entry in a matrix of interactions.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The two features, in the order of their columns.
    pub features: [Arc<str>; 2],
    /// The mean size of their interaction.
    pub mean_absolute: f64,
    /// Its mean.
    pub mean: f64,
}

impl PairSummary {
    /// A summary of no rows, of the values that `method` gives for `output`.
    pub fn new(
        features: impl IntoIterator<Item: AsRef<str>>,
        output: &str,
        scale: Scale,
        method: &str,
    ) -> Self {
        let features = Vec::from_iter(features.into_iter().map(|name| name.as_ref().into()));
        let (output, method) = (output.into(), method.into());
        Self { features, output, scale, method, sums: Vec::new(), rows: 0, warned: 0 }
    }

    /// Adds one row's matrix of features × features, and counts the row if it `has_warning`.
    ///
    /// # Errors
    /// If the matrix has another shape, or a number that is not finite. The summary is then unchanged.
    pub fn push(&mut self, matrix: ArrayView2<'_, f64>, has_warning: bool) -> Result<()> {
        let count = self.features.len();
        if let Some(&found) = matrix.shape().iter().find(|&&side| side != count) {
            return Err(Error::WrongWidth { expected: count, found });
        }
        check::numbers("an interaction", matrix.iter().copied())?;
        self.sums.resize(count * (count + 1) / 2, [0.0; 2]);
        for ((a, b), sums) in places(count).zip(&mut self.sums) {
            let whole = if a == b { matrix[[a, a]] } else { matrix[[a, b]] + matrix[[b, a]] };
            *sums = [sums[0] + whole.abs(), sums[1] + whole];
        }
        (self.rows, self.warned) = (self.rows + 1, self.warned + u64::from(has_warning));
        Ok(())
    }

    /// Every pair that interacts in some row, the strongest first. Ties keep the columns' order.
    pub fn pairs(&self) -> Vec<Pair> {
        let all = places(self.features.len()).zip(&self.sums);
        let pair = |((a, b), [size, sum]): ((usize, usize), &[f64; 2])| Pair {
            features: [a, b].map(|feature| self.features[feature].clone()),
            mean_absolute: size / self.rows as f64,
            mean: sum / self.rows as f64,
        };
        // Terms that cancel leave a trace of rounding, which is no interaction.
        let rounding = 1e-13 * self.sums.iter().map(|[size, _]| size).sum::<f64>();
        let interacting = all.filter(|((a, b), [size, _])| a != b && *size > rounding);
        let mut pairs = Vec::from_iter(interacting.map(pair));
        pairs.sort_by(|a, b| b.mean_absolute.total_cmp(&a.mean_absolute));
        pairs
    }

    fn card(&self, top: usize) -> Result<Card> {
        check::top(top)?;
        if self.rows == 0 {
            return Err(Error::NoRows { what: "the summary" });
        }
        let pairs = self.pairs();
        let (shown, rest) = pairs.split_at(top.min(pairs.len()));
        let digits = Digits::of(shown.iter().map(|pair| pair.mean_absolute));
        let bar = |pair: &Pair| {
            let label = pair.features.each_ref().map(|name| wording::name(name)).join(" × ");
            match self.rows {
                1 => Bar::new(BarKind::Change, label, digits.change(pair.mean), pair.mean),
                _ => Bar::new(
                    BarKind::Size,
                    label,
                    digits.level(pair.mean_absolute),
                    pair.mean_absolute,
                ),
            }
        };
        let axis_title = if self.rows == 1 { "Interaction" } else { "Mean absolute interaction" };
        let mut blocks = vec![match shown {
            [] => Block::Text("No two features interact in these rows.".into()),
            _ => Block::Bars(Bars::from_zero(shown.iter().map(bar).collect(), axis_title)),
        }];
        let size = |pairs: &[Pair]| pairs.iter().map(|pair| pair.mean_absolute).sum::<f64>();
        if !rest.is_empty() {
            let others = counted(rest.len() as u64, "other pair");
            blocks.push(Block::Text(format!(
                "{others}: a size of {} in all.",
                digits.level(size(rest))
            )));
        }
        let own = places(self.features.len()).zip(&self.sums).filter(|((a, b), _)| a == b);
        let main_effects = own.map(|(_, [size, _])| size).sum::<f64>() / self.rows as f64;
        blocks.push(Block::Note(format!(
            "An interaction is what two features do together, beyond their own main effects, which \
             have a size of {} in all. Method: {}, exact. Over {}.",
            Digits::of([main_effects]).level(main_effects),
            wording::name(&self.method),
            counted(self.rows, "row"),
        )));
        let warned = format!(
            "Explained with warnings: {} of {}.",
            grouped(self.warned),
            counted(self.rows, "row")
        );
        Ok(Card {
            title: format!(
                "Pairs that move {} together",
                wording::quantity(&self.output, self.scale)
            ),
            verdict: (self.warned > 0)
                .then(|| Verdict::new(Tone::Caution, "Use with care", warned)),
            blocks,
        })
    }
}

fn places(features: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..features).flat_map(move |a| (a..features).map(move |b| (a, b)))
}

impl Plot {
    /// The pairs of features that interact most, as bars. Those of a single row have their signs.
    pub fn pairs(&self, summary: &PairSummary) -> Result<Svg> {
        self.card(&summary.card(self.top)?)
    }
}

impl Terminal {
    /// The pairs of features that interact most.
    ///
    /// # Errors
    /// If a setting is out of range, or the summary has no rows.
    pub fn pairs(&self, summary: &PairSummary) -> Result<String> {
        self.card(&summary.card(self.top)?)
    }
}
