//! One battery of checks that every model-agnostic method passes.

use std::{cell::RefCell, fmt, thread};

use xai_anchors::AnchorsBuilder;
use xai_core::{
    AsRow, Error, ExplainOptions, Explainer, Explanation, FnModel, Model, Monitor, Outputs, Result,
    Table,
    ndarray::{Array2, ArrayView2, array},
};
use xai_counterfactuals::CounterfactualsBuilder;
use xai_lime::{LimeBuilder, SurrogateKind};
use xai_methods::Method as Registered;
use xai_shap::{Estimator, ShapBuilder};

#[derive(Debug, Clone)]
pub enum Method {
    Shap(ShapBuilder),
    Lime(LimeBuilder),
    Anchors(AnchorsBuilder),
    Counterfactuals(CounterfactualsBuilder),
}

/// Runs the same code on whichever builder a method has.
macro_rules! with_builder {
    ($method:expr, $settings:ident => $body:expr) => {
        match $method.clone() {
            Method::Shap($settings) => $body,
            Method::Lime($settings) => $body,
            Method::Anchors($settings) => $body,
            Method::Counterfactuals($settings) => $body,
        }
    };
}

impl Method {
    pub fn all() -> Vec<Self> {
        Registered::ALL.iter().flat_map(|&method| Self::variants_of(method)).collect()
    }

    /// The settings under which a method takes the battery. A new method must add its own.
    fn variants_of(method: Registered) -> Vec<Self> {
        let (shap, lime) =
            (ShapBuilder::default().budget(1500), LimeBuilder::default().samples(500));
        match method {
            Registered::Shap => vec![
                Self::Shap(ShapBuilder::default().estimator(Estimator::Exact)),
                Self::Shap(shap.clone().budget(200)),
                Self::Shap(shap.target_error(0.01)),
            ],
            // They need trees or a network, and the battery's models are closures.
            Registered::TreePath | Registered::DeepShap => Vec::new(),
            Registered::KernelShap => vec![Self::Shap(shap.estimator(Estimator::Kernel))],
            Registered::SamplingShap => vec![Self::Shap(shap.estimator(Estimator::Sampling))],
            Registered::Lime => {
                vec![Self::Lime(LimeBuilder::thesis().samples(500)), Self::Lime(lime)]
            }
            Registered::LimeTree => vec![Self::Lime(lime.surrogate(SurrogateKind::Tree))],
            Registered::LimeAdditive => vec![Self::Lime(lime.surrogate(SurrogateKind::Additive))],
            Registered::Anchors => vec![
                Self::Anchors(AnchorsBuilder::default().budget(20_000)),
                Self::Anchors(AnchorsBuilder::thesis().budget(20_000)),
            ],
            Registered::Counterfactuals => {
                vec![Self::Counterfactuals(CounterfactualsBuilder::default().budget(1000))]
            }
        }
    }

    pub fn build<'a>(&self, model: &'a dyn Model, data: &Table) -> Result<Box<dyn Explainer + 'a>> {
        with_builder!(self, settings => Ok(Box::new(settings.build(model, data)?)))
    }

    pub fn explain(
        &self,
        model: &dyn Model,
        data: &Table,
        rows: &Table,
    ) -> Result<Vec<Explanation>> {
        self.explain_with(model, data, rows, 0, 64 << 20, &Monitor::new())
    }

    fn explain_with(
        &self,
        model: &dyn Model,
        data: &Table,
        rows: &Table,
        seed: u64,
        memory: usize,
        monitor: &Monitor,
    ) -> Result<Vec<Explanation>> {
        with_builder!(self, settings => {
            let explainer = settings.seed(seed).batch_memory(memory).monitor(monitor.clone()).build(model, data)?;
            Ok(explainer.explain_batch(rows)?.into_iter().map(Into::into).collect())
        })
    }

    fn explain_one(&self, model: &dyn Model, data: &Table, row: impl AsRow) -> Result<Explanation> {
        with_builder!(self, settings => Ok(settings.build(model, data)?.explain(row)?.into()))
    }
}

/// Numbers, whole numbers, categories and missing values.
pub fn applicants() -> Table {
    let rows = || 0..80_i32;
    Table::builder()
        .continuous(
            "income",
            rows().map(|i| if i % 9 == 4 { f64::NAN } else { f64::from(i * 37 % 80) / 7.0 }),
        )
        .integer("age", rows().map(|i| 20 + i * 13 % 45))
        .categorical(
            "job",
            rows().map(|i| [Some("clerk"), Some("nurse"), Some("pilot"), None][i as usize % 4]),
        )
        .continuous("debt", rows().map(|i| f64::from(i).sin()))
        .build()
        .unwrap()
}

