use xai_anchors::{Anchors, Condition, Rule};
use xai_eval::{Table, TestSet, false_positive_rate, mean_absolute_error, recall};
use xai_lime::{Lime, SurrogateKind};

use crate::classifier;

const TRUTH: [f64; 5] = [0.6, 0.0, 0.4, 0.0, 0.0];

#[test]
fn recall_and_fdr_are_shares_of_the_important_and_of_the_unimportant() {
    let scores = |included: &[usize]| {
        (recall(included, &TRUTH).unwrap(), false_positive_rate(included, &TRUTH).unwrap())
    };
    assert_eq!(scores(&[0, 2]), (1.0, 0.0));
    assert_eq!(scores(&[0, 1, 3, 3]), (0.5, 2.0 / 3.0));
    assert!(
        recall(&[5], &TRUTH).is_err()
            && recall(&[0], &[0.0]).is_err()
            && false_positive_rate(&[0], &[1.0]).is_err()
    );
}

#[test]
fn mae_compares_absolute_shares() {
    assert!(mean_absolute_error(&[-3.0, 0.0, 2.0, 0.0, 0.0], &TRUTH).unwrap() < 1e-15);
    assert!((mean_absolute_error(&[1.0, 1.0, 0.0, 0.0, 0.0], &TRUTH).unwrap() - 0.2).abs() < 1e-15);
    assert_eq!(mean_absolute_error(&[0.0; 5], &TRUTH).unwrap(), 0.2);
    assert!(
        mean_absolute_error(&[1.0], &TRUTH).is_err()
            && mean_absolute_error(&[f64::NAN; 5], &TRUTH).is_err()
    );
}

#[test]
fn a_rule_is_scored_on_the_rows_that_it_covers() {
    let (data, model) =
        (Table::builder().integer("x", 1..=10).build().unwrap(), classifier(|x| x[0] > 7.0));
    let (test, anchors) =
        (TestSet::new(&model, &data).unwrap(), Anchors::new(&model, &data).unwrap());
    let score = |threshold| {
        let found = test
            .score_anchor(
                &anchors.score(&Rule::new([Condition::above("x", threshold)]), "yes").unwrap(),
            )
            .unwrap();
        (found.coverage, found.accuracy, found.f1)
    };
    assert_eq!(score(7.0), (0.3, Some(1.0), Some(1.0)));
    assert_eq!(score(5.0), (0.5, Some(0.6), Some(0.75)));
}

#[test]
fn a_surrogate_is_scored_where_it_is_confident() {
    let data = Table::builder().integer("x", 1..=10).build().unwrap();
    let test = TestSet::new(classifier(|x| x[0] > 7.0), &data).unwrap();
    let score = |kind, boundary: f64, threshold| {
        let lime = Lime::builder()
            .surrogate(kind)
            .build(classifier(move |x| x[0] > boundary), &data)
            .unwrap();
        let found = test.score_surrogate(&lime.explain([10.0]).unwrap(), threshold).unwrap();
        (found.coverage, found.accuracy, found.f1)
    };
    assert_eq!(score(SurrogateKind::Tree, 7.0, 0.9), (1.0, Some(1.0), Some(1.0)));
    assert_eq!(score(SurrogateKind::Tree, 5.0, 0.9), (1.0, Some(0.8), Some(0.75)));
    // The line is near 1 in the top quartile, x > 7, and 3/7 elsewhere.
    assert_eq!(score(SurrogateKind::Linear, 4.0, 0.9), (0.3, Some(1.0), Some(1.0)));
    assert_eq!(score(SurrogateKind::Linear, 4.0, 1.0), (0.0, None, None));
}
