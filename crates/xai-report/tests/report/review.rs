//! The views of what a review finds.

use xai_core::{FnModel, Outputs, Table};
use xai_effects::{Effects, Grouping};
use xai_report::{Plot, Terminal, review::Finding, review_page};
use xai_shap::Shap;

const HOSTILE: &str = "<script>&\u{1b}[2J\"";

/// Every kind of part, of a model whose names are markup and whose outputs are of this `size`.
fn findings(size: f64) -> Vec<Finding> {
    let amounts = (0..90).map(|row| if row % 10 == 0 { f64::NAN } else { f64::from(row).exp() });
    let data = Table::builder()
        .continuous(HOSTILE, amounts)
        .categorical("kind", (0..90).map(|row| format!("{HOSTILE} of a long level {}", row % 25)))
        .integer("age", (0..90).map(|row| row % 7))
        .build()
        .unwrap();
    let model = |slope: f64| {
        FnModel::new(Outputs::margins(["no", HOSTILE]), move |rows| {
            (&rows.column(1) * slope * rows.column(2) + rows.column(0).mapv(|x| x.min(9.0)) - 40.0)
                * size
        })
    };
    let models = [model(0.5), model(1.0)];
    let [earlier, effects] = models.each_ref().map(|model| Effects::new(model, &data).unwrap());
    let shaps = models.each_ref().map(|model| Shap::new(model, &data).unwrap());
    let by = Grouping::new(HOSTILE, (0..90).map(|row| [HOSTILE, "rest"][row % 2]));
    let mut all: Vec<Finding> = vec![
        effects.joint_dependence("kind", HOSTILE).unwrap().into(),
        effects.importance((0..90).map(|row| f64::from(row % 2))).unwrap().into(),
        effects.interaction_strength().unwrap().into(),
        effects.group_gaps(&by, &shaps[1], 90).unwrap().remove(0).into(),
        effects.model_change(&earlier, [&shaps[0], &shaps[1]], 90).unwrap().into(),
    ];
    for feature in [HOSTILE, "kind", "age"] {
        all.push(effects.partial_dependence(feature).unwrap().into());
        all.push(effects.accumulated_effects(feature).unwrap().into());
    }
    all
}

#[test]
fn every_view_keeps_names_as_text_and_says_what_its_figures_rest_on() {
    for finding in [1.0, 0.0, 1e-30, 1e40].into_iter().flat_map(findings) {
        let text = Terminal::new().finding(&finding, None).unwrap();
        let flowed = Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(
            flowed.contains("Exact, on all 90 rows")
                || flowed.contains("Each 95% interval allows for"),
            "{text}"
        );
        let page = review_page(&finding, HOSTILE, &[HOSTILE.into()]).unwrap();
        assert!(!page.contains("<script") && !(page + &text).contains('\u{1b}'));
        for plot in [Plot::new(), Plot::new().size(1920, 1080)] {
            let svg = plot.finding(&finding, None).unwrap().to_string();
            assert!(!svg.contains("NaN") && !svg.contains("inf "), "{svg}");
            roxmltree::Document::parse(&svg).unwrap();
        }
    }
}

#[test]
fn a_damaged_finding_or_an_unknown_output_is_an_error() {
    let Finding::PartialDependence(curve) = findings(1.0).remove(5) else { panic!() };
    let (mut short, mut infinite) = (curve.clone(), curve.clone());
    short.row_shares.pop();
    infinite.individual[0].values[0][1] = f64::INFINITY;
    for damaged in [short, infinite].map(Finding::from) {
        assert!(
            Plot::new().finding(&damaged, None).is_err() && review_page(&damaged, "", &[]).is_err()
        );
    }
    let error = Plot::new().finding(&curve.into(), Some("maybe")).unwrap_err();
    assert!(error.to_string().starts_with("target is \"maybe\""));
}
