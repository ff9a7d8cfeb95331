//! Plots of coefficients and drawings of trees.

use xai_core::{
    Coefficient, Column, Condition, Estimate, Node, Outputs, Split, SurrogateModel, Tree, TreeLink,
    internal::construct,
};
use xai_report::{
    Coefficients, Error, Plot, Scale, Schema, Surrogate, Svg, TreeEnsemble, Warning, WarningKind,
};

use crate::{
    fixtures::{MARKUP, linear, tree},
    picture::{Picture, assert_near},
};

/// Each interval reaches two standard errors.
pub fn coefficients(unit: f64) -> Coefficients {
    let estimate = |value: f64, error: f64| Estimate::new(value * unit, error * unit, 2.0, 0.5);
    let terms = vec![
        Coefficient::new(MARKUP, None, estimate(0.1, 0.2)),
        Coefficient::new("income", None, estimate(-0.8, 0.1)),
        Coefficient::new("housing", Some(("rent", "own")), estimate(1.5, 0.5)),
    ];
    Coefficients::new("declined", Scale::LogOdds, 0.95, 400, estimate(0.0, 1.0), terms)
}

fn booster(nodes: Vec<Node>) -> TreeEnsemble {
    let columns =
        [Column::continuous("income"), Column::categorical("housing", ["free", MARKUP, "rent"])];
    let (schema, trees) = (Schema::new(columns).unwrap(), vec![Tree::new(0, nodes).unwrap(); 2]);
    let (outputs, link) =
        (Outputs::probabilities(["approved", "declined"]), TreeLink::Sigmoid { scale: 1.0 });
    TreeEnsemble::new(schema, outputs, link, vec![0.0], trees).unwrap()
}

pub fn small_tree() -> TreeEnsemble {
    let branch = |split, left, cover| Node::Branch { split, left, right: left + 1, cover };
    let leaf = |value, cover| Node::Leaf { values: vec![value], cover };
    booster(vec![
        branch(Split::at_most(0, 0.1 + 0.2).with_missing_left(true), 1, 10.0),
        branch(Split::levels(1, [1, 2]), 3, 6.0),
        leaf(-1.5, 4.0),
        leaf(2.0, 5.0),
        leaf(0.25, 1.0),
    ])
}

/// `branches` splits, of which node `n` has its children from `first_child(n)` on.
fn large_tree(branches: usize, first_child: impl Fn(usize) -> Option<usize>) -> TreeEnsemble {
    let node = |n: usize| match first_child(n).filter(|&left| left < 2 * branches) {
        Some(left) => {
            Node::Branch { split: Split::at_most(0, n as f64), left, right: left + 1, cover: 1.0 }
        }
        None => Node::Leaf { values: vec![1.0], cover: 1.0 },
    };
    booster((0..=2 * branches).map(node).collect())
}

fn chain() -> TreeEnsemble {
    large_tree(5000, |n| n.is_multiple_of(2).then_some(n + 1))
}

fn surrogate(held_out_r2: f64) -> Surrogate {
    let mut fitted = tree(held_out_r2);
    let SurrogateModel::Tree(tree) = &mut fitted.model else { panic!() };
    tree.nodes = vec![
        construct::node(0.5, 1.0, Some((Condition::at_most("income", 30.25), 2, 1))),
        construct::node(0.2, 0.5, None),
        construct::node(0.8, 0.5, Some((Condition::equals("housing", "rent"), 3, 4))),
        construct::node(0.93, 0.25, None),
        construct::node(0.67, 0.25, None),
    ];
    fitted
}

/// It is as tall as its boxes need, which is more than the other plots may be.
pub fn deepest_tree() -> Svg {
    Plot::new().tree(chain(), 0).unwrap()
}

pub fn pictures() -> Vec<Svg> {
    let (plot, mut warned) = (Plot::new(), coefficients(1.0));
    warned.warnings.push(Warning::new(WarningKind::FewSamples, MARKUP));
    let mut pictures = vec![plot.coefficients(&warned), plot.coefficients(&coefficients(1e200))];
    pictures.extend([1.0, 1e-5, 0.1, 200.0].map(|unit| plot.odds_ratios(&coefficients(unit))));
    pictures.extend([plot.tree(small_tree(), 1), plot.surrogate_tree(&surrogate(0.1).into())]);
    pictures.into_iter().map(Result::unwrap).collect()
}

