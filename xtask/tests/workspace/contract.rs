//! Every method notices a model that has changed or is random, and says which model it explained.

use std::cell::{Cell, RefCell};

use rand::RngExt;
use xai_anchors::Anchors;
use xai_core::{
    ChangeStatus, Error, ExplainOptions, Explanation, FnModel, InputFn, Model, Outputs, Record,
    Status, Stop, Table, WarningKind, internal::random::StreamKey, ndarray::ArrayView2,
    text::TextMasker,
};
use xai_eval::Faithfulness;
use xai_lime::{Lime, SubmodularPick};
use xai_report::HtmlReport;
use xai_shap::Shap;

use crate::battery::{Method, applicants, lender};

/// A model of the applicants whose margin is changed by `change`, which also gets the whole batch.
fn changed(change: impl Fn(f64, ArrayView2<'_, f64>) -> f64) -> impl Model {
    FnModel::new(Outputs::margins(["declined", "approved"]), move |rows: ArrayView2<'_, f64>| {
        rows.column(1).mapv(|age| change(age / 20.0 - 2.0, rows))
    })
}

fn coin(chance: f64) -> impl Fn() -> f64 {
    let stream = RefCell::new(StreamKey::new(0, "coin").stream());
    move || f64::from(stream.borrow_mut().random_bool(chance))
}

#[track_caller]
fn assert_claims_nothing(found: &Explanation) {
    assert!(found.run().has_warning(WarningKind::RandomModel), "{found}");
    assert_ne!(found.run().stop, Stop::Exact);
    if let Explanation::Anchor(anchor) = found {
        assert!(!matches!(anchor.status, Status::Certified | Status::NoConditionNeeded));
        assert_eq!((anchor.precision_lower, anchor.precision_upper), (0.0, 1.0));
    } else if let Explanation::Counterfactual(own) = found {
        assert!(!matches!(own.status, ChangeStatus::Optimal | ChangeStatus::Impossible));
        assert_eq!(own.lower_bound, None);
    } else {
        let features = &found.attribution().unwrap().features;
        assert!(features.iter().all(|f| f.std_error.is_none() && f.margin_of_error.is_none()));
        assert!(!found.to_string().contains("(se "), "{found}");
    }
}

#[test]
fn a_model_that_changes_is_refused_unless_the_check_is_off() {
    let (data, shift) = (applicants(), Cell::new(0.0));
    let (model, rows) = (changed(|margin, _| margin + shift.get()), data.select([0]).unwrap());
    for method in Method::all() {
        shift.set(0.0);
        let explainer = method.build(&model, &data).unwrap();
        let explain =
            |check| explainer.explain_rows(&rows, &ExplainOptions::default().check(check));
        assert_eq!(explain(true).unwrap(), explain(false).unwrap());
        shift.set(0.01);
        assert!(matches!(explain(true), Err(Error::ModelChanged)), "{method:?}");
        assert!(explain(false).is_ok());
    }
    let (anchors, metric) =
        (Anchors::new(&model, &data).unwrap(), Faithfulness::new(&model, &data));
    shift.set(1.0);
    assert!(matches!(anchors.score(&Default::default(), "approved"), Err(Error::ModelChanged)));
    assert!(matches!(metric.unwrap().random_curves(&rows), Err(Error::ModelChanged)));
}

#[test]
fn a_change_is_not_hidden_by_an_offset_another_output_an_outlier_or_its_rarity() {
    let flags = (0..500).map(|row| i32::from(row == 77));
    let data = Table::builder().integer("x", 0..500).integer("flag", flags).build().unwrap();
    let rows = Table::from_rows(data.schema().clone(), [[1.0, 0.0], [1e9, 0.0]]).unwrap();
    type Outcome = fn(f64, f64, f64) -> [f64; 2];
    let models: [Outcome; 3] = [
        |x, _, refit| [1e9 + x / 7.0 + refit; 2],
        |x, _, refit| [1e6 * x / 7.0, x / 700.0 + refit],
        |x, flag, refit| [x / 7.0 + flag * refit; 2],
    ];
    for outcome in models {
        let refit = Cell::new(0.0);
        let model = FnModel::new(Outputs::values(["a", "b"]), |rows: ArrayView2<'_, f64>| {
            Vec::from_iter(rows.rows().into_iter().map(|row| outcome(row[0], row[1], refit.get())))
        });
        let shap = Shap::new(&model, &data).unwrap();
        refit.set(1.0);
        assert!(matches!(shap.explain_batch(&rows), Err(Error::ModelChanged)));
    }
}

#[test]
fn fingerprints_tell_models_apart_under_an_offset_and_survive_rounding() {
    let data = applicants();
    let print = |column: usize, scale: f64| {
        let model = FnModel::new(Outputs::regression("y"), |rows: ArrayView2<'_, f64>| {
            rows.column(column).mapv(|x| (1e5 + (x * 3.0).sin()) * scale)
        });
        Shap::new(model, &data).unwrap().explain(data.row(0)).unwrap().run.fingerprint.unwrap()
    };
    assert_eq!(print(1, 1.0).mismatch(&print(1, 1.0 + 1e-6)), None);
    assert_eq!(print(1, 1.0).mismatch(&print(3, 1.0)), Some("another model"));
    assert_eq!(print(1, 1.0).mismatch(&print(1, 1.1)), Some("another model"));
}

