//! What to do about a method's findings.

use xai_methods::{Answer, Method};

use super::findings::{Findings, Fit, Rules};

/// The distance from the Shapley values up to which sampled ones are called close.
const CLOSE: f64 = 0.1;
/// The coverage under which rules are called narrow.
const NARROW: f64 = 0.25;

pub fn advice(findings: &Findings) -> String {
    let text = match findings.answer {
        Answer::Shapley | Answer::Approximation | Answer::Contributions => {
            Some(on_values(findings))
        }
        Answer::Surrogate => findings.fit.as_ref().map(|fit| on_fit(findings, fit)),
        Answer::Change => None,
        Answer::Rule => findings.rules.as_ref().map(|rules| on_rules(findings, rules)),
    };
    let mut text = text.unwrap_or_default();
    // Poor fits are warnings too, and are told of already.
    if findings.warned_rows > findings.fit.as_ref().map_or(0, |fit| fit.poor_rows) {
        text +=
            &format!(" There are warnings on {}: read them.", rows(findings.warned_rows, findings));
    }
    if findings.gain_over_random.low <= 0.0 {
        text += " These rows do not show that it ranks features better than chance.";
    }
    text
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn rows(count: usize, findings: &Findings) -> String {
    format!("{count} of {} rows", findings.rows)
}

fn on_values(findings: &Findings) -> String {
    let Some(distance) = findings.distance_from_shapley else {
        return "The Shapley values of these rows cannot be told from 0.".into();
    };
    let away = percent(distance.value);
    if findings.answer == Answer::Contributions {
        format!(
            "It ignores your reference data, and differs from the Shapley values against it by \
             {away}. Use it to match what XGBoost or LightGBM report."
        )
    } else if findings.answer == Answer::Approximation {
        let verdict = if distance.high <= CLOSE {
            "That is close, but a single row may be further off."
        } else {
            "Use shap wherever a decision rests on the values."
        };
        format!("It is an approximation, and is off by about {away} on these rows. {verdict}")
    } else if findings.exact_rows == findings.rows && distance.low <= CLOSE {
        "Exact on every row. Use it to say how much each feature counted.".into()
    } else if distance.high <= CLOSE {
        format!("Sampled, and off by about {away}. Do not rank features whose error bars overlap.")
    } else {
        let most = percent(distance.high);
        format!(
            "It may be off by {most}. Raise --budget, or set --target-error, before you use it."
        )
    }
}

fn on_fit(findings: &Findings, fit: &Fit) -> String {
    let verdict = match fit.poor_rows {
        0 => "Use it to describe the model near a row.",
        poor if 2 * poor <= findings.rows => "Use it only on rows that have no warning.",
        _ if findings.method == Method::Lime.name() => {
            "It does not suit this model: try lime-additive."
        }
        _ => "It does not suit this model: use another method.",
    };
    format!(
        "It fits poorly on {}; the median held-out R² is {:.2}, where 1 is perfect. {verdict}",
        rows(fit.poor_rows, findings),
        fit.median_held_out_r2
    )
}

fn on_rules(findings: &Findings, rules: &Rules) -> String {
    let mut text = format!("A rule is certified for {}", rows(rules.certified_rows, findings));
    if let Some(generated) = rules.certified_on_generated_rows {
        text += &format!(" on real rows, and for {generated} more on generated rows only");
    }
    if let Some(coverage) = rules.median_coverage {
        text += &format!("; the median one covers {} of the reference rows", percent(coverage));
    }
    text += ".";
    if rules.no_condition_needed_rows > 0 {
        let needless = rows(rules.no_condition_needed_rows, findings);
        text += &format!(" The class of {needless} is so common that it needs no rule.");
    }
    let generated = rules.certified_on_generated_rows;
    if rules.certified_rows + generated.unwrap_or(0) + rules.no_condition_needed_rows
        < findings.rows
    {
        text += " Do not rely on the others; a larger --budget or a lower --precision may help.";
    }
    if generated.is_none()
        && rules.median_coverage.is_none_or(|coverage| coverage < NARROW)
        && rules.no_condition_needed_rows < findings.rows
    {
        text += " For wider rules, try --sampling realistic.";
    }
    text
}
