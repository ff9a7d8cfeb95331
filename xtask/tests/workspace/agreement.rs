//! Whether a result of today agrees with the one that a release gave.
//!
//! A later release may add fields, settings and warnings, and may improve a sampler. So exact
//! figures must stay to 1e-12, and sampled ones within the error that the release stated for them.
//! The command line's tests use this file too, and `crates/xai-py/tests/agreement.py` has the same
//! rules for Python.

use std::{collections::BTreeSet, env, f64::consts::SQRT_2, fs, path::Path};

use serde_json::Value;

/// Two independent estimates differ by more than four standard deviations about once in 16,000.
/// The deviation of their difference is √2 times the standard error of one.
const STANDARD_ERRORS: f64 = 4.0 * SQRT_2;

/// The fields of a finding that state no error, and that another sampler may change.
const UNSTATED: [&str; 7] = [
    "format_version",
    "individual",
    "interval_over",
    "omissions",
    "rule_sets",
    "run",
    "unrealistic_shares",
];

/// Compares named results with the JSON lines in `file`. With `XAI_RECORD` set, it first writes
/// that file if there is none.
pub fn assert_all_agree(results: &[(String, Value)], file: &Path) {
    if env::var_os("XAI_RECORD").is_some() && !file.exists() {
        let lines = results.iter().map(|result| serde_json::to_string(result).unwrap() + "\n");
        fs::write(file, String::from_iter(lines)).unwrap();
    }
    let lines = fs::read_to_string(file).unwrap();
    assert_eq!(results.len(), lines.lines().count());
    for ((name, now), line) in results.iter().zip(lines.lines()) {
        let (_, then): (String, Value) = serde_json::from_str(line).unwrap();
        assert_agrees(now, &then, name);
    }
}

/// Compares any JSON, in which there may be records. `place` names it in a failure.
pub fn assert_agrees(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (_, Value::Object(fields)) if fields.contains_key("format_version") => {
            let pair = Pair { now, then, place: place.into() };
            if fields.contains_key("scope") { pair.finding() } else { pair.record() }
        }
        (Value::Object(now), Value::Object(then)) => {
            for (name, then) in then {
                let now = now.get(name).unwrap_or_else(|| panic!("{place} has lost {name}"));
                assert_agrees(now, then, &format!("{place}.{name}"));
            }
        }
        (Value::Array(now), Value::Array(then)) => {
            assert_eq!(now.len(), then.len(), "the length of {place}");
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_agrees(now, then, &format!("{place}[{index}]"));
            }
        }
        (_, Value::Number(_)) => Pair { now, then, place: place.into() }.within(0.0),
        _ => assert_eq!(now, then, "{place}, now and in the release"),
    }
}

/// The same part of today's record and of the release's.
struct Pair<'a> {
    now: &'a Value,
    then: &'a Value,
    place: String,
}

