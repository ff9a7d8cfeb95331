//! What a changed row's scores must be.

use xai_core::{
    Error, Outputs, Result, Scale, Target,
    internal::{
        cutoff::{reaches, require_cutoff},
        settings::{out_of_range, require},
    },
};

use crate::{CounterfactualsBuilder, builder::Ends};

/// Scores that differ by less than this are tied, as the votes of a forest may be.
const TIE: f64 = 2e-13;

/// Inequalities that must all hold.
#[derive(Debug, Clone)]
pub(crate) struct Goal {
    /// The wanted class, or the regression's output.
    pub output: usize,
    pub inequalities: Vec<Inequality>,
    /// Whether they only ask which score is the highest.
    pub is_about_rank: bool,
    pub safety_margin: f64,
    scale: Scale,
}

/// The score of `plus` less that of `minus` must be at least `least`. An absent one counts as 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Inequality {
    pub plus: Option<usize>,
    pub minus: Option<usize>,
    pub least: f64,
    /// Whether a tie falls short.
    pub is_strict: bool,
}

/// The goals that a row may have, and the rule that says which class it gets now.
#[derive(Debug, Clone)]
pub(crate) struct Goals {
    /// The one goal of every row, or else one for each of two classes.
    pub all: Vec<Goal>,
    cutoff: Option<f64>,
    range: Option<Ends>,
}

impl Goals {
    pub fn new(settings: &CounterfactualsBuilder, outputs: &Outputs) -> Result<Self> {
        let (names, range) = (outputs.names(), settings.target_range);
        settings.cutoff.map_or(Ok(()), |cutoff| require_cutoff(outputs, cutoff))?;
        let listed = || format!("one of {:?}", &names[..names.len().min(20)]);
        let wanted = match &settings.target {
            Target::Named(name) => {
                let unknown = |_| out_of_range("target", format!("{name:?}"), listed());
                vec![outputs.index_of(name).map_err(unknown)?]
            }
            Target::Auto if names.len() == 1 => vec![0],
            Target::Auto if names.len() == 2 && outputs.is_classifier() => vec![0, 1],
            Target::Auto => return Err(out_of_range("target", "not set", listed())),
            _ => return Err(out_of_range("target", "the predicted class", listed())),
        };
        let goal = |output| match (outputs.is_classifier(), range) {
            (true, None) => Goal::of_class(output, outputs, settings),
            (false, Some(ends)) => Goal::of_range(output, ends, settings.safety_margin),
            (true, Some(_)) => Err(Error::Unsupported(
                "target_range is for a regression; name a classifier's wanted class as the target"
                    .into(),
            )),
            (false, None) => Err(out_of_range(
                "target_range",
                "not set",
                "the lowest and the highest wanted value, as the model is a regression",
            )),
        };
        let all = wanted.into_iter().map(goal).collect::<Result<_>>()?;
        Ok(Self { all, cutoff: settings.cutoff, range })
    }

    /// The class that a classifier decides on.
    pub fn class_of(&self, scores: &[f64]) -> Option<usize> {
        let highest = scores.iter().copied().fold(f64::MIN, f64::max);
        match self.cutoff {
            _ if self.range.is_some() => None,
            Some(cutoff) => Some(reaches(scores[1], cutoff).into()),
            None => scores.iter().position(|&score| reaches(score, highest)),
        }
    }

    /// The position of the goal of a row that gets this `class`.
    pub fn of_row(&self, class: Option<usize>) -> usize {
        usize::from(self.all.len() == 2 && class == Some(0))
    }

    /// Whether a row has what it wants already. The safety margin is asked only of a change.
    pub fn is_content(&self, scores: &[f64], class: Option<usize>) -> bool {
        let output = self.all[self.of_row(class)].output;
        match self.range {
            Some([low, high]) => {
                low.is_none_or(|low| scores[output] >= low)
                    && high.is_none_or(|high| scores[output] <= high)
            }
            None => class == Some(output),
        }
    }
}

