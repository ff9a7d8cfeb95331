//! Realistic sampling, against populations in which a rule's true precision is known.

use rand::RngExt;
use xai_anchors::{
    Anchor, Anchors, AnchorsBuilder, Column, Condition, MeasuredOn, Op, Procedure, Record, Rule,
    Sampling, Schema, Status, Table, Value, WarningKind,
};
use xai_core::internal::random::StreamKey;

use crate::{classifier, coin, explain, uniform};

fn realistic() -> AnchorsBuilder {
    Anchors::builder().sampling(Sampling::Realistic).budget(30_000)
}

fn draw<const N: usize>(rows: usize, seed: u64, row: impl Fn([f64; 4]) -> [f64; N]) -> Table {
    let stream = &mut StreamKey::new(seed, "population").stream();
    let schema = Schema::continuous((0..N).map(|column| format!("x{column}"))).unwrap();
    Table::from_rows(schema, (0..rows).map(|_| row(stream.random()))).unwrap()
}

/// The part of the line from 0 to 1 that a rule leaves for x0.
fn interval(rule: &Rule) -> (f64, f64) {
    let own = rule.conditions().iter().filter(|condition| &*condition.feature == "x0");
    own.fold((0.0, 1.0), |(low, high), condition| match (condition.op, &condition.value) {
        (Op::Above, &Value::Number(edge)) => (edge, high),
        (Op::AtMost, &Value::Number(edge)) => (low, edge),
        _ => panic!("{condition}"),
    })
}

fn is_certified_on_real_rows(anchor: &Anchor) -> bool {
    matches!(anchor.status, Status::Certified | Status::NoConditionNeeded)
}

/// The model misses with a chance of `floor + slope × x0`, so a rule's precision has a closed form.
/// Returns how many of 200 reference sets gave a certificate, a false one, and a false lower bound.
fn certificates(floor: f64, slope: f64, is_weighted: bool) -> [usize; 3] {
    let mut counts = [0; 3];
    for seed in 0..200 {
        // With weights, rows above ½ are sampled at a third of the others' rate.
        let skewed = |u: f64| if u < 0.75 { u / 1.5 } else { 2.0 * u - 1.0 };
        let mut data =
            draw(1500, seed, |[u, a, b, _]| [if is_weighted { skewed(u) } else { u }, a, b]);
        if is_weighted {
            let weights =
                Vec::from_iter(data.rows().map(|row| if row[0] < 0.5 { 1.0 } else { 3.0 }));
            data = data.with_weights(weights).unwrap();
        }
        let model = |x: &[f64]| x[0] == 0.01 || !coin(x, floor + slope * x[0]);
        let settings = realistic().precision(0.9).delta(0.2).budget(6000).seed(seed).check(false);
        let anchor = explain(settings, model, &data, &[0.01, 0.5, 0.5]);
        let (low, high) = interval(&anchor.rule);
        let truth = 1.0 - floor - slope * (low + high) / 2.0;
        let is_certified = is_certified_on_real_rows(&anchor);
        let is_real = anchor.measured_on == MeasuredOn::RealRows;
        let events =
            [is_certified, is_certified && truth < 0.9, is_real && truth < anchor.precision_lower];
        counts.iter_mut().zip(events).for_each(|(count, event)| *count += usize::from(event));
    }
    counts
}

#[test]
fn certificates_on_real_rows_fail_no_more_often_than_delta() {
    // In the first population every rule is just short of τ. In the others precision falls through it.
    for (floor, slope, is_weighted) in [(0.101, 0.0, false), (0.0, 0.3, false), (0.0, 0.3, true)] {
        let [certified, false_claims, false_bounds] = certificates(floor, slope, is_weighted);
        println!(
            "{certified} certified, {false_claims} false, {false_bounds} false bounds, of 200"
        );
        assert!(false_claims <= 40 && false_bounds <= 40, "{false_claims} and {false_bounds}");
        assert!(slope == 0.0 || certified >= 160, "{certified}");
    }
}

