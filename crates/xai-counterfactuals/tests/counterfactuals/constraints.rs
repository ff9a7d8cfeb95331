//! Groups, times, default scales and steps, and constraints that cannot hold.

use xai_core::{Node, Split, Tree, TreeLink};
use xai_counterfactuals::{ndarray::ArrayView2, *};

use crate::world::{data, two_classes};

/// The probability of "yes" is 0.9 where the split sends a row right, and else 0.1.
fn stump(data: &Table, split: Split) -> TreeEnsemble {
    let leaf = |yes: f64| Node::Leaf { values: vec![1.0 - yes, yes], cover: 1.0 };
    let nodes = vec![Node::Branch { split, left: 1, right: 2, cover: 2.0 }, leaf(0.1), leaf(0.9)];
    let trees = vec![Tree::new(0, nodes).unwrap()];
    TreeEnsemble::new(data.schema().clone(), two_classes(), TreeLink::Identity, vec![0.0; 2], trees)
        .unwrap()
}

fn best(settings: CounterfactualsBuilder, model: impl Model, data: &Table, row: &[f64]) -> String {
    let found = settings.build(model, data).unwrap().explain(row).unwrap();
    found.best().map_or(found.status.to_string(), |best| format!("{best} at {:.2}", best.cost))
}

#[test]
fn a_value_is_round_and_on_the_right_side_of_the_threshold() {
    let incomes = (0..1001).map(|row| 20_000.123 + 97.3 * f64::from(row));
    let data = Table::builder().continuous("income", incomes).build().unwrap();
    let (model, plain) = (stump(&data, Split::at_most(0, 51_234.567)), Counterfactuals::builder);
    // The median distance from the median is 250 × 97.3, so the step is 100.
    assert_eq!(best(plain(), &model, &data, &[26_975.0]), "income: 26975 → 51300 at 1.00");
    assert_eq!(best(plain(), &model, &data, &[75_525.0]), "income: 75525 → 51200 at 1.00");
    assert_eq!(
        best(plain().steps([("income", 2500.0)]), &model, &data, &[28_175.0]),
        "income: 28175 → 52500 at 1.00"
    );
    assert_eq!(
        best(plain().ranges([("income", [None, Some(51_250.0)])]), &model, &data, &[3e4]),
        "impossible"
    );
    assert_eq!(best(plain(), &model, &data, &[f64::NAN]), "impossible");
}

#[test]
fn floats_that_are_all_whole_stay_whole_and_dates_stay_days() {
    let day = 86_400e6;
    let schema =
        Schema::new([Column::continuous("children"), Column::time("since", TimeKind::Local)])
            .unwrap();
    let data = Table::from_rows(
        schema,
        (0..99).map(|row| [f64::from(row % 5), f64::from(19_000 + row) * day]),
    )
    .unwrap();
    let answer = |split| best(Counterfactuals::builder(), stump(&data, split), &data, &data.row(0));
    assert_eq!(answer(Split::at_most(0, 2.5)), "children: 0 → 3 at 3.00");
    assert_eq!(answer(Split::at_most(1, 19_024.5 * day)), "since: 2022-01-08 → 2022-02-02 at 1.00");
}

#[test]
fn a_number_that_trees_split_as_levels_takes_only_its_own_codes() {
    let data = Table::builder().integer("zip", [10_115, 20_095, 50_667].repeat(9)).build().unwrap();
    for (left, expected) in [
        ([10_115, 20_095], "zip: 10115 → 50667 at 1.00"),
        ([10_115, 50_667], "zip: 10115 → 20095 at 1.00"),
    ] {
        let model = stump(&data, Split::levels(0, left));
        assert_eq!(best(Counterfactuals::builder(), model, &data, &[10_115.0]), expected);
    }
}

#[test]
fn weights_count_as_repeated_rows_in_the_scales() {
    let column =
        |cells: &[i32]| Table::builder().integer("x", cells.iter().copied()).build().unwrap();
    let weighted = column(&[0, 4, 10, 900]).with_weights([3, 1, 3, 0]).unwrap();
    for data in [weighted, column(&[0, 0, 0, 4, 10, 10, 10])] {
        let answer = |threshold| {
            best(
                Counterfactuals::builder(),
                stump(&data, Split::at_most(0, threshold)),
                &data,
                &[0.0],
            )
        };
        assert_eq!([answer(7.0), answer(50.0)], ["x: 0 → 8 at 1.60", "impossible"]);
    }
}

#[test]
fn a_group_takes_only_the_combinations_that_occur() {
    let flags = |level| (0..30).map(move |row| i32::from(row % 3 == level));
    let data = Table::builder()
        .integer("rent", flags(0))
        .integer("own", flags(1))
        .integer("free", flags(2));
    let data =
        data.integer("amount", (0..30).map(|row| 100 * row)).integer("fee", 0..30).build().unwrap();
    let data = data
        .with_group("home", ["rent", "own", "free"])
        .unwrap()
        .with_group("loan", ["amount", "fee"])
        .unwrap();
    let (row, plain) = ([1.0, 0.0, 0.0, 300.0, 3.0], || {
        Counterfactuals::builder().scales([("amount", 100.0), ("fee", 2.0)])
    });
    let (by_home, by_amount) =
        (stump(&data, Split::at_most(1, 0.5)), stump(&data, Split::at_most(3, 650.0)));
    assert_eq!(best(plain(), &by_home, &data, &row), "home: rent → own at 1.00");
    assert_eq!(
        best(plain().allowed_levels([("home", ["free"])]), &by_home, &data, &row),
        "impossible"
    );
    assert_eq!(
        best(plain().max_changes(1), &by_amount, &data, &row),
        "amount: 300 → 700; fee: 3 → 7 at 6.00"
    );
    assert_eq!(best(plain().fixed(["fee"]), &by_amount, &data, &row), "impossible");
    assert_eq!(best(plain().decrease_only(["loan"]), &by_amount, &data, &row), "impossible");
}

