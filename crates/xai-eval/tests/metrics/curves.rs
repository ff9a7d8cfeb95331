use xai_anchors::{Anchors, Condition, Rule};
use xai_eval::{Explanation, Faithfulness, Table};
use xai_lime::Lime;
use xai_shap::Shap;

use crate::{claim, classifier, constant, regression, uniform};

#[test]
fn curves_mask_with_every_reference_row() {
    // The columns' means are 1, so the features add 2, 6 and 4 to a base of 6.
    let data = Table::from_array(ndarray::array![[0.0; 3], [0.0; 3], [3.0; 3]]).unwrap();
    let (rows, judge) = (
        constant(3, 3.0),
        Faithfulness::new(regression(|x| x[0] + 3.0 * x[1] + 2.0 * x[2]), &data).unwrap(),
    );
    let curves = |values| judge.curves(&rows, &[claim(&rows, 0, values).into()]).unwrap().remove(0);
    let near = |found: &[f64], expected: [f64; 4]| {
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9)
    };

    let (right, wrong) = (curves(&[2.0, 6.0, 4.0]), curves(&[6.0, 2.0, 4.0]));
    assert!(
        near(&right.insertion, [6.0, 12.0, 16.0, 18.0])
            && near(&right.deletion, [18.0, 12.0, 8.0, 6.0])
    );
    assert!((right.insertion_area() - 40.0 / 3.0).abs() < 1e-9);
    assert!(
        wrong.insertion_area() < right.insertion_area()
            && wrong.deletion_area() > right.deletion_area()
    );

    // Ties favour no column: on average each step gains a third.
    let tied = curves(&[0.0; 3]);
    assert!(
        (tied.insertion[1] - 10.0).abs() < 0.5 && tied == judge.random_curves(&rows).unwrap()[0]
    );
}

#[test]
fn all_three_methods_beat_a_random_order_for_either_class_and_a_wrong_rule_does_not() {
    let (data, model) = (uniform(1000, 6, 0), classifier(|x| x[3] > 0.25 && x[5] > 0.5));
    let rows =
        Table::from_array(ndarray::array![[0.9; 6], [0.9, 0.9, 0.9, 0.9, 0.9, 0.1]]).unwrap();
    let judge = Faithfulness::new(&model, &data).unwrap();
    let random = judge.random_curves(&rows).unwrap();
    let anchors = Anchors::new(&model, &data).unwrap();
    let methods: [Vec<Explanation>; 3] = [
        Shap::new(&model, &data)
            .unwrap()
            .explain_batch(&rows)
            .unwrap()
            .into_iter()
            .map(Into::into)
            .collect(),
        Lime::new(&model, &data)
            .unwrap()
            .explain_batch(&rows)
            .unwrap()
            .into_iter()
            .map(Into::into)
            .collect(),
        anchors.explain_batch(&rows).unwrap().into_iter().map(Into::into).collect(),
    ];
    for explanations in &methods {
        let curves = judge.curves(&rows, explanations).unwrap();
        // x5 goes first, leaving x3's three quarters, and then the two settle the class.
        assert!(
            (curves[0].insertion[1] - 0.75).abs() < 0.06
                && (curves[0].insertion[2] - 1.0).abs() < 1e-9
        );
        for (found, random) in curves.iter().zip(&random) {
            assert!(
                found.insertion_area() > random.insertion_area()
                    && found.deletion_area() < random.deletion_area()
            );
        }
    }
    let wrong = anchors
        .score(&Rule::new([Condition::above("x0", 0.5), Condition::above("x1", 0.5)]), "yes")
        .unwrap();
    let wrong = judge.curves(&rows.select([0]).unwrap(), &[wrong.into()]).unwrap().remove(0);
    assert!(
        wrong.insertion_area() < random[0].insertion_area()
            && wrong.deletion_area() > random[0].deletion_area()
    );
}

#[test]
fn a_rule_that_its_row_does_not_meet_is_refused() {
    let (data, model) = (uniform(200, 2, 0), classifier(|x| x[0] > 0.5));
    let rule = Rule::new([Condition::above("x0", 0.8)]);
    let anchor = Anchors::new(&model, &data).unwrap().score(&rule, "yes").unwrap().into();
    let judge = Faithfulness::new(&model, &data).unwrap();
    let curves = |cell| judge.curves(&constant(2, cell), std::slice::from_ref(&anchor));
    assert!(curves(0.9).is_ok());
    assert!(curves(0.6).unwrap_err().to_string().contains("of another row"));
}

#[test]
fn one_feature_has_curves_of_two_points() {
    let judge = Faithfulness::new(regression(|x| 2.0 * x[0]), &constant(1, 1.0)).unwrap();
    let curves = judge.random_curves(&constant(1, 3.0)).unwrap().remove(0);
    assert_eq!((curves.deletion, curves.insertion), (vec![6.0, 2.0], vec![2.0, 6.0]));
}
