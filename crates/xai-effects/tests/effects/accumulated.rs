//! Accumulated local effects.

use xai_effects::{Effects, Sweep, Table, WarningKind};

use crate::world::{assert_fails, assert_near, normals, regression, stream};

#[test]
fn a_known_function_is_recovered_where_partial_dependence_is_misled() {
    // The model is x0² + x1 on the rows that occur, and wild where the two columns are far apart.
    let model = regression(|x| x[0] * x[0] + x[1] + 10.0 * ((x[0] - x[1]).abs() - 1.6).max(0.0));
    let data = normals(20_000, 0.97, &mut stream(0));
    let effects = Effects::builder().grid_points(60).budget(2_000_000).build(model, &data).unwrap();
    let (local, partial) = (effects.accumulated_effects("x0"), effects.partial_dependence("x0"));
    let (local, partial) = (local.unwrap(), partial.unwrap());

    let grid = Vec::from_iter(local.grid.positions.iter().flatten().copied());
    let inside = data.rows().map(|row| row[0]).filter(|x| (grid[0]..=grid[59]).contains(x));
    let centre = inside.clone().map(|x| x * x).sum::<f64>() / inside.count() as f64;
    for (x, found) in grid.iter().zip(&local.values) {
        assert_near(found[0].value, x * x - centre, 0.01);
    }
    assert_eq!(local.scope.run.warnings, []);
    let rise = partial.values[59][0].value - partial.values[30][0].value;
    assert!(rise > grid[59].powi(2) + 5.0);
    assert!(partial.scope.run.has_warning(WarningKind::UnrealisticRows));
}

#[test]
fn an_interaction_counts_as_far_as_the_columns_go_together() {
    // The slope of x0 · x1 at x0 is the mean of x1 there, which is 0.8 · x0.
    let data = normals(40_000, 0.8, &mut stream(1));
    let effects = Effects::builder().grid_points(100).build(regression(|x| x[0] * x[1]), &data);
    let local = effects.unwrap().accumulated_effects("x0").unwrap();
    let offset = |point: usize| {
        local.values[point][0].value - 0.4 * local.grid.positions[point].unwrap().powi(2)
    };
    (0..100).for_each(|point| assert_near(offset(point), offset(50), 0.03));
}

#[test]
fn levels_are_ordered_by_their_rows_and_keep_their_own_effects() {
    let ranks = || (0..400).map(|row| [2, 0, 3, 1][row % 4]);
    let data = Table::builder()
        .categorical("school", ranks().map(|rank| ["none", "basic", "high", "college"][rank]))
        .integer("years", ranks().zip(0..).map(|(rank, row)| rank as i32 * 3 + row % 5))
        .build()
        .unwrap();
    let levels = data.schema().columns()[0].levels().unwrap().to_vec();
    let effects = Effects::new(regression(|x| x[0] * x[0] + x[1]), &data).unwrap();
    let local = effects.accumulated_effects("school").unwrap();
    let order = Vec::from_iter(local.grid.values.iter().map(ToString::to_string)).join(" ");
    assert!(["none basic high college", "college high basic none"].contains(&&*order), "{order}");
    for (level, found) in local.grid.values.iter().zip(&local.values) {
        let code = levels.iter().position(|own| **own == level.to_string()).unwrap();
        assert_near(found[0].value, (code * code) as f64 - 3.5, 1e-12);
    }
}

#[test]
fn a_weight_counts_as_repeated_rows_do_and_gaps_play_no_part() {
    let data = Table::builder()
        .continuous("x", [0.0, 1.0, 1.5, 2.0, f64::NAN])
        .continuous("z", [1.0, 2.0, 3.0, 4.0, 50.0])
        .build()
        .unwrap();
    let values = |data: &Table| {
        let model = regression(|x| if x[0].is_nan() { 9.0 } else { x[0] * x[1] });
        let sweep = Sweep::new("x").at([0.0, 1.0, 2.0]);
        let local = Effects::new(model, data).unwrap().accumulated_effects(sweep).unwrap();
        Vec::from_iter(local.values.iter().map(|point| point[0].value))
    };
    let weighted = values(&data.clone().with_weights([3.0, 1.0, 1.0, 1.0, 1.0]).unwrap());
    let repeated = values(&data.select([0, 0, 0, 1, 2, 3]).unwrap());
    // The steps are 1.25 and 3.5, and the rows' mean height is (1.25 + 3 + 4.75) / 6.
    for found in [weighted, repeated] {
        found.iter().zip([-1.5, -0.25, 3.25]).for_each(|(&x, y)| assert_near(x, y, 1e-12));
    }
}

#[test]
fn a_grid_without_local_effects_is_refused() {
    let data = Table::builder().integer("x", [1, 2, 9]).integer("same", [0; 3]).build().unwrap();
    let effects = Effects::new(regression(|x| x[0]), &data).unwrap();
    let at = |values: &[f64]| effects.accumulated_effects(Sweep::new("x").at(values.to_vec()));
    assert_fails(at(&[1.0, 3.0, 5.0, 9.0]), "no row has x between 3 and 5");
    assert_fails(at(&[2.0, 1.0]), "ascending");
    assert_fails(effects.accumulated_effects("same"), "at least two values");
    assert!(at(&[1.0, 9.0]).unwrap().scope.run.has_warning(WarningKind::FewSamples));
}
