//! A sum of trees as a model.

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{Split, SplitTest, Tree, TreeLink, predictor::Predictor};
use crate::{
    Error, Model, ModelError, Outputs, Result, Scale, Schema,
    internal::{columns::require_same_columns, form::Form},
};

/// How far above 1 rounding may carry a sum of leaves that is a probability.
const ROUNDING: f64 = 1e-9;

/// A base plus a sum of trees, passed through a link. Cheap to clone.
///
/// There is one raw sum for each output, with one exception: a two-class model with a sigmoid
/// link, or on the margin scale, may have a single sum. That sum is the second class's margin, and
/// the first class's is its negation.
///
/// ```
/// use xai_core::{
///     Node, Outputs, Schema, Split, Table, Tree, TreeEnsemble, TreeLink, predict,
/// };
///
/// let stump = Tree::new(0, vec![
///     Node::Branch { split: Split::at_most(0, 30.0), left: 1, right: 2, cover: 10.0 },
///     Node::Leaf { values: vec![-1.0], cover: 4.0 },
///     Node::Leaf { values: vec![2.0], cover: 6.0 },
/// ])?;
/// let schema = Schema::continuous(["income"])?;
/// let outputs = Outputs::probabilities(["declined", "approved"]);
/// let link = TreeLink::Sigmoid { scale: 1.0 };
/// let model = TreeEnsemble::new(schema.clone(), outputs, link, vec![1.0], vec![stump])?;
///
/// let rows = Table::from_rows(schema, [[30.0], [31.0]])?;
/// assert_eq!(predict(&model, &rows)?.scores()[[0, 1]], 0.5);
/// assert_eq!(predict(&model.margins(), &rows)?.scores()[[1, 1]], 3.0);
/// # Ok::<(), xai_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct TreeEnsemble {
    parts: Parts,
    predictor: Arc<Predictor>,
}

/// The stored form, which goes through the constructor's checks when it is read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Parts {
    schema: Schema,
    outputs: Outputs,
    link: TreeLink,
    base: Arc<[f64]>,
    trees: Arc<[Tree]>,
}

impl TreeEnsemble {
    /// A model whose raw sums start at `base`, and become `outputs` through `link`.
    ///
    /// # Errors
    /// If a base is not finite, the link cannot make these outputs of that many sums, or a tree
    /// speaks of a column, a level or a sum that does not exist.
    pub fn new(
        schema: Schema,
        outputs: Outputs,
        link: TreeLink,
        base: Vec<f64>,
        trees: Vec<Tree>,
    ) -> Result<Self> {
        Parts { schema, outputs, link, base: base.into(), trees: trees.into() }.try_into()
    }

    /// The columns that it takes.
    pub fn schema(&self) -> &Schema {
        &self.parts.schema
    }

    /// What each raw sum starts from. Its length is the number of raw sums.
    pub fn base(&self) -> &[f64] {
        &self.parts.base
    }

    /// The trees, in the order that they are added.
    pub fn trees(&self) -> &[Tree] {
        &self.parts.trees
    }

    /// The function from raw sums to outputs.
    pub fn link(&self) -> TreeLink {
        self.parts.link
    }

    /// Turns the raw sums of some rows, one after another, into their outputs.
    pub(crate) fn apply_link(&self, sums: &mut [f64]) {
        sums.chunks_exact_mut(self.base().len()).for_each(|row| self.link().apply(row));
        if self.outputs().scale() == Scale::Probability {
            sums.iter_mut().filter(|p| (1.0..1.0 + ROUNDING).contains(*p)).for_each(|p| *p = 1.0);
        }
    }

    /// The model of the raw sums, which shares these trees.
    ///
    /// Under the identity link that is this model, on its own scale. Otherwise a classifier's sums
    /// are on the margin scale, and a regression's are values named `"<output> (margin)"`.
    #[must_use]
    pub fn margins(&self) -> Self {
        let outputs = self.parts.link.raw_outputs(&self.parts.outputs);
        let parts = Parts { outputs, link: TreeLink::Identity, ..self.parts.clone() };
        Self { parts, predictor: self.predictor.clone() }
    }
}

impl Model for TreeEnsemble {
    fn outputs(&self) -> &Outputs {
        &self.parts.outputs
    }

    /// One column for each raw sum.
    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let (expected, found) = (self.schema().columns().len(), rows.ncols());
        if found != expected {
            return Err(Error::WrongWidth { expected, found }.into());
        }
        let rows = rows.as_standard_layout();
        let cells = rows.as_slice().expect("the layout is standard");
        let mut sums = self.predictor.sums(self.trees(), self.base(), cells, expected);
        self.apply_link(&mut sums);
        Ok(Array2::from_shape_vec((rows.nrows(), self.base().len()), sums)?)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        require_same_columns(self.schema(), schema)
    }

    fn form(&self) -> Option<Form> {
        Form::of_trees(self)
    }
}

impl TryFrom<Parts> for TreeEnsemble {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        parts.outputs.check()?;
        parts.link.check(parts.base.len(), &parts.outputs)?;
        if let Some(base) = parts.base.iter().find(|base| !base.is_finite()) {
            return Err(Error::Format(format!("the base {base} is not finite")));
        }
        for (index, tree) in parts.trees.iter().enumerate() {
            let (needed, sums) = (tree.outputs().end, parts.base.len());
            let fault = (needed > sums)
                .then(|| format!("adds to raw sum {}, but there are {sums}", needed - 1))
                .or_else(|| tree.splits().find_map(|split| misfit(split, &parts.schema)));
            if let Some(cause) = fault {
                return Err(Error::Format(format!("tree {index} {cause}")));
            }
        }
        let predictor = Predictor::new(&parts.trees, parts.schema.columns().len()).into();
        Ok(Self { parts, predictor })
    }
}

fn misfit(split: &Split, schema: &Schema) -> Option<String> {
    let (index, width) = (split.column(), schema.columns().len());
    let Some(column) = schema.columns().get(index) else {
        return Some(format!("splits on column {index}, but there are {width}"));
    };
    let (SplitTest::Levels(levels), Some(known)) = (split.test(), column.levels()) else {
        return None;
    };
    let level = levels.last().filter(|&&level| level as usize >= known.len())?;
    Some(format!("splits on level {level} of {:?}, which has {}", column.name(), known.len()))
}

impl From<TreeEnsemble> for Parts {
    fn from(ensemble: TreeEnsemble) -> Self {
        ensemble.parts
    }
}

impl AsRef<Self> for TreeEnsemble {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl PartialEq for TreeEnsemble {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Debug for TreeEnsemble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TreeEnsemble")
            .field("outputs", self.outputs())
            .field("link", &self.link())
            .field("base", &self.base())
            .field("trees", &self.trees().len())
            .finish_non_exhaustive()
    }
}
