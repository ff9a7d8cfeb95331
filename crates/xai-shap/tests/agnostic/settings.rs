//! What is refused, and what people read.

use xai_shap::{Error, Estimator, FnModel, Link, Outputs, Shap, ShapBuilder, Table, Target};

use crate::oracle::{explain, regression, uniform, with};

#[test]
fn settings_out_of_range_are_named() {
    let data = uniform(100, 10, 0);
    let refusal = |settings: ShapBuilder| {
        settings.build(regression(|x| x[0]), &data).err().unwrap().to_string()
    };
    assert_eq!(
        refusal(Shap::builder().budget(20)),
        "budget is 20, but must be at least 145 for this data"
    );
    assert!(refusal(Shap::builder().budget(0)).starts_with("budget is 0"));
    assert!(refusal(Shap::builder().target_error(f64::NAN)).starts_with("target_error is NaN"));
    assert!(refusal(Shap::builder().link(Link::Logit)).contains("need probabilities"));
    assert!(refusal(Shap::builder().target("z")).contains(r#"one of ["y"]"#));
    assert!(refusal(Shap::builder().target(Target::Predicted)).contains("no predicted class"));
}

#[test]
fn exact_values_are_refused_and_never_quietly_sampled() {
    let refusal = |settings: ShapBuilder, features| {
        let shap = settings.build(regression(|x| x[0]), &uniform(10, features, 0)).unwrap();
        let Err(Error::Unsupported(cause)) = shap.explain(vec![0.0; features]) else { panic!() };
        cause
    };
    assert!(refusal(with(Estimator::Exact), 70).contains("limited to 20"));
    assert!(refusal(with(Estimator::Exact).budget(140), 4).contains("141 model rows"));
}

#[test]
fn printed_exact_values() {
    let data = Table::builder()
        .integer("age", [25, 40, 61])
        .categorical("job", [Some("clerk"), Some("nurse"), None])
        .build()
        .unwrap();
    let model = FnModel::new(Outputs::probabilities(["declined", "approved"]), |rows| {
        rows.rows()
            .into_iter()
            .map(|row| row[0] / if row[1] == 1.0 { 70.0 } else { 100.0 })
            .collect::<Vec<_>>()
    });
    insta::assert_snapshot!(Shap::new(&model, &data).unwrap().explain([61.0, f64::NAN]).unwrap());
}

#[test]
fn printed_sampled_values() {
    let f = |x: &[f64]| x[0] * x[1] * x[2] + x[3].max(x[4]) + x[0];
    insta::assert_snapshot!(explain(
        Shap::builder().budget(500),
        f,
        &uniform(200, 5, 0),
        &[0.9, 0.8, -0.7, 0.5, 0.1]
    ));
}