fn approval(rows: ArrayView2<'_, f64>) -> Vec<f64> {
    let margin = |x: xai_core::ndarray::ArrayView1<'_, f64>| {
        (x[0].max(1.0) - 5.0) * x[1] / 40.0 + 2.0 * f64::from(x[2] == 2.0) * x[3]
    };
    rows.rows().into_iter().map(|row| 1.0 / (1.0 + (-margin(row)).exp())).collect()
}

fn probabilities() -> Outputs {
    Outputs::probabilities(["declined", "approved"])
}

pub fn lender() -> impl Model + Sync + Send + Clone {
    FnModel::new(probabilities(), approval).parallel()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_same_bits_on_any_threads_alone_or_in_a_batch_and_in_any_memory() {
    let data = applicants();
    let rows = data.select([3, 4, 3, 10, 21, 7, 4, 50, 66]).unwrap();
    for method in Method::all() {
        let expected = on_threads(1, || method.explain(&lender(), &data, &rows).unwrap());
        assert_eq!((&expected[0], &expected[1]), (&expected[2], &expected[6]), "{method:?}");
        for (threads, memory, parallel) in
            [(8, 64 << 20, true), (8, 64 << 20, false), (3, 64 << 10, true), (1, 64 << 10, false)]
        {
            let found = on_threads(threads, || {
                let tied = FnModel::new(probabilities(), approval);
                let model = if parallel { tied.parallel() } else { tied };
                method.explain_with(&model, &data, &rows, 0, memory, &Monitor::new()).unwrap()
            });
            assert_eq!(found, expected, "{method:?} on {threads} threads");
        }
        for (row, expected) in rows.rows().zip(&expected) {
            assert_eq!(
                on_threads(8, || method.explain_one(&lender(), &data, row).unwrap()),
                *expected,
                "{method:?}"
            );
        }
    }
}

#[test]
fn the_common_contract_gives_the_methods_own_results_under_the_calls_monitor() {
    let (data, model) = (applicants(), lender());
    let rows = data.select(0..3).unwrap();
    for method in Method::all() {
        let (explainer, monitor) = (method.build(&model, &data).unwrap(), Monitor::new());
        let options = ExplainOptions::default().monitor(monitor.clone());
        let own = method.explain(&model, &data, &rows).unwrap();
        assert_eq!(explainer.explain_rows(&rows, &options).unwrap().concat(), own);
        assert_eq!(monitor.progress().rows_explained, 3);

        let all = explainer.explain_rows(&rows, &options.all_outputs(true)).unwrap();
        let outputs = if own[0].attribution().is_some() { 2 } else { 1 };
        assert_eq!(Vec::from_iter(all.iter().map(Vec::len)), [outputs; 3], "{method:?}");
    }
}

#[test]
fn another_seed_gives_other_samples() {
    let (data, rows) = (applicants(), applicants().select(0..6).unwrap());
    // The search for a counterfactual draws nothing unless it has more moves than it can try.
    for method in Method::all().into_iter().filter(|own| !matches!(own, Method::Counterfactuals(_)))
    {
        let numbers = |seed| {
            let found = method
                .explain_with(&lender(), &data, &rows, seed, 1 << 20, &Monitor::new())
                .unwrap();
            let exact = found[0].run().stop == xai_core::Stop::Exact;
            let numbers = found
                .iter()
                .map(|one| (one.attribution().map(|a| a.values()), one.run().model_rows));
            (numbers.collect::<Vec<_>>(), exact)
        };
        let ((first, exact), (second, _)) = (numbers(1), numbers(2));
        assert_eq!(first == second, exact, "{method:?}");
    }
}

#[test]
fn a_model_that_is_tied_to_its_thread_gets_few_large_batches_there() {
    let (data, caller) = (applicants(), thread::current().id());
    for method in Method::all() {
        let (batches, monitor) = (RefCell::new(Vec::new()), Monitor::new());
        let model = FnModel::new(probabilities(), |rows: ArrayView2<'_, f64>| {
            assert_eq!(thread::current().id(), caller);
            batches.borrow_mut().push(rows.nrows() as u64);
            approval(rows)
        });
        let mut slowest_alone = 0;
        for row in data.rows() {
            method.explain_one(&model, &data, row).unwrap();
            slowest_alone = slowest_alone.max(batches.take().len());
        }
        method.explain_with(&model, &data, &data, 0, 64 << 20, &monitor).unwrap();
        let (batches, progress) = (batches.take(), monitor.progress());
        assert!(batches.len() <= slowest_alone, "{method:?}: {} calls", batches.len());
        let expected = (80, batches.len() as u64, batches.iter().sum());
        assert_eq!((progress.rows_explained, progress.model_calls, progress.model_rows), expected);
    }
}

