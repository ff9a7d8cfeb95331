//! Gaps between groups and changes between models, against closed forms.

use xai_effects::{Effects, Grouping, Schema, Table, WarningKind, review::Breakdown};
use xai_shap::Shap;

use crate::world::{
    assert_fails, assert_near, classifier, named, normals, regression, sigmoid, stream,
};

fn assert_adds_up(breakdown: &Breakdown) {
    let parts = breakdown.features.iter().map(|own| own.measure).chain(breakdown.common);
    assert_near(parts.map(|part| part.value).sum(), breakdown.total.value, 1e-10);
}

#[test]
fn a_lines_gap_is_each_weight_times_the_gap_in_its_column() {
    let data = Table::builder()
        .integer("income", [1, 3, 10, 20, 30, 7])
        .integer("debt", [5, 5, 1, 2, 3, 0])
        .build()
        .unwrap();
    let data = data.with_weights([3.0, 1.0, 2.0, 2.0, 2.0, 0.0]).unwrap();
    let model = regression(|x| 2.0 * x[0] - x[1]);
    let (effects, shap) = (Effects::new(&model, &data).unwrap(), Shap::new(&model, &data).unwrap());
    let by = Grouping::new("sex", ["f", "f", "m", "m", "m", "x"]);
    let [gap] = &effects.group_gaps(&by, &shap, 100).unwrap()[..] else { panic!() };
    assert_eq!(gap.groups.each_ref().map(|own| (&*own.name, own.rows)), [("f", 2), ("m", 3)]);
    assert_near(named(&gap.gaps[0].features, "income").value, 2.0 * (1.5 - 20.0), 1e-12);
    assert_near(named(&gap.gaps[0].features, "debt").value, -3.0, 1e-12);
    assert_adds_up(&gap.gaps[0]);
    assert!(gap.scope.run.has_warning(WarningKind::FewSamples));

    let reversed = effects.group_gaps(&by.clone().against("f"), &shap, 100).unwrap();
    assert_near(reversed[0].gaps[0].total.value, 40.0, 1e-12);
    assert_fails(effects.group_gaps(&by.clone().group("x"), &shap, 100), "no row has \"sex\" = x");
    assert_fails(effects.group_gaps(&Grouping::new("all", [1.0; 6]), &shap, 100), "no groups");
    let other = Shap::new(regression(|x| x[0]), &data).unwrap();
    assert_fails(effects.group_gaps(&by, &other, 100), "do not add up to the model's output");
}

#[test]
fn parts_from_a_sample_add_up_to_the_gap_on_all_the_rows() {
    let data = normals(3000, 0.5, &mut stream(0));
    let model = classifier(|x| sigmoid(x[0] + x[1] * x[2]));
    let shap = Shap::builder().budget(40).build(&model, &data.select(0..50).unwrap()).unwrap();
    let by = Grouping::new("band", data.rows().map(|x| x[1].round().clamp(-1.0, 1.0)));
    let gaps = Effects::new(&model, &data).unwrap().group_gaps(&by, &shap, 150).unwrap();
    assert_eq!(gaps.len(), 2);
    for gap in gaps {
        assert_eq!((gap.scope.rows_used, &*gap.groups[1].name), (100, "0"));
        assert!(gap.scope.run.model_rows <= 150 * 40);
        assert_near(
            gap.gaps[1].total.value,
            gap.groups[0].means[1].value - gap.groups[1].means[1].value,
            1e-12,
        );
        gap.gaps.iter().for_each(assert_adds_up);
    }
}

#[test]
fn flips_are_listed_and_put_down_to_the_feature_that_was_added() {
    let data = normals(400, 0.0, &mut stream(1));
    let fewer = data.aligned_to(&Schema::continuous(["x0"]).unwrap()).unwrap();
    let margin = |score| crate::world::of_rows(xai_effects::Outputs::margins(["no", "yes"]), score);
    let (old, new) = (margin(|x| x[0]), margin(|x| x[0] + x[2] + 0.25));
    let shaps = (Shap::new(&old, &fewer).unwrap(), Shap::new(&new, &data).unwrap());
    let (earlier, later) =
        (Effects::new(&old, &fewer).unwrap(), Effects::new(&new, &data).unwrap());
    let change = later.model_change(&earlier, [&shaps.0, &shaps.1], 400).unwrap();

    let rises =
        |&row: &usize| data.row(row)[0] <= 0.0 && data.row(row)[0] + data.row(row)[2] > -0.25;
    let risen = Vec::from_iter((0..400).filter(rises));
    let flip = change.flips.iter().find(|flip| &*flip.to == "yes").unwrap();
    assert_eq!(flip.rows, Vec::from_iter(risen.iter().map(|&row| row as u64)));
    assert_near(
        change.flipped.unwrap().value,
        change.flips.iter().map(|own| own.share.value).sum(),
        1e-12,
    );

    let (split, centre) = (flip.change.as_ref().unwrap(), data.values().column(2).mean().unwrap());
    let among_risen = risen.iter().map(|&row| data.row(row)[2]).sum::<f64>() / risen.len() as f64;
    assert_near(named(&split.features, "x2").value, among_risen - centre, 1e-10);
    assert_near(named(&split.features, "x0").value, 0.0, 1e-10);
    assert_near(split.common.unwrap().value, centre + 0.25, 1e-10);
    change.sizes.iter().chain([split]).for_each(assert_adds_up);

    let other = Effects::new(regression(|x| x[0]), &data).unwrap();
    assert_fails(
        later.model_change(&other, [&shaps.0, &shaps.1], 400),
        "earlier one gives a value",
    );
}

#[test]
fn missing_values_are_a_group_apart_from_a_level_called_missing() {
    let data = normals(6, 0.0, &mut stream(0));
    let model = regression(|x| x[0]);
    let (effects, shap) = (Effects::new(&model, &data).unwrap(), Shap::new(&model, &data).unwrap());
    let value = |row| if row < 2 { xai_core::Value::Missing } else { "missing".into() };
    let gaps = effects.group_gaps(&Grouping::new("job", (0..6).map(value)), &shap, 100).unwrap();
    let groups = gaps[0].groups.each_ref().map(|own| (&*own.name, own.rows));
    assert_eq!(groups, [("(missing)", 2), ("missing", 4)]);
}

#[test]
fn the_gap_of_two_rows_is_no_surer_than_their_mean() {
    let data = normals(200, 0.0, &mut stream(0));
    let model = regression(|x| x[0]);
    let (effects, shap) = (Effects::new(&model, &data).unwrap(), Shap::new(&model, &data).unwrap());
    let width =
        |own: xai_core::review::Measure| own.interval.map(|(low, high)| high - low).unwrap();
    for pair in 0..20 {
        let by = Grouping::new("pair", (0..200).map(|row| f64::from(row / 2 == pair)));
        let gap = effects.group_gaps(&by, &shap, 200).unwrap().remove(0);
        assert!(width(gap.gaps[0].total) >= width(gap.groups[0].means[0]));
    }
}