/// Four columns that all follow the first.
fn echoes([x, a, b, c]: [f64; 4]) -> [f64; 4] {
    [x, x + 0.05 * a, x + 0.05 * b, x + 0.05 * c]
}

#[test]
fn correlated_columns_need_one_condition_where_independent_ones_need_several() {
    let (data, model) = (draw(3000, 0, echoes), |x: &[f64]| x.iter().all(|&cell| cell > 0.5));
    let anchor = explain(realistic(), model, &data, &[0.8; 4]);
    assert_eq!((anchor.status, anchor.measured_on), (Status::Certified, MeasuredOn::RealRows));
    assert_eq!(anchor.rule.conditions().len(), 1, "{anchor}");
    assert!(anchor.coverage > 0.45 && anchor.precision_samples < anchor.covered_rows, "{anchor}");
    // Half of the samples are real rows that meet the rule already, and the rest break the model's own.
    assert!((anchor.independent_precision.unwrap() - 0.5).abs() < 0.15, "{anchor}");
    assert!(explain(Anchors::builder(), model, &data, &[0.8; 4]).rule.conditions().len() > 2);
}

#[test]
fn a_condition_on_a_column_that_the_model_never_reads_is_marked() {
    let (data, model) = (draw(3000, 0, echoes), |x: &[f64]| x[0] > 0.5);
    let direct = explain(realistic().exclude(["x1", "x2", "x3"]), model, &data, &[0.8; 4]);
    assert!(!direct.effects[0].is_proxy && direct.warnings().is_empty(), "{direct}");
    let proxy = explain(realistic().exclude(["x0"]), model, &data, &[0.8; 4]);
    assert_eq!(proxy.status, Status::Certified);
    assert!(proxy.effects.iter().all(|effect| effect.is_proxy && &*effect.feature != "x0"));
    assert!(proxy.run.has_warning(WarningKind::Proxy));
}

