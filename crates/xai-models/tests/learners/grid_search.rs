//! Cross-validation holds rows out, in proportion to their classes.

use std::sync::Mutex;

use rand::RngExt;
use xai_models::{DecisionTree, GridSearch, NearestNeighbours, Table};

use crate::{assert_refused, stream};

const CLASSES: [&str; 2] = ["a", "b"];

#[test]
fn a_fold_for_each_row_is_leave_one_out() {
    let mut stream = stream(0);
    let xs = Vec::from_iter((0..60).map(|_| stream.random::<f64>()));
    let labels = Vec::from_iter(xs.iter().map(|&x| usize::from(stream.random_bool(x))));
    let table = Table::builder().continuous("x", xs.clone()).build().unwrap();
    let accuracy = |count: usize| {
        let right = (0..60).filter(|&row| {
            let mut others = Vec::from_iter((0..60).filter(|&other| other != row));
            others.sort_by(|&a, &b| (xs[a] - xs[row]).abs().total_cmp(&(xs[b] - xs[row]).abs()));
            2 * others[..count].iter().filter(|&&other| labels[other] == labels[row]).count()
                > count
        });
        right.count() as f64 / 60.0
    };
    let found = GridSearch::new().folds(60).run([1, 3, 15], &table, &labels, |&count, t, l| {
        NearestNeighbours::builder().neighbours(count).fit(t, l, CLASSES)
    });
    let found = found.unwrap();
    assert_eq!(found.accuracies, [1, 3, 15].map(accuracy));
    assert!(found.accuracies.iter().all(|&other| other <= accuracy(found.best)));
}

#[test]
fn folds_are_stratified_and_follow_the_seed() {
    let table = Table::builder().continuous("row", (0..50).map(f64::from)).build().unwrap();
    let labels = [vec![0; 40], vec![1; 10]].concat();
    let fits = |seed| {
        let fits = Mutex::new(Vec::new());
        let found = GridSearch::new().seed(seed).run([()], &table, &labels, |(), t, l| {
            fits.lock().unwrap().push((t.clone(), l.iter().sum::<usize>()));
            DecisionTree::builder().fit(t, l, CLASSES)
        });
        found.unwrap();
        fits.into_inner().unwrap()
    };
    let sizes = Vec::from_iter(fits(0).iter().map(|(table, ones)| (table.len(), *ones)));
    assert_eq!(sizes, [(40, 8), (40, 8), (40, 8), (40, 8), (40, 8), (50, 10)]);
    assert_eq!(fits(0), fits(0));
    assert_ne!(fits(0), fits(1));
}

#[test]
fn a_search_that_cannot_be_made_is_refused() {
    let table = Table::builder().continuous("x", (0..6).map(f64::from)).build().unwrap();
    let run = |folds, depths: &[usize], labels: &[usize]| {
        GridSearch::new().folds(folds).run(depths.to_vec(), &table, labels, |&depth, t, l| {
            DecisionTree::builder().max_depth(depth).fit(t, l, CLASSES)
        })
    };
    let labels = [0, 0, 0, 1, 1, 1];
    assert_refused(run(2, &[], &labels), "number of candidates");
    assert_refused(run(7, &[1], &labels), "from 2 to 6");
    assert_refused(run(2, &[1, 0], &labels), "max_depth is 0");
    assert_refused(run(2, &[1], &labels[1..]), "number of labels");
    assert_refused(run(2, &[1], &[0, 0, 0, 0, 0, 1]), "class 1 has one row");
}
