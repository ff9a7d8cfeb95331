//! A stack of layers as a model.

use std::{collections::BTreeMap, fmt, sync::Arc};

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::{
    Error, Model, ModelError, Outputs, Result, Schema, TreeLink,
    internal::{
        columns::require_same_columns,
        forward::{Pass, Plan},
        lanes::LANES,
        simd::Instructions,
    },
};

/// A dense neural network: layers, and then a link. Cheap to clone.
///
/// The first layer has one input for each column. The last has one unit, or *raw sum*, for each
/// output, except that a two-class model may have the second class's margin alone, as a
/// [`TreeEnsemble`](crate::TreeEnsemble) may.
///
/// A missing cell is refused, unless all of its column's weights are 0. A row's answer has the same
/// bits in any batch.
///
/// ```
/// use xai_core::{
///     Activation, Layer, Network, Outputs, Schema, Table, TreeLink, ndarray::array, predict,
/// };
///
/// let hidden = Layer::new(array![[1.0], [-2.0]], vec![0.0], Activation::Relu)?;
/// let last = Layer::new(array![[0.5]], vec![-1.0], Activation::Identity)?;
/// let schema = Schema::continuous(["income", "debt"])?;
/// let outputs = Outputs::probabilities(["declined", "approved"]);
/// let link = TreeLink::Sigmoid { scale: 1.0 };
/// let model = Network::new(schema.clone(), outputs, link, vec![hidden, last])?;
///
/// let rows = Table::from_rows(schema, [[4.0, 1.0], [10.0, 1.0]])?;
/// assert_eq!(predict(&model, &rows)?.scores()[[0, 1]], 0.5);
/// assert_eq!(predict(&model.margins(), &rows)?.scores()[[1, 1]], 3.0);
/// # Ok::<(), xai_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Network {
    parts: Parts,
    plan: Arc<Plan>,
}

/// The stored form, which goes through the constructor's checks when it is read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Parts {
    schema: Schema,
    outputs: Outputs,
    link: TreeLink,
    layers: Arc<[Layer]>,
    /// By the position of the column.
    level_values: BTreeMap<usize, Arc<[f64]>>,
}

impl Network {
    /// A model whose last layer's units become `outputs` through `link`.
    ///
    /// # Errors
    /// If there is no layer, a layer does not have one input for each column or unit before it, or
    /// the link cannot make these outputs of the last layer's units.
    pub fn new(
        schema: Schema,
        outputs: Outputs,
        link: TreeLink,
        layers: Vec<Layer>,
    ) -> Result<Self> {
        Parts { schema, outputs, link, layers: layers.into(), level_values: BTreeMap::new() }
            .try_into()
    }

    /// States the number that each level of a categorical column stands for. Without this, the
    /// first layer is given the level's index.
    ///
    /// # Errors
    /// If there is no such column, or not one finite number for each of its levels.
    pub fn with_level_values(mut self, column: &str, values: Vec<f64>) -> Result<Self> {
        let column = self.schema().index_of(column)?;
        check_level_values(self.schema(), column, &values)?;
        self.parts.level_values.insert(column, values.into());
        Ok(self)
    }

    /// The columns that it takes.
    pub fn schema(&self) -> &Schema {
        &self.parts.schema
    }

    /// The layers, from the one that takes the columns.
    pub fn layers(&self) -> &[Layer] {
        &self.parts.layers
    }

    /// The function from raw sums to outputs.
    pub fn link(&self) -> TreeLink {
        self.parts.link
    }

    /// The model of the raw sums, which shares these layers. Its outputs are named as those of
    /// [`TreeEnsemble::margins`](crate::TreeEnsemble::margins) are.
    #[must_use]
    pub fn margins(&self) -> Self {
        let outputs = self.parts.link.raw_outputs(&self.parts.outputs);
        let parts = Parts { outputs, link: TreeLink::Identity, ..self.parts.clone() };
        Self { parts, plan: self.plan.clone() }
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// What [`Network::with_level_values`] stated for the column at this position, if anything.
    pub fn level_values(&self, column: usize) -> Option<&[f64]> {
        self.parts.level_values.get(&column).map(|values| &**values)
    }
}

impl Model for Network {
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
        let width = self.layers()[self.layers().len() - 1].biases().len();
        let mut sums = Vec::with_capacity(rows.nrows() * width);
        let mut pass = Pass::new(self, Instructions::Widest);
        for block in cells.chunks(LANES * expected) {
            pass.run(block)?;
            (0..block.len() / expected).for_each(|lane| sums.extend(pass.raw_sums(lane)));
        }
        sums.chunks_exact_mut(width).for_each(|row| self.link().apply(row));
        Ok(Array2::from_shape_vec((rows.nrows(), width), sums)?)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        require_same_columns(self.schema(), schema)
    }
}

impl TryFrom<Parts> for Network {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        parts.outputs.check()?;
        if parts.layers.is_empty() {
            return Err(Error::Format("a network needs at least one layer".into()));
        }
        let mut width = parts.schema.columns().len();
        for (index, layer) in parts.layers.iter().enumerate() {
            let (inputs, units) = layer.weights().dim();
            if inputs != width {
                let cause = format!("layer {index} takes {inputs} inputs, but is given {width}");
                return Err(Error::Format(cause));
            }
            width = units;
        }
        parts.link.check(width, &parts.outputs)?;
        for (&column, values) in &parts.level_values {
            check_level_values(&parts.schema, column, values)?;
        }
        Ok(Self { plan: Plan::new(&parts.layers).into(), parts })
    }
}

fn check_level_values(schema: &Schema, column: usize, values: &[f64]) -> Result<()> {
    let levels = schema.columns().get(column).and_then(|column| column.levels());
    if levels.map(<[_]>::len) == Some(values.len()) && values.iter().all(|x| x.is_finite()) {
        return Ok(());
    }
    Err(Error::Schema(format!(
        "column {column} must be categorical, with one finite number for each of its levels"
    )))
}

impl From<Network> for Parts {
    fn from(network: Network) -> Self {
        network.parts
    }
}

impl AsRef<Self> for Network {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers = self.layers().iter().map(|layer| (layer.biases().len(), layer.activation()));
        f.debug_struct("Network")
            .field("outputs", self.outputs())
            .field("link", &self.link())
            .field("layers", &Vec::from_iter(layers))
            .finish_non_exhaustive()
    }
}
