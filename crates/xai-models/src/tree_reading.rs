//! What trees say of themselves: contributions along a row's path, and importances.

use std::sync::Arc;

use ndarray::{Array1, Array2, s};
use xai_core::{
    AsRow, Attribution, Error, Model, Node, Result, Run, Stop, Table, Target, Tree, TreeEnsemble,
    internal::{
        batch::explain_one,
        construct::{attribution, feature_of_columns, finite, target_index},
    },
    predict,
};

/// Two means that differ by less than this share of their size differ by rounding.
const ROUNDING: f64 = 1e-14;

/// Reads a tree, a forest or a booster from its own nodes, without reference data.
///
/// A node's value is the mean of its leaves, weighted by their covers. Along a row's path, each
/// split's change in that value goes to its feature, so the contributions lead from the roots'
/// value to the prediction exactly. A model with a link is read on the scale of its margins.
///
/// These are not Shapley values: they depend on the order of the splits, and of two features that
/// act together they favour the one nearer the leaf.
///
/// ```
/// use xai_models::{DecisionTree, Table, TreeReading};
///
/// let applicants = Table::builder().continuous("income", [18.0, 21.0, 24.0, 52.0]).build()?;
/// let tree = DecisionTree::builder().fit(&applicants, &[0, 0, 0, 1], ["declined", "approved"])?;
///
/// let path = TreeReading::new(&tree)?.explain([60.0])?;
/// assert_eq!((path.base, path.values(), path.prediction), (0.25, vec![0.75], 1.0));
/// # Ok::<(), xai_models::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TreeReading {
    margins: TreeEnsemble,
    /// For each tree, nodes × the raw sums that it adds to.
    means: Vec<Array2<f64>>,
    feature_of_column: Vec<usize>,
    /// `None` for each row's predicted class.
    output: Option<usize>,
}

/// How the trees of an ensemble count towards its importances. One tree gets the same from both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TreeWeighting {
    /// Every tree counts alike, as in scikit-learn's forests.
    Equal,
    /// A tree counts by the variance that it removes, as in scikit-learn's gradient boosting. Use
    /// it for boosters, whose late trees do little.
    ByVariance,
}

impl TreeReading {
    /// A reading of the output that [`Target::Auto`] means.
    ///
    /// # Errors
    /// If neither side of a split has any cover, so that its mean is not known.
    pub fn new(trees: impl AsRef<TreeEnsemble>) -> Result<Self> {
        let margins = trees.as_ref().margins();
        let means = margins.trees().iter().enumerate().map(node_means).collect::<Result<_>>()?;
        let feature_of_column = feature_of_columns(margins.schema());
        Self { margins, means, feature_of_column, output: None }.target(Target::Auto)
    }

    /// Sets the output that paths are read for.
    ///
    /// # Errors
    /// If the model has no such output.
    pub fn target(self, target: impl Into<Target>) -> Result<Self> {
        Ok(Self { output: target_index(&target.into(), self.margins.outputs())?, ..self })
    }