#[test]
fn columns_and_levels_are_matched_by_name() {
    let data = applicants();
    let shuffled = Table::builder()
        .categorical("job", ["pilot"])
        .continuous("debt", [0.5])
        .continuous("unused", [1.0])
        .continuous("age", [30.0])
        .continuous("income", [6.0])
        .build()
        .unwrap();
    for method in Method::all() {
        let expected = method.explain_one(&lender(), &data, [6.0, 30.0, 2.0, 0.5]).unwrap();
        assert_eq!(method.explain(&lender(), &data, &shuffled).unwrap(), [expected]);
    }
}

#[test]
fn a_classifier_that_gives_labels_alone_is_explained() {
    let data = applicants();
    let model = FnModel::new(Outputs::labels(["a", "b", "c"]), |rows| {
        rows.column(1).mapv(|age| (age / 18.0 - 1.0).clamp(0.0, 2.0).floor())
    });
    for method in Method::all() {
        let (method, class) = match method {
            Method::Counterfactuals(own) => (Method::Counterfactuals(own.target("a")), "a"),
            other => (other, "c"),
        };
        let found = method.explain_one(&model, &data, [6.0, 60.0, 2.0, 0.5]).unwrap();
        assert_eq!(xai_eval::top_features(&found, data.schema(), 1).unwrap(), [1], "{found}");
        let shown = found.to_string();
        assert!(
            shown.lines().next().unwrap().split([' ', ',', ':']).any(|word| word == class),
            "{found}"
        );
    }
}

#[test]
fn a_constant_model_owes_nothing_to_any_feature() {
    let (data, model) =
        (applicants(), FnModel::new(probabilities(), |rows| vec![0.7; rows.nrows()]));
    for method in Method::all() {
        let found = method.explain_one(&model, &data, data.row(0)).unwrap();
        assert_eq!(xai_eval::Complexity::of(&found).features, 0, "{found}");
        assert!(found.run().warnings.is_empty(), "{found}");
    }
}

#[test]
fn one_feature_or_one_reference_row_is_enough() {
    let model = FnModel::new(probabilities(), |rows| rows.column(0).mapv(|x| x.clamp(0.0, 1.0)));
    for method in Method::all() {
        for data in [array![[0.0], [0.2], [1.0], [0.8]], array![[0.0]]] {
            let data = Table::from_array(data).unwrap();
            let found = method.explain_one(&model, &data, [1.0]).unwrap();
            assert_eq!(xai_eval::top_features(&found, data.schema(), 1).unwrap(), [0], "{found}");
        }
    }
}

#[test]
fn bad_rows_get_a_typed_error_that_names_the_cause() {
    let (data, model) = (applicants(), lender());
    let none = data.select([]).unwrap();
    let stranger =
        Table::builder().continuous("income", [1.0]).integer("age", [30]).continuous("debt", [0.0]);
    for method in Method::all() {
        let refusal = |row: &[f64]| method.explain_one(&model, &data, row).unwrap_err();
        assert!(matches!(
            method.explain(&model, &none, &data),
            Err(Error::NoRows { what: "the reference data" })
        ));
        assert!(matches!(method.explain(&model, &data, &none), Err(Error::NoRows { .. })));
        assert!(matches!(refusal(&[1.0, 30.0]), Error::WrongWidth { expected: 4, found: 2 }));
        for (row, name) in [
            ([f64::INFINITY, 30.0, 0.0, 0.0], "income"),
            ([1.0, 30.5, 0.0, 0.0], "age"),
            ([1.0, 30.0, 3.0, 0.0], "job"),
        ] {
            assert!(matches!(refusal(&row), Error::Cell { row: 0, column, .. } if column == name));
        }
        let refusal = |rows: xai_core::TableBuilder| {
            method.explain(&model, &data, &rows.build().unwrap()).unwrap_err()
        };
        assert!(
            matches!(refusal(stranger.clone()), Error::MissingColumn { name } if name == "job")
        );
        assert!(
            refusal(stranger.clone().categorical("job", ["welder"]))
                .to_string()
                .contains("\"welder\" is not one of")
        );
        assert!(
            refusal(stranger.clone().integer("job", [1]))
                .to_string()
                .contains("holds numbers, not categories")
        );
    }
}

