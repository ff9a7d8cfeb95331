//! Models that are only called, on columns with too many values to try them all.

use rand::RngExt;
use xai_counterfactuals::{
    ndarray::{Array2, ArrayView2},
    *,
};

use crate::world::{stream, two_classes};

/// Columns that are uniform from −1 to 1.
fn cube(columns: usize) -> Table {
    let mut random = stream(0);
    Table::from_array(Array2::from_shape_fn((2000, columns), |_| random.random_range(-1.0..1.0)))
        .unwrap()
}

/// Every column may go from −1 to 1, at a cost of 1 for each unit.
fn on_unit_scales(data: &Table) -> CounterfactualsBuilder {
    let names = || data.schema().columns().iter().map(Column::name);
    let settings = Counterfactuals::builder().scales(names().map(|name| (name, 1.0)));
    settings.ranges(names().map(|name| (name, [-1.0, 1.0])))
}

fn weighted_sum(rows: ArrayView2<'_, f64>) -> ndarray::Array1<f64> {
    rows.dot(&ndarray::Array1::from_iter(
        (0..rows.ncols()).map(|column| 1.0 / (1.0 + column as f64)),
    ))
}

#[test]
fn a_line_is_crossed_by_its_steepest_columns_in_turn() {
    let (data, row) = (cube(20), [0.0; 20]);
    let model = FnModel::new(Outputs::regression("sum"), weighted_sum);
    // The first three columns give 1 + 1/2 + 1/3, and the fourth must add the rest.
    for (least, cost, changes) in [(0.5, 0.5, 1), (1.25, 1.5, 2), (2.0, 3.0 + 4.0 / 6.0, 4)] {
        let explainer =
            on_unit_scales(&data).target_range([Some(least), None]).build(&model, &data).unwrap();
        let found = explainer.explain(row).unwrap();
        assert_eq!(
            (found.status, found.lower_bound, found.answers[0].changes.len()),
            (ChangeStatus::Found, None, changes)
        );
        assert!((cost - 1e-9..cost * 1.02).contains(&found.answers[0].cost), "{found}");
        assert!(found.run.model_rows <= 20_000);
    }
}

#[test]
fn labels_alone_lead_to_a_corner_that_no_single_change_approaches() {
    let data = cube(8);
    let model = FnModel::new(Outputs::labels(["out", "in"]), |rows| {
        Vec::from_iter(
            rows.rows().into_iter().map(|x| f64::from(x[1] >= 0.5 && x[4] <= -0.25 && x[6] >= 0.2)),
        )
    });
    let found = on_unit_scales(&data).build(&model, &data).unwrap().explain([0.0; 8]).unwrap();
    assert_eq!(found.answers[0].to_string(), "x1: 0 → 0.5; x4: 0 → -0.25; x6: 0 → 0.2");
    let found = on_unit_scales(&data)
        .max_changes(2)
        .build(&model, &data)
        .unwrap()
        .explain([0.0; 8])
        .unwrap();
    assert_eq!((found.status, found.answers.len()), (ChangeStatus::NotFound, 0));
}

#[test]
fn a_curved_boundary_is_met_where_it_is_nearest() {
    // The product reaches 0.36 most cheaply with both at 0.6.
    let data = cube(6);
    let model = FnModel::new(two_classes(), |rows| {
        (&rows.column(0) * &rows.column(1)).mapv(|x| 0.5 + (x - 0.36) / 4.0)
    });
    let found = on_unit_scales(&data)
        .build(&model, &data)
        .unwrap()
        .explain([0.1, 0.2, 0.0, 0.0, 0.0, 0.0])
        .unwrap();
    assert!((0.9..0.91).contains(&found.answers[0].cost), "{found}");
}

#[test]
fn further_answers_do_without_the_main_features_of_earlier_ones() {
    let (data, model) = (cube(4), FnModel::new(Outputs::regression("sum"), weighted_sum));
    let settings = on_unit_scales(&data).target_range([Some(0.3), None]).answers(5).budget(25_000);
    let found = settings.build(&model, &data).unwrap().explain([0.0; 4]).unwrap();
    let answers = Vec::from_iter(found.answers.iter().map(ToString::to_string));
    assert_eq!(answers[..2], ["x0: 0 → 0.3", "x1: 0 → 0.6"]);
    assert!(answers[2].starts_with("x2: 0 → 0.9") && answers.len() == 3, "{found}");
    assert!(found.run.model_rows <= 25_000);
}

#[test]
fn the_budget_is_kept_on_a_wide_table() {
    let (data, monitor) = (cube(300), Monitor::new());
    let model = FnModel::new(Outputs::regression("sum"), weighted_sum);
    let settings = on_unit_scales(&data).target_range([Some(1.6), None]).budget(3000);
    let explainer = settings.build(&model, &data).unwrap().with_monitor(monitor.clone());
    let found = explainer.explain([0.0; 300]).unwrap();
    // The checks of the model itself take fewer than 100 rows.
    assert!(found.run.model_rows <= 3000 && monitor.progress().model_rows <= 3100);
    assert!(found.answers.iter().all(|answer| answer.prediction >= 1.6), "{found}");
}

#[test]
fn a_changed_row_that_no_real_one_resembles_is_flagged() {
    let age = || (0..2000).map(|row| 20 + row % 45);
    let years = age().zip(0..).map(|(age, row)| (age - 20) * (row % 7 + 4) / 10);
    let data = Table::builder().integer("age", age()).integer("years", years).build().unwrap();
    let model =
        FnModel::new(two_classes(), |rows| rows.column(1).mapv(|years| years / 60.0 + 0.001));
    let explainer = Counterfactuals::new(&model, &data).unwrap();
    let [young, old] = [22.0, 62.0].map(|age| explainer.explain([age, 2.0]).unwrap());
    assert_eq!(
        young.answers[0].unusual.as_deref(),
        Some("no reference row has years near 30 together with age near 22")
    );
    assert!(young.run.has_warning(WarningKind::UnusualChange));
    assert_eq!((&old.answers[0].unusual, old.warnings()), (&None, &[][..]));

    let beyond = Counterfactuals::builder().cutoff(0.9).ranges([("years", [0.0, 59.0])]);
    let found = beyond.build(&model, &data).unwrap().explain([62.0, 2.0]).unwrap();
    assert!(
        found.answers[0].unusual.as_ref().unwrap().starts_with("years = 54 is outside"),
        "{found}"
    );
}
