//! Tables so wide that their features are screened first, against the search that tries them all.

use xai_anchors::{Anchor, Anchors, Status, Table, ndarray::s};

use crate::{explain, uniform};

fn features(anchor: &Anchor) -> Vec<&str> {
    let mut names = Vec::from_iter(anchor.effects.iter().map(|effect| &*effect.feature));
    names.sort_unstable();
    names
}

#[test]
fn screening_finds_the_rule_that_trying_every_condition_does() {
    let wide = uniform(1000, 400);
    let narrow = Table::from_array(wide.values().slice(s![.., ..40]).to_owned()).unwrap();
    let models: [fn(&[f64]) -> bool; 4] = [
        |x| x[7] > 0.5 && x[21] > 0.3 && x[39] > 0.6,
        |x| x[7] > 0.8 || x[21] > 0.95,
        // Neither column helps alone, or on average.
        |x| (x[7] > 0.5) == (x[21] > 0.5),
        // The quartiles miss so narrow a band.
        |x| (x[7] - 0.9).abs() < 0.02 && (x[21] - 0.9).abs() < 0.02,
    ];
    for model in models {
        let screened = explain(Anchors::builder(), model, &wide, &[0.9; 400]);
        let plain = explain(Anchors::builder(), model, &narrow, &[0.9; 40]);
        assert_eq!((screened.status, plain.status), (Status::Certified, Status::Certified));
        assert_eq!(features(&screened), features(&plain));
        assert!((screened.coverage - plain.coverage).abs() < 0.02, "{screened}\n{plain}");
    }
}

#[test]
fn the_model_rows_do_not_grow_with_the_width() {
    let model = |x: &[f64]| x[7] > 0.5 && x[121] > 0.3;
    let [fewer, more] = [150, 1200]
        .map(|width| explain(Anchors::builder(), model, &uniform(300, width), &vec![0.9; width]));
    assert_eq!(features(&more), ["x121", "x7"]);
    assert!(more.run.model_rows < 2 * fewer.run.model_rows, "{fewer}\n{more}");
    assert_eq!(more.run.settings["budget"], "640000");
}

#[test]
fn a_wide_table_keeps_to_a_small_budget_and_to_the_excluded_features() {
    let (data, model) = (uniform(300, 200), |x: &[f64]| x[7] > 0.5 || x[121] > 0.7);
    for budget in [1000, 20_000] {
        let settings = Anchors::builder().budget(budget).exclude(["x7"]);
        let anchor = explain(settings, model, &data, &[0.9; 200]);
        assert!(anchor.run.model_rows <= budget && !features(&anchor).contains(&"x7"), "{anchor}");
        assert!(budget == 1000 || features(&anchor) == ["x121"], "{anchor}");
    }
}