#[derive(Debug, PartialEq)]
struct Outage;

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the service is down")
    }
}

impl std::error::Error for Outage {}

#[test]
fn a_failing_model_gets_a_typed_error_even_in_the_middle_of_a_run() {
    type Answer = fn(usize) -> Result<Array2<f64>, Outage>;
    let faults: [(Answer, &str); 6] = [
        (|_| Err(Outage), "the model failed: the service is down"),
        (|rows| Ok(Array2::from_elem((rows, 1), f64::NAN)), "returned NaN"),
        (|rows| Ok(Array2::zeros((rows + 1, 1))), "inputs"),
        (|rows| Ok(Array2::zeros((rows, 3))), "3 columns for 2 outputs"),
        (|rows| Ok(Array2::from_elem((rows, 1), 3.0)), "declared to return probabilities"),
        (|rows| Ok(Array2::from_elem((rows, 2), 0.1)), "sum to 0.2"),
    ];
    let data = applicants();
    let is_real = |row: xai_core::ndarray::ArrayView1<'_, f64>| {
        data.rows().any(|real| real[3] == row[3] && real[1] == row[1])
    };
    for (method, (fault, expected)) in
        Method::all().iter().flat_map(|method| faults.map(|fault| (method, fault)))
    {
        let tied = FnModel::new(probabilities(), |rows: ArrayView2<'_, f64>| {
            match rows.rows().into_iter().all(is_real) {
                true => Ok(Array2::from_shape_vec((rows.nrows(), 1), approval(rows)).unwrap()),
                false => fault(rows.nrows()),
            }
        });
        for model in [tied.clone(), tied.parallel()] {
            let error = method.explain(&model, &data, &data).unwrap_err();
            assert!(error.to_string().contains(expected), "{method:?}: {error}");
            match error {
                Error::Model(own) => assert_eq!(own.downcast_ref(), Some(&Outage)),
                other => assert!(matches!(other, Error::ModelOutput(_))),
            }
        }
    }
}

#[test]
fn cancelling_stops_a_run_at_the_next_call() {
    let data = applicants();
    for method in Method::all() {
        let monitor = Monitor::new();
        let model = FnModel::new(probabilities(), |rows: ArrayView2<'_, f64>| {
            assert!(!monitor.is_cancelled());
            monitor.cancel();
            approval(rows)
        });
        assert!(matches!(
            method.explain_with(&model, &data, &data, 0, 64 << 10, &monitor),
            Err(Error::Cancelled)
        ));
    }
}

#[test]
fn a_name_cannot_send_commands_to_the_terminal() {
    let data =
        Table::builder().categorical("a\u{1b}[2J", ["b\r\u{7}", "c\u{202e}"]).build().unwrap();
    let model =
        FnModel::new(Outputs::labels(["no\u{1b}", "yes\u{1b}"]), |rows| rows.column(0).to_owned());
    for method in Method::all() {
        for found in method.explain(&model, &data, &data).unwrap() {
            let text = found.to_string();
            assert!(
                text.contains("a\\u{1b}[2J")
                    && !text.contains(['\u{1b}', '\r', '\u{7}', '\u{202e}']),
                "{text:?}"
            );
        }
    }
}

#[test]
fn a_new_applicants_row_is_matched_by_name() {
    // Alone in its table, "pilot" has the code that "clerk" has in the reference data.
    let new = Table::builder().categorical("job", ["pilot"]).continuous("debt", [0.5]);
    let new = new.integer("age", [30]).continuous("income", [6.0]).build().unwrap();
    for method in Method::all() {
        let by_name = method.explain_one(&lender(), &applicants(), new.row(0)).unwrap();
        let by_code = method.explain_one(&lender(), &applicants(), [6.0, 30.0, 2.0, 0.5]).unwrap();
        assert_eq!(by_name, by_code, "{method:?}");
    }
}