#[test]
fn weights_are_drawn_at_their_intervals_in_order_of_importance() {
    let picture = Picture::of(&Plot::new().coefficients(&coefficients(1.0)).unwrap());
    assert_near(&picture.whiskers(), &[[-1.0, -0.6], [0.5, 2.5], [-0.3, 0.5]], 0.002);
    assert_eq!(["lowers", "raises", "tint"].map(|class| picture.bars(class).len()), [1, 1, 1]);
    let words = Picture::of(&Plot::new().top(2).coefficients(&coefficients(1.0)).unwrap()).words();
    assert!(
        words.contains("housing = rent (against own) 1.500 (0.500 to 2.500), |z| = 3.000"),
        "{words}"
    );
    assert!(words.contains("95% confidence") && words.contains("Not shown: 1 other term."));
}

#[test]
fn odds_ratios_are_on_a_logarithmic_axis_of_any_span() {
    for unit in [1e-5, 0.1, 1.0, 200.0] {
        let picture = Picture::of(&Plot::new().odds_ratios(&coefficients(unit)).unwrap());
        let ticks = picture.all("text").filter(|text| text.is("muted") && text.is("middle"));
        let grid = picture.all("line").filter(|l| l.is("grid") && l.get("x1") == l.get("x2"));
        let ticks = ticks
            .zip(grid)
            .map(|(t, line)| (t.text.parse::<f64>().unwrap().ln(), line.number("x1")));
        let ticks: Vec<_> = ticks.collect();
        assert!(ticks.len() >= 3, "{unit}: {ticks:?}");
        let income = picture.all("line").find(|line| line.is("plain")).unwrap();
        let (low, high) = (income.number("x1"), income.number("x2"));
        for (logarithm, x) in ticks {
            let read = -1.0 + 0.4 * (x - low) / (high - low);
            assert!((read - logarithm / unit).abs() < 0.02, "{unit}: {read} for {logarithm}");
        }
    }
    let words = Picture::of(&Plot::new().odds_ratios(&coefficients(1.0)).unwrap()).words();
    assert!(words.contains("4.482 (1.649 to 12.18)"), "{words}");
}

#[test]
fn a_tree_keeps_every_digit_and_says_where_missing_values_go() {
    let words = Picture::of(&Plot::new().tree(small_tree(), 1).unwrap()).words();
    let expected = format!(
        "income <= 0.30000000000000004, or is missing? 100.0% of the training weight \
         Yes: housing is one of {MARKUP}, rent? 60.0% of the training weight \
         Yes: declined 2 50.0% of the training weight No: declined 0.25 10.0% of the training weight \
         No: declined -1.5 40.0% of the training weight A leaf is not a prediction"
    );
    assert!(words.contains(&expected) && !words.contains("Cut"), "{words}");
}

#[test]
fn a_large_tree_is_visibly_cut() {
    let bushy = large_tree(255, |n| Some(2 * n + 1));
    for (model, said, cut) in
        [(bushy, "4 splits: 31 of 511", 16), (chain(), "8 splits: 17 of 10,001", 1)]
    {
        let picture = Picture::of(&Plot::new().tree(model, 0).unwrap());
        assert!(picture.words().contains(&format!("Cut after {said} nodes")));
        assert_eq!(picture.all("rect").filter(|rect| rect.is("hollow")).count(), cut);
    }
}

#[test]
fn a_surrogate_shows_its_verdict_and_the_rows_path() {
    let words = Picture::of(&Plot::new().surrogate_tree(&surrogate(0.1).into()).unwrap()).words();
    let end = "Yes: 0.930 25.0% of the weight No: 0.670 25.0% of the weight · this row No: 0.200";
    assert!(words.contains("POOR FIT") && words.contains(end), "{words}");
    assert_eq!(words.matches("· this row").count(), 3);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let (plot, mut broken, mut values) = (Plot::new(), coefficients(1.0), coefficients(1.0));
    (broken.terms[0].weight.interval.0, values.scale) = (f64::NAN, Scale::Value);
    assert!(matches!(plot.coefficients(&broken), Err(Error::Numeric(_))));
    assert!(matches!(plot.odds_ratios(&values), Err(Error::Unsupported(_))));
    assert!(matches!(plot.tree(small_tree(), 2), Err(Error::Setting { .. })));
    assert!(matches!(plot.surrogate_tree(&linear(0.9).into()), Err(Error::Unsupported(_))));
    assert!(matches!(plot.surrogate_tree(&tree(0.9).into()), Err(Error::Format(_))));
    let mut looped = surrogate(0.9).model.as_tree().unwrap().clone();
    assert!(plot.global_tree(&looped, "declined").is_ok());
    looped.nodes[2].split.as_mut().unwrap().no = 0;
    assert!(matches!(plot.global_tree(&looped, "declined"), Err(Error::Format(_))));
}