impl Pair<'_> {
    fn at(&self, pointer: &str) -> Self {
        let place = format!("{}/{pointer}", self.place);
        let [now, then] = [self.now, self.then].map(|side| {
            side.pointer(&format!("/{pointer}")).unwrap_or_else(|| panic!("{place} is missing"))
        });
        Self { now, then, place }
    }

    fn same(&self, names: &str) {
        for part in names.split(' ').map(|name| self.at(name)) {
            assert_agrees(part.now, part.then, &part.place);
        }
    }

    fn same_if_stored(&self, names: &str) {
        names.split(' ').filter(|name| self.then.get(name).is_some()).for_each(|n| self.same(n));
    }

    fn within(&self, error: f64) {
        let Self { now, then, place } = self;
        let tolerance = error + 1e-12 * number(then).abs().max(1.0);
        let is_near = now.as_f64().is_some_and(|now| (now - number(then)).abs() <= tolerance);
        assert!(is_near, "{place} is {now}, and the release gave {then} ± {tolerance:e}");
    }

    fn record(&self) {
        self.then.as_object().unwrap().keys().for_each(|name| _ = self.at(name));
        self.same("row kind method seed settings");
        self.same_if_stored("id decision");
        if self.then["kind"] == "anchor" {
            return self.anchor();
        }
        self.same("output scale prediction");
        if self.then["kind"] == "counterfactual" {
            return self.counterfactual();
        }
        assert_eq!(list(&self.now["features"]).len(), list(&self.then["features"]).len());
        if self.then["stop"] == "exact" {
            self.same("stop base features");
            let [now, then] = [self.now, self.then].map(|side| texts(&side["warnings"], &["kind"]));
            assert!(now.is_superset(&then), "{} has lost one of {then:?}", self.place);
        } else if self.then["kind"] == "surrogate" {
            self.surrogate();
        } else {
            self.same("base");
            self.sampled_features();
        }
    }

    /// Returns the sum of the features' tolerances, which bounds the error of any sum of them.
    fn sampled_features(&self) -> f64 {
        let mut total = 0.0;
        for index in 0..list(&self.then["features"]).len() {
            let feature = self.at(&format!("features/{index}"));
            feature.same("name value");
            // Deep SHAP states no error, and samples nothing.
            let margin = feature.then["margin_of_error"].as_f64().unwrap_or(0.0);
            let error = STANDARD_ERRORS * margin / 1.96;
            feature.at("attribution").within(error);
            total += error;
        }
        total
    }

    fn surrogate(&self) {
        // The fit is measured on a fifth as many samples as are fitted. The standard error of an
        // R² from n samples is at most about 2 (1 − R²) / √n.
        let held_out = number(&self.then["fidelity"]["effective_samples"]) / 5.0;
        let fit = self.at("fidelity/held_out_r2");
        fit.within(STANDARD_ERRORS * 2.0 * (1.0 - number(fit.then)) / held_out.sqrt());
        if self.then["surrogate"].get("tree").is_some() {
            // A tree states no errors, so only its most important feature is compared.
            return self.same("surrogate/tree/importances/0/0");
        }
        let error = self.sampled_features();
        self.at("base").within(error);
        self.at("local_prediction").within(error);
        if self.then["surrogate"].get("additive").is_some() {
            // Another sampler may choose other steps, so the attributions stand for the curves.
            return;
        }

        let terms = self.at("surrogate/linear/terms");
        for then in list(terms.then) {
            let place = format!("{}/{}", terms.place, then["feature"]);
            let now = list(terms.now).iter().find(|now| now["feature"] == then["feature"]);
            let term =
                Pair { now: now.unwrap_or_else(|| panic!("{place} is missing")), then, place };
            term.same("basis");
            // A term has only a standard error, so it takes its feature's ratio of margin to error.
            let mut features = list(&self.then["features"]).iter();
            let feature = features.find(|feature| feature["name"] == then["feature"]).unwrap();
            let ratio = number(&feature["margin_of_error"]) / number(&feature["std_error"]) / 1.96;
            term.at("weight").within(STANDARD_ERRORS * ratio.max(1.0) * number(&then["std_error"]));
        }
    }

    fn anchor(&self) {
        self.same("label status base_rate");
        self.same_if_stored("measured_on");
        let Self { now, then, place } = self;
        let [now_rule, then_rule] =
            [now, then].map(|side| texts(&side["conditions"], &["feature", "op"]));
        assert_eq!(now_rule, then_rule, "the rule of {place}, now and in the release");
        let parts = ["feature", "op", "value"];
        if texts(&now["conditions"], &parts) == texts(&then["conditions"], &parts) {
            let bounds =
                |side: &Value| ["precision_lower", "precision_upper"].map(|b| number(&side[b]));
            let ([lower, upper], [then_lower, then_upper]) = (bounds(now), bounds(then));
            assert!(lower <= then_upper && then_lower <= upper, "the bounds of {place} have moved");
            self.at("precision").within(SQRT_2 * (then_upper - then_lower));
            return self.same("coverage covered_rows reference_precision");
        }
        // Another sampler may settle on other thresholds, if they cover about as many rows. The
        // status then vouches for the precision.
        let (share, covered) = (number(&then["coverage"]), number(&then["covered_rows"]));
        let std_error = share * ((1.0 - share) / covered.max(1.0)).sqrt();
        self.at("coverage").within(STANDARD_ERRORS * std_error);
    }

    /// Several changes may cost the same, so only the best one's cost is compared. What was proved
    /// must stay, and what was only found may get cheaper.
    fn counterfactual(&self) {
        self.same("features");
        self.same_if_stored("label target_range");
        match self.then["status"].as_str().unwrap() {
            "optimal" => self.same("status answers/0/cost"),
            "found" => {
                let Pair { now, then, place } = self.at("answers/0/cost");
                assert!(number(now) <= number(then) + 1e-12, "{place} rose from {then} to {now}");
            }
            "not_found" => {}
            _ => self.same("status"),
        }
    }

    /// Compares a finding or any part of one. Each estimate must stay within its interval's error.
    fn finding(&self) {
        match self.then {
            Value::Object(fields) if fields.contains_key("interval") => {
                let width = fields["interval"].as_array().map(|e| number(&e[1]) - number(&e[0]));
                self.at("value").within(STANDARD_ERRORS * width.unwrap_or(0.0) / 2.0 / 1.96);
            }
            Value::Object(fields) => {
                let parts = fields.keys().map(|name| (name, self.at(name)));
                let stated = parts.filter(|(name, _)| !UNSTATED.contains(&name.as_str()));
                stated.for_each(|(_, part)| part.finding());
            }
            Value::Array(entries) => {
                assert_eq!(list(self.now).len(), entries.len(), "the length of {}", self.place);
                for (index, then) in entries.iter().enumerate() {
                    let place = format!("{}/{index}", self.place);
                    // Features are listed by size, so a sampler may swap two that are close.
                    let now = match subject_of(then) {
                        Some(name) => list(self.now).iter().find(|n| subject_of(n) == Some(name)),
                        None => self.now.get(index),
                    };
                    let now = now.unwrap_or_else(|| panic!("{place} is missing"));
                    Pair { now, then, place }.finding();
                }
            }
            _ => assert_agrees(self.now, self.then, &self.place),
        }
    }
}

/// The feature, or the pair of features, that an entry of a finding's list is about.
fn subject_of(entry: &Value) -> Option<&Value> {
    entry.get("feature").or(entry.get("features").filter(|names| names[0].is_string()))
}

/// These fields of each object in a list, in no order.
fn texts(objects: &Value, fields: &[&str]) -> BTreeSet<Vec<String>> {
    let text = |object: &Value| Vec::from_iter(fields.iter().map(|&name| object[name].to_string()));
    list(objects).iter().map(text).collect()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
