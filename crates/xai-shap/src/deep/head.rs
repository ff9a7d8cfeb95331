//! The rescale rule for the last step, from a network's raw sums to the output that is explained.
//!
//! The step is written as *curves*, which are functions of one number, with sums between them.
//! Each curve is rescaled as a hidden unit's activation is.
//!
//! A softmax is pₖ = exp(zₖ − A), where A is the logarithm of Σ exp(zₖ). If Lₖ is the slope of that
//! exponential between two rows, then Δpₖ = Lₖ (Δzₖ − ΔA). The probabilities' changes add up to 0, so
//! ΔA = Σ Lₖ Δzₖ / Σ Lₖ. Every Δpₖ is thus a weighted sum of the Δz, with no remainder.

use xai_core::{
    Error, Link, Network, Result, TreeLink,
    internal::{
        lanes::{LANES, Lanes},
        shapley::LOGIT_CLIP,
        simd::from_fn,
    },
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Head {
    kind: Kind,
    sums: usize,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    /// One curve for each raw sum, which is the link.
    EachAlone(TreeLink),
    /// One curve, which clips the log-odds that the only raw sum stands for.
    SigmoidLogOdds { scale: f64 },
    /// One curve for each class, which is the exponential of its log-probability.
    Softmax,
    /// Each class has one curve for every class. Its own clips its log-odds, and the rest are those
    /// of a softmax over the other classes.
    SoftmaxLogOdds,
}

impl Head {
    pub fn new(network: &Network, link: Link) -> Result<Self> {
        let kind = match (network.link(), link == Link::Logit) {
            (TreeLink::Softmax, false) => Kind::Softmax,
            (TreeLink::Softmax, true) => Kind::SoftmaxLogOdds,
            (own, false) => Kind::EachAlone(own),
            (TreeLink::Sigmoid { scale }, true) => Kind::SigmoidLogOdds { scale },
            (_, true) => {
                let cause = "log-odds need a network that ends in a sigmoid or a softmax";
                return Err(Error::Unsupported(cause.into()));
            }
        };
        let sums = network.layers().last().map_or(0, |layer| layer.biases().len());
        Ok(Self { kind, sums })
    }

    /// The number of raw sums.
    pub fn sums(self) -> usize {
        self.sums
    }

    /// What each curve is given for a row with these raw sums.
    pub fn arguments(self, sums: Vec<f64>) -> Vec<f64> {
        match self.kind {
            Kind::EachAlone(_) | Kind::SigmoidLogOdds { .. } => sums,
            Kind::Softmax => relative_to_total(&sums, None).collect(),
            Kind::SoftmaxLogOdds => {
                (0..self.sums).flat_map(|class| relative_to_total(&sums, Some(class))).collect()
            }
        }
    }

    /// The value of the curve with this `index`.
    pub fn curve(self, index: usize, argument: f64) -> f64 {
        match self.kind {
            Kind::EachAlone(link) => {
                let mut one = [argument];
                link.apply(&mut one);
                one[0]
            }
            Kind::SigmoidLogOdds { scale } => clipped(scale * argument),
            Kind::SoftmaxLogOdds if index / self.sums == index % self.sums => clipped(argument),
            Kind::Softmax | Kind::SoftmaxLogOdds => argument.exp(),
        }
    }

    /// Replaces `multipliers` with how much the output of raw sum `own` changes for each unit of
    /// change in each raw sum, given the `slopes` of the curves.
    pub fn multipliers(self, own: usize, slopes: &[Lanes], multipliers: &mut Vec<Lanes>) {
        multipliers.clear();
        multipliers.resize(self.sums, [0.0; LANES]);
        let (slopes, own_is_in_total) = match self.kind {
            Kind::EachAlone(_) | Kind::SigmoidLogOdds { .. } => {
                multipliers[own] = slopes[own];
                return;
            }
            Kind::Softmax => (slopes, true),
            Kind::SoftmaxLogOdds => (&slopes[own * self.sums..][..self.sums], false),
        };
        let others = || (0..self.sums).filter(|&class| class != own);
        let rest: Lanes = from_fn(|lane| others().map(|class| slopes[class][lane]).sum());
        let factor: Lanes = from_fn(|lane| {
            let own = slopes[own][lane];
            own / if own_is_in_total { rest[lane] + own } else { rest[lane] }
        });
        for class in others() {
            multipliers[class] = from_fn(|lane| -factor[lane] * slopes[class][lane]);
        }
        multipliers[own] = from_fn(|lane| factor[lane] * rest[lane]);
    }
}

/// Each sum minus the logarithm of Σ exp(sum), where that total may have one class `left_out`.
fn relative_to_total(sums: &[f64], left_out: Option<usize>) -> impl Iterator<Item = f64> {
    let counted = || (0..sums.len()).filter(|&class| Some(class) != left_out).map(|c| sums[c]);
    let largest = counted().fold(f64::NEG_INFINITY, f64::max);
    let excess = counted().map(|sum| (sum - largest).exp()).sum::<f64>().ln();
    sums.iter().map(move |sum| (sum - largest) - excess)
}

fn clipped(log_odds: f64) -> f64 {
    let most = ((1.0 - LOGIT_CLIP) / LOGIT_CLIP).ln();
    log_odds.clamp(-most, most)
}
