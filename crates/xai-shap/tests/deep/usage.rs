//! What a caller can rely on besides the values.

use xai_shap::{
    Activation, DeepShap, Error, ExplainOptions, Explainer, Link, Monitor, Network, Record, Stop,
    Table, TreeLink, WarningKind,
};

use crate::random::Random;

fn classifier(reference_rows: usize) -> (Network, Table) {
    let random = &mut Random::new("usage");
    let data = random.table(reference_rows, 4);
    (random.network(&data, &[9, 3], Activation::Tanh, TreeLink::Softmax), data)
}

#[test]
fn a_result_says_that_it_is_approximate() {
    let (network, data) = classifier(10);
    let result = DeepShap::new(&network, &data).unwrap().explain(data.row(0)).unwrap();
    assert_eq!((&*result.run.method, result.run.stop), ("deep-shap", Stop::Finished));
    assert!(result.features.iter().all(|f| f.std_error.is_none() && f.interval().is_none()));
    assert!(result.to_string().contains("approximate\nwarning: Deep SHAP approximates"));
    let stored = Record::from_json(&Record::new(0, result).to_json()).unwrap();
    assert!(stored.explanation.run().has_warning(WarningKind::Approximate));
}

#[test]
fn threads_batches_and_saving_change_no_bit() {
    let (network, data) = classifier(900);
    let rows = data.select(0..70).unwrap();
    let shap = DeepShap::new(&network, &data).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| shap.explain_batch(&rows).unwrap())
    };
    let together = on(1);
    assert_eq!(on(5), together);
    assert_eq!(shap.explain(rows.row(45)).unwrap(), together[45]);
    for (outputs, predicted) in shap.explain_all_outputs(&rows).unwrap().iter().zip(&together) {
        assert!(outputs.contains(predicted));
        assert!(outputs.iter().all(|output| output.prediction <= predicted.prediction));
    }
    let mut saved = Vec::new();
    shap.save(&mut saved).unwrap();
    assert_eq!(DeepShap::load(&saved[..]).unwrap().explain_batch(&rows).unwrap(), together);
}

#[test]
fn a_run_reports_its_progress_and_can_be_cancelled() {
    let (network, data) = classifier(200);
    let (shap, monitor) = (DeepShap::new(&network, &data).unwrap(), Monitor::new());
    let options = ExplainOptions::default().monitor(monitor.clone());
    assert_eq!(shap.explain_rows(&data, &options).unwrap().len(), 200);
    assert_eq!(monitor.progress().rows_explained, 200);
    monitor.cancel();
    assert!(matches!(shap.explain_rows(&data, &options), Err(Error::Cancelled)));
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let (network, data) = classifier(10);
    let mut cells = data.values().to_owned();
    cells[[6, 2]] = f64::NAN;
    let gappy = Table::new(data.schema().clone(), cells).unwrap();
    let (shap, empty) = (DeepShap::new(&network, &data).unwrap(), data.select([]).unwrap());
    for (error, cause) in [
        (shap.explain_batch(&gappy).err(), "row 6, column \"x2\": it is missing"),
        (DeepShap::new(&network, &gappy).err(), "row 6, column \"x2\": it is missing"),
        (shap.explain_batch(&empty).err(), "has no rows"),
        (DeepShap::new(&network, &empty).err(), "has no rows"),
        (DeepShap::new(&network, &Random::new("").table(2, 3)).err(), "expected 4 columns"),
        (DeepShap::builder().target("7").build(&network, &data).err(), "target is"),
        (DeepShap::builder().link(Link::Logit).build(network.margins(), &data).err(), "log-odds"),
    ] {
        assert!(error.as_ref().is_some_and(|e| e.to_string().contains(cause)), "{error:?}");
    }
}