#[test]
fn a_level_past_those_that_a_proof_can_hold_is_found_by_asking_the_model() {
    let data = Table::builder()
        .categorical("town", (0..100).map(|town| format!("{town:02}")))
        .build()
        .unwrap();
    let leaf = |value| Node::Leaf { values: vec![value], cover: 1.0 };
    let tree = |town| {
        let root = Node::Branch { split: Split::levels(0, [town]), left: 1, right: 2, cover: 2.0 };
        Tree::new(0, vec![root, leaf(f64::from(town)), leaf(0.0)]).unwrap()
    };
    let (schema, trees) = (data.schema().clone(), (0..100).map(tree).collect());
    let model =
        TreeEnsemble::new(schema, Outputs::regression("y"), TreeLink::Identity, vec![0.0], trees)
            .unwrap();
    let settings = Counterfactuals::builder().target_range([Some(99.0), None]);
    assert_eq!(best(settings, &model, &data, &[0.0]), "town: 00 → 99 at 1.00");
}

#[test]
fn a_constraint_that_cannot_hold_is_named() {
    let model =
        FnModel::new(two_classes(), |rows: ArrayView2<'_, f64>| rows.column(0).mapv(|a| a / 8.0));
    let new = Counterfactuals::builder;
    for (settings, expected) in [
        (
            new().fixed(["A "]),
            r#"fixed is set for "A ", but must be for a column or a group, such as "a""#,
        ),
        (new().scales([("z", 1.0)]), r#"scales is set for "z""#),
        (
            new().fixed(["a"]).increase_only(["a"]),
            r#"increase_only is set for "a", but must be for a feature that is not in fixed"#,
        ),
        (
            new().fixed(["a"]).ranges([("a", [1.0, 2.0])]),
            r#"ranges is set for "a", but must be for a feature that is not in fixed"#,
        ),
        (
            new().increase_only(["b"]).decrease_only(["b"]),
            r#"set for "b", but must be for a feature that is not in decrease_only"#,
        ),
        (new().ranges([("a", [5.0, 2.0])]), r#"ranges is 5 to 2 for "a""#),
        (new().ranges([("a", [Some(9.0), None])]), "9 to 7"),
        (new().ranges([("a", [1.2, 1.8])]), "a multiple of its step, 1"),
        (new().ranges([("a", [1.0, 4.0])]).steps([("a", 5.0)]), "a multiple of its step, 5"),
        (new().ranges([("a", [0.0, 1e9])]).steps([("a", 1.0)]), "at most a million values"),
        (new().steps([("a", 0.5)]), "the column holds whole numbers"),
        (new().scales([("a", 0.0)]), r#"scales is 0 for "a""#),
        (new().ranges([("job", [0.0, 1.0])]), "that has levels"),
        (new().increase_only(["job"]), "whose levels are listed in level_order"),
        (new().level_order([("job", ["clerk", "nurse", "smith"])]), r#""pilot" is missing"#),
        (new().cutoff(0.3).safety_margin(0.35), "at most 0.3"),
        (new().allowed_levels([("a", ["1"])]), "that has numbers"),
        (
            new().allowed_levels([("job", ["cook"])]),
            r#""cook" for "job", but must be among its levels"#,
        ),
        (new().allowed_levels([("job", [""; 0])]), "use fixed"),
        (new().target("maybe"), r#"target is "maybe", but must be one of ["no", "yes"]"#),
        (new().target_range([Some(0.0), None]), "target_range is for a regression"),
        (new().max_changes(0), "max_changes is 0"),
        (new().answers(3).budget(1000), "budget is 1000"),
    ] {
        let error = settings.build(&model, &data()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let regression = FnModel::new(Outputs::regression("y"), |rows: ArrayView2<'_, f64>| {
        rows.column(0).to_owned()
    });
    for (settings, expected) in [
        (new(), "target_range is not set"),
        (new().target_range([Some(2.0), Some(1.0)]), "from a lower value to a higher one"),
        (new().target_range([Some(1.0), Some(2.0)]).safety_margin(0.6), "at most half the width"),
    ] {
        let error = settings.build(&regression, &data()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_saved_explainer_keeps_its_constraints_and_its_proofs() {
    let data = data();
    let model = stump(&data, Split::at_most(1, 4.5));
    let settings =
        Counterfactuals::builder().ranges([("b", [Some(6.0), None])]).fixed(["a"]).cutoff(0.7);
    let (explainer, mut file) = (settings.build(&model, &data).unwrap(), Vec::new());
    explainer.save(&mut file).unwrap();
    let found = Counterfactuals::load(&file[..], &model).unwrap().explain(data.row(0)).unwrap();
    assert_eq!(found, explainer.explain(data.row(0)).unwrap());
    assert_eq!(
        (found.status, found.answers[0].to_string()),
        (ChangeStatus::Optimal, "b: 0 → 6".into())
    );
    let record = Record::new(0, found);
    assert_eq!(Record::from_json(&record.to_json()).unwrap(), record);
    assert!(record.to_json().starts_with(r#"{"format_version":2"#));
}