    /// The contributions along one row's paths.
    ///
    /// # Errors
    /// If the row does not fit the model's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(self.margins.schema(), row, |rows| self.explain_batch(rows))
    }

    /// The same for each of `rows`, whose columns and levels are matched by name.
    ///
    /// # Errors
    /// If there are no rows, or they do not fit the model's columns.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let rows = rows.aligned_to(self.margins.schema())?;
        let predictions = predict(&self.margins, &rows)?;
        let explain = |(index, label): (usize, usize)| {
            let output = self.output.unwrap_or(label);
            self.contributions(
                rows.row(index).cells(),
                output,
                predictions.scores()[[index, output]],
            )
        };
        predictions.labels().into_iter().enumerate().map(explain).collect()
    }

    /// Each feature's share of the variance that the splits remove, in the schema's order. All are
    /// 0 if no split removes any.
    ///
    /// The variance is that of the leaves' values, summed over outputs. Where leaves are means or
    /// class shares, its fall is the fall in squared error or in Gini impurity. It is measured on
    /// the training rows, and favours features with many distinct values.
    ///
    /// # Errors
    /// If the leaves are too large to be squared.
    pub fn importances(&self, weighting: TreeWeighting) -> Result<Vec<(Arc<str>, f64)>> {
        let features = self.margins.schema().features();
        let mut totals = Array1::zeros(features.len());
        for (tree, means) in self.margins.trees().iter().zip(&self.means) {
            let removed = self.variance_removed(tree, means);
            totals += &match weighting {
                TreeWeighting::Equal => shares(removed)?,
                TreeWeighting::ByVariance => removed,
            };
        }
        Ok(features.iter().map(|feature| feature.name().into()).zip(shares(totals)?).collect())
    }

    fn contributions(&self, row: &[f64], output: usize, prediction: f64) -> Result<Attribution> {
        let (outputs, bases) = (self.margins.outputs(), self.margins.base());
        // Two classes may share one sum, which is the second's margin.
        let is_shared = bases.len() < outputs.names().len();
        let (sum, sign) = if is_shared { (0, [-1.0, 1.0][output]) } else { (output, 1.0) };
        let mut run = Run::new("path-contributions");
        run.stop = Stop::Exact;
        let name = outputs.names()[output].clone();
        let mut path = attribution(self.margins.schema(), row, name, outputs.scale(), run);
        (path.base, path.prediction) = (sign * bases[sum], prediction);
        let trees = self.margins.trees().iter().zip(&self.means);
        for (tree, means) in trees.filter(|(tree, _)| tree.outputs().contains(&sum)) {
            let (means, mut node) = (means.column(sum - tree.outputs().start), 0);
            path.base += sign * means[0];
            while let Node::Branch { split, left, right, .. } = &tree.nodes()[node] {
                let next = if split.goes_left(row[split.column()]) { *left } else { *right };
                let feature = &mut path.features[self.feature_of_column[split.column()]];
                feature.attribution += sign * (means[next] - means[node]);
                node = next;
            }
        }
        for feature in &mut path.features {
            (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
        }
        finite(path)
    }

    fn variance_removed(&self, tree: &Tree, means: &Array2<f64>) -> Array1<f64> {
        let mut removed = Array1::zeros(self.margins.schema().features().len());
        for node in tree.nodes() {
            let Node::Branch { split, left, right, .. } = node else { continue };
            let [a, b] = [left, right].map(|&child| tree.nodes()[child].cover());
            let pairs = means.row(*left).into_iter().zip(means.row(*right));
            let gaps = pairs.filter(|&(x, y)| (x - y).abs() > ROUNDING * x.abs());
            let squares: f64 = gaps.map(|(x, y)| (x - y).powi(2)).sum();
            removed[self.feature_of_column[split.column()]] += a / (a + b) * b * squares;
        }
        removed
    }
}

fn node_means((number, tree): (usize, &Tree)) -> Result<Array2<f64>> {
    let nodes = tree.nodes();
    let mut means = Array2::zeros((nodes.len(), tree.outputs().len()));
    for (index, node) in nodes.iter().enumerate().rev() {
        let mean = match *node {
            Node::Leaf { ref values, .. } => Array1::from(values.clone()),
            Node::Branch { left, right, .. } => {
                let cover = nodes[left].cover() + nodes[right].cover();
                if !cover.is_normal() {
                    return Err(Error::Unsupported(format!(
                        "node {index} of tree {number} has no usable cover, so its mean is not known"
                    )));
                }
                let part = |child: usize| &means.row(child) * (nodes[child].cover() / cover);
                part(left) + part(right)
            }
        };
        means.slice_mut(s![index, ..]).assign(&mean);
    }
    Ok(means)
}

fn shares(amounts: Array1<f64>) -> Result<Array1<f64>> {
    match amounts.sum() {
        0.0 => Ok(amounts),
        total if total.is_finite() => Ok(amounts / total),
        _ => Err(Error::Numeric("the leaves are too large for their variance to be found".into())),
    }
}