#[test]
fn a_random_model_gets_no_error_bar_and_no_certificate() {
    let data = applicants();
    let rows = Table::from_rows(data.schema().clone(), [[6.0, 90.0, 2.0, 0.5]]).unwrap();
    let (fair, rare, away, calls) = (coin(0.5), coin(0.1), coin(0.5), Cell::new(0_u32));
    let models: [&dyn Model; 5] = [
        &changed(|margin, _| margin * fair()),
        &changed(|margin, _| margin + rare()),
        // No reference row is this old, so only the explained row shows the noise.
        &changed(|margin, _| if margin > 2.0 { margin + away() } else { margin }),
        // One draw serves a whole batch.
        &FnModel::new(Outputs::margins(["declined", "approved"]), |rows: ArrayView2<'_, f64>| {
            calls.set(calls.get() + 1);
            rows.column(1).mapv(|age| age / 20.0 - 2.0 + f64::from(calls.get() % 4 == 0))
        }),
        // Batch normalisation that was left in training mode.
        &changed(|margin, batch| margin - batch[[0, 1]] / 20.0),
    ];
    for (method, model) in
        Method::all().iter().flat_map(|method| models.map(|model| (method, model)))
    {
        let found = method.explain(model, &data, &rows).unwrap().remove(0);
        assert_claims_nothing(&found);
        assert!(Record::new(0, found).to_json().starts_with(r#"{"format_version":2"#));
    }
    let shares = Shap::new(models[0], &data).unwrap().explain_batch(&rows).unwrap();
    let refusal = Faithfulness::new(models[0], &data).unwrap().audit(&rows, &shares).unwrap_err();
    assert!(refusal.to_string().contains("no true values"));
}

#[test]
fn rounding_that_depends_on_the_batch_is_not_noise() {
    let (data, jitter) = (applicants(), coin(0.5));
    let model = changed(|margin, _| margin * (1.0 + 2e-6 * jitter()));
    for method in Method::all() {
        let found = method.explain(&model, &data, &data.select(0..3).unwrap()).unwrap();
        assert!(found.iter().all(|one| !one.run().has_warning(WarningKind::RandomModel)));
    }
}

#[test]
fn a_random_model_of_texts_is_noticed_too() {
    let (masker, fair) = (TextMasker::builder().build("a good film").unwrap(), coin(0.5));
    let model = InputFn::new(Outputs::probabilities(["bad", "good"]), |texts: &[String]| {
        Vec::from_iter(
            texts.iter().map(|text| f64::from(text.contains("good")) * (0.9 - fair() / 5.0)),
        )
    });
    assert_claims_nothing(&Shap::builder().explain_masked(&model, &masker).unwrap().into());
    assert_claims_nothing(&Lime::builder().explain_masked(&model, &masker).unwrap().into());
    assert_claims_nothing(&Anchors::builder().explain_masked(&model, &masker).unwrap().into());
}

#[test]
fn records_are_pooled_only_if_they_are_of_one_model_and_reference() {
    let data = Table::builder().integer("years", 0..80).integer("age", 0..80).build().unwrap();
    let (rows, reversed) = (data.select([3]).unwrap(), data.select((0..data.len()).rev()).unwrap());
    // These two have the same mean and the same base rate over the reference rows.
    let (own, other) = (changed(|m, _| m + 0.025), changed(|m, _| -m - 0.025));
    for method in Method::all() {
        let record = |model: &dyn Model, data: &Table| {
            let json =
                Record::new(0, method.explain(model, data, &rows).unwrap().remove(0)).to_json();
            Record::from_json(&json).unwrap()
        };
        let (first, mut page) = (record(&own, &data), HtmlReport::new("Loans"));
        page.push(&first).unwrap();
        page.push(&record(&own, &reversed)).unwrap();
        let stranger = record(&other, &data);
        assert!(
            page.push(&stranger).unwrap_err().to_string().contains("another model"),
            "{method:?}"
        );
        assert!(page.push(&record(&own, &data.select(1..80).unwrap())).is_err());
        if let Some((first, stranger)) =
            first.explanation.attribution().zip(stranger.explanation.attribution())
        {
            assert!(SubmodularPick::new(1).among([first, stranger]).is_err());
        }
    }
}

#[test]
fn the_check_adds_two_small_calls() {
    let data = applicants();
    let spent = |check| {
        let monitor = xai_core::Monitor::new();
        let lime = Lime::builder().check(check).build(lender(), &data).unwrap();
        lime.with_monitor(monitor.clone()).explain_batch(&data).unwrap();
        (monitor.progress().model_calls, monitor.progress().model_rows)
    };
    let ((calls, rows), (checked_calls, checked_rows)) = (spent(false), spent(true));
    assert_eq!(checked_calls, calls + 2);
    assert!(checked_rows <= rows + 64 + 17);
}