impl Goal {
    fn of_class(
        wanted: usize,
        outputs: &Outputs,
        settings: &CounterfactualsBuilder,
    ) -> Result<Self> {
        let (scale, classes, margin) =
            (outputs.scale(), outputs.names().len(), settings.safety_margin);
        require(
            scale != Scale::Label || margin == 0.0,
            "safety_margin",
            margin,
            "0 for a model that gives only labels",
        )?;
        require(
            scale != Scale::Probability || margin < 1.0,
            "safety_margin",
            margin,
            "below 1 on probabilities",
        )?;
        let has_cutoff = (scale, classes) == (Scale::Probability, 2);
        let inequalities = if has_cutoff {
            // A row at a stated cut-off gets the second class. Without one, a tie goes to the first.
            let (cutoff, tie_goes_to) = settings.cutoff.map_or((0.5, 0), |cutoff| (cutoff, 1));
            let room = if wanted == 1 { 1.0 - cutoff } else { cutoff };
            // Where each row wants the other class, the margin must leave room on both sides.
            require(
                margin <= room,
                "safety_margin",
                margin,
                format_args!("at most {room:.6}, as no probability is further beyond the cut-off"),
            )?;
            let (plus, minus, least) = match wanted {
                1 => (Some(1), None, cutoff + margin),
                _ => (None, Some(1), margin - cutoff),
            };
            vec![Inequality {
                plus,
                minus,
                least,
                is_strict: margin == 0.0 && wanted != tie_goes_to,
            }]
        } else {
            let beating = |other| Inequality {
                plus: Some(wanted),
                minus: Some(other),
                least: margin,
                is_strict: margin == 0.0 && other < wanted,
            };
            (0..classes).filter(|&other| other != wanted).map(beating).collect()
        };
        let is_about_rank = !has_cutoff && margin == 0.0;
        Ok(Self { output: wanted, inequalities, is_about_rank, safety_margin: margin, scale })
    }

    fn of_range(output: usize, [low, high]: Ends, margin: f64) -> Result<Self> {
        let show = |end: Option<f64>| end.map_or("open".into(), |end| end.to_string());
        let given = format!("{} to {}", show(low), show(high));
        let mut ends = [low, high].into_iter().flatten().peekable();
        let is_bounded = ends.peek().is_some() && ends.all(f64::is_finite);
        require(
            is_bounded,
            "target_range",
            &given,
            "closed at one end or both, by a finite number",
        )?;
        let width = high.unwrap_or(f64::INFINITY) - low.unwrap_or(f64::NEG_INFINITY);
        require(width >= 0.0, "target_range", &given, "from a lower value to a higher one")?;
        require(
            width >= 2.0 * margin,
            "safety_margin",
            margin,
            "at most half the width of target_range",
        )?;
        let bound = |plus, minus, least| Inequality { plus, minus, least, is_strict: false };
        let above = low.map(|low| bound(Some(output), None, low + margin));
        let below = high.map(|high| bound(None, Some(output), margin - high));
        let inequalities = above.into_iter().chain(below).collect();
        Ok(Self {
            output,
            inequalities,
            is_about_rank: false,
            safety_margin: margin,
            scale: Scale::Value,
        })
    }

    pub fn is_met(&self, scores: &[f64]) -> bool {
        let holds = |own: &Inequality| {
            own.excess(|output| scores[output]) >= if own.is_strict { TIE } else { 0.0 }
        };
        self.inequalities.iter().all(holds)
    }

    /// How far the scores are beyond the goal, or short of it. It only guides the search, and so takes
    /// probabilities as logarithms, on which most models are nearer to a sum.
    pub fn lead(&self, scores: &[f64]) -> f64 {
        let log = |probability: f64| probability.max(1e-300).ln();
        let logit = |probability: f64| log(probability) - log(1.0 - probability);
        let lead = |own: &Inequality| match (self.scale, own.plus, own.minus) {
            (Scale::Probability, Some(plus), Some(minus)) => {
                log(scores[plus]) - log(scores[minus] + own.least)
            }
            (Scale::Probability, Some(second), None) => logit(scores[second]) - logit(own.least),
            (Scale::Probability, None, Some(second)) => logit(-own.least) - logit(scores[second]),
            _ => own.excess(|output| scores[output]),
        };
        self.inequalities.iter().map(lead).fold(f64::INFINITY, f64::min)
    }
}

impl Inequality {
    fn excess(&self, score: impl Fn(usize) -> f64) -> f64 {
        self.plus.map_or(0.0, &score) - self.minus.map_or(0.0, &score) - self.least
    }
}
