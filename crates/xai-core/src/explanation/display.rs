//! Explanations as a few plain lines, for programs that depend on one explainer alone.

use std::fmt::{Display, Formatter, Result};

use crate::{
    Anchor, Attribution, Basis, Counterfactual, Explanation, Run, Stop, Surrogate, SurrogateModel,
    Value, WarningKind,
    internal::text::{
        class_name, decimals_for, level_of, printable, quantity, short_r2, short_value,
    },
    internal::weights::is_weighted,
};

impl Display for Attribution {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let digits = decimals_for(self.values());
        write_heading(f, self, digits)?;
        writeln!(f, ", from a base of {:.digits$}", self.base)?;
        let lines = self.ranked().into_iter().map(|feature| {
            let label = labelled(&feature.name, &feature.value);
            let margin = feature.margin_of_error.filter(|&margin| margin > 0.0);
            let margin = margin.map(|margin| format!(" ± {margin:.digits$}")).unwrap_or_default();
            (label, format!("{:+.digits$}{margin}", feature.attribution + 0.0))
        });
        write_aligned(f, lines)?;
        self.run.fmt(f)
    }
}

impl Display for Surrogate {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let digits = decimals_for(self.attribution.values());
        write_heading(f, &self.attribution, digits)?;
        let (local, r2) = (self.local_prediction, short_r2(self.fidelity.held_out_r2));
        writeln!(f, "; the surrogate gives {local:.digits$}, held-out R² {r2}")?;
        write_model(f, self, digits)?;
        self.attribution.run.fmt(f)
    }
}

impl Display for Anchor {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{}: {}", class_name(&self.label), self.status)?;
        if self.rule.conditions().is_empty() {
            writeln!(f, "  for any row")?;
        } else {
            writeln!(f, "  if {}", self.rule)?;
        }
        // Bounds are rounded outwards, so that the printed ones are true as well.
        let lower = (self.precision_lower * 1e3).floor() / 1e3;
        let upper = (self.precision_upper * 1e3).ceil() / 1e3;
        let (precision, base_rate) = (self.precision, self.base_rate);
        writeln!(
            f,
            "  precision {precision:.3} ({lower:.3} to {upper:.3}), base rate {base_rate:.3}"
        )?;
        if !self.measured_on.is_samples() {
            write!(f, "  on {} {}s", self.precision_samples, self.measured_on.noun())?;
            if let Some(independent) = self.independent_precision {
                write!(f, "; {independent:.3} with features redrawn independently")?;
            }
            writeln!(f)?;
        }
        write!(f, "  coverage {:.3}", self.coverage)?;
        if is_weighted(&self.run) {
            write!(f, " by weight")?;
        }
        match self.reference_precision {
            Some(real) => {
                writeln!(f, ": {} reference rows, with precision {real:.3}", self.covered_rows)?
            }
            None => writeln!(f)?,
        }
        self.run.fmt(f)
    }
}

impl Display for Counterfactual {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "to get {}: {}", self.wanted(), self.status)?;
        for (place, answer) in self.answers.iter().enumerate() {
            let or = if place > 0 { "or " } else { "" };
            writeln!(f, "  {or}{answer} (cost {:.3})", answer.cost)?;
        }
        self.run.fmt(f)
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Attribution(attribution) => attribution.fmt(f),
            Self::Surrogate(surrogate) => surrogate.fmt(f),
            Self::Anchor(anchor) => anchor.fmt(f),
            Self::Counterfactual(found) => found.fmt(f),
        }
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.decision.iter().try_for_each(|decision| writeln!(f, "{decision}"))?;
        let rows = if self.model_rows == 1 { "row" } else { "rows" };
        write!(f, "{}, {} model {rows}, ", printable(&self.method), self.model_rows)?;
        match self.stop {
            Stop::Exact => write!(f, "exact")?,
            _ if self.has_warning(WarningKind::Approximate) => write!(f, "approximate")?,
            _ => write!(f, "seed {}", self.seed)?,
        }
        if is_weighted(self) {
            write!(f, ", weighted reference")?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}

fn write_heading(f: &mut Formatter<'_>, attribution: &Attribution, digits: usize) -> Result {
    let Attribution { output, scale, prediction, .. } = attribution;
    write!(f, "{} is {prediction:.digits$}", quantity(output, *scale))
}

fn write_model(f: &mut Formatter<'_>, surrogate: &Surrogate, digits: usize) -> Result {
    let has_errors = !surrogate.attribution.run.has_warning(WarningKind::RandomModel);
    match &surrogate.model {
        SurrogateModel::Linear(linear) => {
            let terms = linear.terms.iter().map(|term| {
                let error = has_errors.then(|| format!(" (se {:.digits$})", term.std_error));
                let weight = format!("{:+.digits$}{}", term.weight, error.unwrap_or_default());
                match &term.basis {
                    Basis::Holds(rule) => (rule.to_string(), weight),
                    Basis::Standardised { column, .. } => {
                        let unit = short_value(&term.unit_weight().into());
                        (printable(column).into(), format!("{weight} per sd, {unit} per unit"))
                    }
                }
            });
            let intercept = ("intercept".into(), format!("{:+.digits$}", linear.intercept));
            write_aligned(f, terms.chain([intercept]))
        }
        SurrogateModel::Tree(tree) => {
            let root = tree.nodes.first().map(|root| ("all samples".to_string(), root.value));
            let steps = tree.path.iter().map(|step| (step.to_string(), step.value));
            let lines = root.into_iter().chain(steps);
            write_aligned(f, lines.map(|(label, value)| (label, format!("→ {value:.digits$}"))))?;
            let shares = tree.importances.iter();
            let shares = shares.map(|(name, share)| format!("{} {share:.2}", printable(name)));
            writeln!(f, "  importance: {}", shares.collect::<Vec<_>>().join(", "))
        }
        SurrogateModel::Additive(additive) => {
            const LISTED: usize = 10;
            let ranked = surrogate.attribution.ranked();
            let (listed, rest) = ranked.split_at(LISTED.min(ranked.len()));
            let listed = listed.iter().map(|feature| {
                let error = feature.std_error.map(|error| format!(" (se {error:.digits$})"));
                let share =
                    format!("{:+.digits$}{}", feature.attribution, error.unwrap_or_default());
                (labelled(&feature.name, &feature.value), share)
            });
            let sum: f64 = rest.iter().map(|feature| feature.attribution).sum();
            let rest = (!rest.is_empty())
                .then(|| (format!("{} more", rest.len()), format!("{sum:+.digits$}")));
            let intercept = ("intercept".into(), format!("{:+.digits$}", additive.intercept));
            write_aligned(f, listed.chain(rest).chain([intercept]))
        }
    }
}

fn labelled(name: &str, value: &Value) -> String {
    format!("{} = {}", printable(name), level_of(name, &short_value(value)))
}

fn write_aligned(f: &mut Formatter<'_>, lines: impl Iterator<Item = (String, String)>) -> Result {
    // Longer labels overflow rather than push every number off the screen.
    const WIDEST_LABEL: usize = 60;
    let lines: Vec<_> = lines.collect();
    let widest = lines.iter().map(|(label, _)| label.chars().count()).max();
    let width = widest.unwrap_or(0).min(WIDEST_LABEL);
    lines.iter().try_for_each(|(label, figure)| writeln!(f, "  {label:width$}  {figure}"))
}