#[test]
fn with_few_real_rows_the_status_says_that_it_rests_on_generated_ones() {
    let anchor = explain(realistic(), |x| x[0] > 0.5, &uniform(80, 3), &[0.9; 3]);
    assert_eq!(anchor.status, Status::CertifiedOnGeneratedRows);
    let json = Record::new(0, anchor.clone()).to_json();
    assert!(json.starts_with(r#"{"format_version":2"#));
    assert_eq!(Record::from_json(&json).unwrap().explanation, anchor.into());
}

#[test]
fn real_rows_veto_a_rule_that_generated_ones_support() {
    // The model singles out some real rows, which the generator hardly ever puts together again.
    let data = uniform(100, 6);
    let singled_out = Vec::from_iter(data.rows().step_by(4).map(|row| row.cells().to_vec()));
    let model = classifier(|x| x[0] > 0.5 && singled_out.iter().all(|row| row != x));
    let anchors = realistic().build(model, &data).unwrap();
    let anchor = anchors.score(&Rule::new([Condition::above("x0", 0.5)]), "yes").unwrap();
    assert!(anchor.precision > 0.99 && anchor.reference_precision.unwrap() < 0.9, "{anchor}");
    assert_eq!(anchor.status, Status::NotReached);
    assert!(anchor.run.has_warning(WarningKind::WorseOnRealRows));
}

#[test]
fn an_explained_row_does_not_vouch_for_its_own_rule() {
    let data = uniform(400, 2);
    let anchors = realistic().build(classifier(|_| true), &data).unwrap();
    let explained = anchors.explain_batch(&data).unwrap();
    assert!(explained.iter().all(|anchor| anchor.status == Status::NoConditionNeeded));
    let tested_on = |rows| explained.iter().filter(|own| own.precision_samples == rows).count();
    assert_eq!((tested_on(199), tested_on(200)), (200, 200));
}

#[test]
fn both_samplers_keep_to_the_limits() {
    let (data, model) = (uniform(3000, 4), |x: &[f64]| x[..3].iter().all(|&cell| cell > 0.4));
    for sampling in [Sampling::Independent, Sampling::Realistic] {
        let settings = || Anchors::builder().sampling(sampling).budget(60_000);
        let rule = |settings| explain(settings, model, &data, &[0.9; 4]);
        assert_eq!(rule(settings().max_conditions(3).min_coverage(0.15)).status, Status::Certified);
        let short = rule(settings().max_conditions(2));
        let wide = rule(settings().min_coverage(0.4));
        let blind = rule(settings().exclude(["x1"]));
        assert!(short.rule.conditions().len() <= 2 && wide.coverage >= 0.4, "{short}\n{wide}");
        assert!(blind.rule.conditions().iter().all(|condition| &*condition.feature != "x1"));
        // No rule within these limits is more precise than 0.6.
        assert!(
            [short, wide, blind].iter().all(|own| own.run.has_warning(WarningKind::Uncertified))
        );
    }
}

#[test]
fn sets_of_levels_and_not_missing_widen_a_rule_but_by_default_only_a_realistic_one() {
    let columns =
        [Column::categorical("job", ["a", "b", "c", "d", "e"]), Column::continuous("score")];
    let cells = (0..3000)
        .map(|row| [f64::from(row % 5), if row % 3 == 0 { f64::NAN } else { f64::from(row) }]);
    let data = Table::from_rows(Schema::new(columns).unwrap(), cells).unwrap();
    let model = |x: &[f64]| x[0] < 2.0 && !x[1].is_nan();
    let expected = [Condition::one_of("job", ["a", "b"]), Condition::not_missing("score")];
    for settings in [realistic(), Anchors::builder().level_sets(true)] {
        let anchor = explain(settings, model, &data, &[1.0, 1000.0]);
        assert_eq!((anchor.status, anchor.rule.conditions()), (Status::Certified, &expected[..]));
        let truth = Vec::from_iter(data.rows().map(|row| model(row.cells())));
        assert_eq!(anchor.rule.covers(&data).unwrap(), truth);
    }
    let plain = explain(Anchors::builder(), model, &data, &[1.0, 1000.0]);
    assert!(Record::new(0, plain).to_json().starts_with(r#"{"format_version":1"#));
}

#[test]
fn a_set_of_rules_recovers_the_reasons_for_a_class() {
    let model = |x: &[f64]| x[0] > 0.85 || (x[1] < 0.3 && x[2] < 0.5) || x[3] < 0.1;
    let anchors = realistic().build(classifier(model), &uniform(6000, 5)).unwrap();
    let set = anchors.rule_set("yes", 5).unwrap();
    assert_eq!((set.status, set.held_out.rows), (Status::Certified, 4000));
    let later = draw(20_000, 1, |[a, b, c, d]| [a, b, c, d, 0.5]);
    let pairs =
        Vec::from_iter(later.rows().map(|row| model(row.cells())).zip(set.covers(&later).unwrap()));
    let count = |wanted: fn(&&(bool, bool)) -> bool| pairs.iter().filter(wanted).count() as f64;
    let both = count(|pair| pair.0 && pair.1);
    let (precision, covered) = (both / count(|pair| pair.1), both / count(|pair| pair.0));
    assert!(precision >= 0.95 && covered > 0.9, "{set:?}");
    assert!((set.held_out.precision().unwrap() - precision).abs() < 0.02);
    assert!((set.held_out.class_coverage().unwrap() - covered).abs() < 0.02);
    assert_eq!(anchors.rule_set("yes", 1).unwrap().rules.len(), 1);
}

#[test]
fn a_result_depends_on_neither_the_batch_nor_the_cache_nor_saving() {
    let (data, model) = (draw(500, 0, echoes), || classifier(|x| x[0] + x[3] > 1.2));
    let rows = data.select(0..12).unwrap();
    let anchors = realistic().max_conditions(2).build(model(), &data).unwrap();
    let (together, mut saved) = (anchors.explain_batch(&rows).unwrap(), Vec::new());
    let uncached = realistic().max_conditions(2).cache_memory(0).build(model(), &data).unwrap();
    assert_eq!(uncached.explain(rows.row(7)).unwrap(), together[7]);
    anchors.save(&mut saved).unwrap();
    assert_eq!(Anchors::load(&saved[..], model()).unwrap().explain_batch(&rows).unwrap(), together);

    // The first release refuses a setting that it does not know.
    saved.clear();
    Anchors::new(model(), &data).unwrap().save(&mut saved).unwrap();
    let saved = String::from_utf8(saved).unwrap();
    let later = ["cutoff", "sampling", "max_conditions", "min_coverage", "exclude", "level_sets"];
    assert!(later.iter().all(|name| !saved.contains(name)));
}

#[test]
fn tiny_tables_work_and_impossible_requests_are_refused() {
    for rows in [1, 2, 3, 25] {
        let anchor =
            explain(realistic().budget(1000), |x| x[0] > 0.5, &uniform(rows, 2), &[0.9, f64::NAN]);
        assert!(!is_certified_on_real_rows(&anchor) && anchor.run.model_rows <= 1000);
    }
    let build = |settings: AnchorsBuilder| settings.build(classifier(|_| true), &uniform(50, 2));
    let refusals = [
        (build(realistic().exclude(["x9"])).err(), "exclude is \"x9\""),
        (build(realistic().procedure(Procedure::Thesis)).err(), "procedure is thesis"),
        (build(Anchors::builder()).unwrap().rule_set("yes", 3).err(), "must be realistic"),
        (build(realistic()).unwrap().rule_set("yes", 0).err(), "max_rules is 0"),
        (build(realistic()).unwrap().rule_set("no", 3).err(), "too few rows get that class"),
    ];
    for (error, cause) in refusals {
        assert!(error.as_ref().unwrap().to_string().contains(cause), "{error:?}");
    }
}

#[test]
fn copies_of_the_reference_rows_are_no_further_evidence() {
    // Every rule is short of τ, and ten copies of each row would make a lucky one look sure.
    let model = |x: &[f64]| x[0] == 0.01 || !coin(x, 0.101);
    let mut false_claims = 0;
    for seed in 0..100 {
        let data = draw(300, seed, |[u, a, b, _]| [u, a, b]);
        let copied = data.select((0..300).cycle().take(3000)).unwrap();
        let settings = realistic().precision(0.9).delta(0.1).budget(6000).seed(seed).check(false);
        let anchor = explain(settings, model, &copied, &[0.01, 0.5, 0.5]);
        assert!(anchor.run.settings["copies"].starts_with("2700 of 3000"));
        false_claims += usize::from(is_certified_on_real_rows(&anchor));
    }
    assert!(false_claims <= 10, "{false_claims}");
}

#[test]
fn rows_that_repeat_by_chance_still_certify_a_rule() {
    let data = draw(2000, 0, |cells| cells.map(|cell| (3.0 * cell).floor()));
    let anchor = explain(realistic(), |x| x[0] == 2.0, &data, &[2.0; 4]);
    assert_eq!((anchor.status, anchor.run.settings.get("copies")), (Status::Certified, None));
    assert!(anchor.precision_samples > 400, "{anchor}");
}

#[test]
fn a_row_that_no_short_rule_fits_gets_a_longer_one() {
    // Leaving out any one of the ten conditions brings the precision down to 0.9.
    let model = |x: &[f64]| x.iter().all(|&cell| cell > 0.1);
    let anchor = explain(realistic().budget(200_000), model, &uniform(3000, 10), &[0.9; 10]);
    assert!(!anchor.run.has_warning(WarningKind::Uncertified), "{anchor}");
    assert_eq!(anchor.rule.conditions().len(), 10, "{anchor}");
}
