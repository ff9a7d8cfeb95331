//! Reads trees and rows as JSON, and writes shap-rs's Tree SHAP values with the time of each row.

use std::{error::Error, io, time::Instant};

use ndarray::{Array2, Axis, aview1};
use serde::Deserialize;
use shap_rs::{
    Background, Explainer, MissingBranch, Node, Tree, TreeEnsemble,
    explainers::{InterventionalTreeExplainer, TreeExplainer},
};

/// The children, which are negative at a leaf; the column, threshold, leaf value and cover.
type Fields = (i64, i64, i64, f64, f64, f64);

#[derive(Deserialize)]
struct Request {
    trees: Vec<Vec<Fields>>,
    rows: Vec<Vec<f64>>,
    background: Option<Vec<Vec<f64>>>,
    /// No row starts after this many seconds.
    patience: f64,
}

fn node(&(left, right, feature, threshold, value, cover): &Fields) -> Node {
    if left < 0 {
        return Node::Leaf { values: vec![value], cover };
    }
    let [left, right, feature] = [left, right, feature].map(|index| index as usize);
    Node::Split { feature, threshold, left, right, missing: MissingBranch::Left, cover }
}

fn main() -> Result<(), Box<dyn Error>> {
    let request: Request = serde_json::from_reader(io::stdin().lock())?;
    let width = request.rows[0].len();

    let started = Instant::now();
    let mut trees = Vec::new();
    for nodes in &request.trees {
        trees.push((Tree::new(nodes.iter().map(node).collect(), 0, width)?, 1.0));
    }
    let model = TreeEnsemble::new(trees, vec![0.0])?;
    let explainer: Box<dyn Explainer> = match request.background {
        None => Box::new(TreeExplainer::new(&model)),
        Some(rows) => {
            let rows = Array2::from_shape_vec((rows.len(), width), rows.concat())?;
            Box::new(InterventionalTreeExplainer::new(&model, Background::new(rows)?))
        }
    };
    let set_up = started.elapsed().as_secs_f64();

    let (mut seconds, mut values) = (Vec::new(), Vec::new());
    for row in &request.rows {
        let row_started = Instant::now();
        let explanation = explainer.explain(aview1(row).insert_axis(Axis(0)))?;
        seconds.push(row_started.elapsed().as_secs_f64());
        values.push(Vec::from_iter(explanation.values().iter().copied()));
        if started.elapsed().as_secs_f64() > set_up + request.patience {
            break;
        }
    }
    let answer = serde_json::json!({
        "version": "0.1.0", "set_up": set_up, "seconds": seconds, "values": values,
    });
    println!("{answer}");
    Ok(())
}
