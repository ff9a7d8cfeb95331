//! The declarations of the settings, from which flags and their help are made.

use serde_json::json;
use xai_methods::{Method, Request};

#[test]
fn every_flag_is_a_setting_whose_help_stands_alone() {
    for method in Method::ALL {
        let settings = method.settings();
        for flag in method.flags() {
            assert!(settings.iter().any(|setting| setting.name == *flag), "{method}: {flag}");
        }
        for setting in settings {
            assert!(setting.help.ends_with('.') && !setting.help.contains('['), "{setting:?}");
        }
    }
}

#[test]
fn a_value_of_the_wrong_type_is_told_what_would_do() {
    for (name, value, expected) in [
        ("budget", json!(1.5), "a whole number, from 61 to 12,000,001"),
        ("seed", json!(-1), "a whole number from 0"),
        ("ridge", json!("much"), "at least 0"),
        ("fresh_samples", json!(1), "true or false"),
        ("sampling", json!("edges"), r#"one of ["quartiles", "deciles", "entropy", "gaussian"]"#),
    ] {
        let error = Request::new(Method::Lime).with(name, value).unwrap_err().to_string();
        assert!(
            error.starts_with(name) && error.contains(&format!("must be {expected}")),
            "{error}"
        );
    }
}
