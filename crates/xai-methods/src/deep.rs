//! A network that may stand behind a Pipeline's steps, and Deep SHAP in the input's columns.

use std::sync::Arc;

use xai_core::{
    Activation, Attribution, Error, ExplainOptions, Explainer, Explanation, Layer, Network,
    Outputs, Result, Schema, Table, TreeLink,
    internal::{
        columns::require_same_columns,
        construct,
        weights::{carried_over, counted},
    },
    ndarray::{Array2, ArrayView2, Axis, aview1},
};
use xai_shap::{DeepShap, DeepShapBuilder};

use crate::{Preparation, SharedModel, prepared::Engine, shipped::Behind};

/// How many rows' shares are held at once for every prepared column, of which there may be many.
const ROWS_AT_ONCE: usize = 1024;

/// A network, with the steps that prepare its columns if there are any.
#[derive(Clone)]
pub(crate) struct Layers {
    network: Network,
    preparation: Option<Arc<Preparation>>,
}

impl From<Network> for Layers {
    fn from(network: Network) -> Self {
        Self { network, preparation: None }
    }
}

impl Layers {
    /// The model of the input columns.
    pub fn model(&self) -> SharedModel {
        let model = Arc::new(self.network.clone());
        match self.preparation.clone() {
            Some(preparation) => Arc::new(Behind { preparation, model }),
            None => model,
        }
    }

    /// It is `None` if the network is behind other steps already.
    pub fn behind(&self, preparation: &Arc<Preparation>) -> Option<Self> {
        let behind = || Self { preparation: Some(preparation.clone()), ..self.clone() };
        self.preparation.is_none().then(behind)
    }

    pub fn margins(&self) -> Self {
        Self { network: self.network.margins(), ..self.clone() }
    }

    pub fn has_no_link(&self) -> bool {
        self.network.link() == TreeLink::Identity
    }

    /// The network whose output k is `scale` × raw sum k + `shift`, by the k-th of `maps`.
    pub fn scaled(&self, maps: &[[f64; 2]], outputs: Outputs) -> Result<Self> {
        let [scales, shifts] = [0, 1].map(|at| Vec::from_iter(maps.iter().map(|map| map[at])));
        let last = Layer::new(Array2::from_diag(&aview1(&scales)), shifts, Activation::Identity)?;
        let layers = self.network.layers().iter().cloned().chain([last]).collect();
        let schema = self.network.schema();
        let mut network = Network::new(schema.clone(), outputs, TreeLink::Identity, layers)?;
        for (position, column) in schema.columns().iter().enumerate() {
            if let Some(values) = self.network.level_values(position) {
                network = network.with_level_values(column.name(), values.to_vec())?;
            }
        }
        Ok(Self { network, ..self.clone() })
    }

    /// Deep SHAP against the reference rows in `data`, which has the input columns.
    pub fn engine(&self, settings: DeepShapBuilder, data: &Table) -> Result<Engine> {
        let Some(preparation) = self.preparation.clone() else {
            return Ok(Engine::calling(settings.build(&self.network, data)?));
        };
        require_same_columns(preparation.schema(), data.schema())?;
        let data = &counted(data)?;
        let reference = carried_over(data, prepared(&preparation, &self.network, data.values())?);
        let shap = settings.build(&self.network, &reference)?;
        Ok(Engine::calling(InInputColumns { shap, preparation, schema: data.schema().clone() }))
    }
}

/// The table that `network` is given for these input rows. It has no groups.
fn prepared(steps: &Preparation, network: &Network, rows: ArrayView2<'_, f64>) -> Result<Table> {
    let schema = Schema::new(network.schema().columns().iter().cloned())?;
    Table::new(schema, steps.lookup().dense(rows)?)
}

/// Gives each input column the shares of the prepared columns that it gives rise to. That is the
/// rescale rule for the steps, as each prepared column changes with its own input column alone.
struct InInputColumns {
    shap: DeepShap,
    preparation: Arc<Preparation>,
    schema: Schema,
}

impl InInputColumns {
    fn gathered(&self, row: &[f64], of_prepared: &Attribution, features: &[usize]) -> Explanation {
        let Attribution { output, scale, prediction, base, run, .. } = of_prepared;
        let mut gathered =
            construct::attribution(&self.schema, row, output.clone(), *scale, run.clone());
        (gathered.prediction, gathered.base) = (*prediction, *base);
        // A prepared column without an owner never varies, and so has no share.
        for (share, owner) in of_prepared.features.iter().zip(self.preparation.owners()) {
            if let Some(owner) = owner {
                gathered.features[features[*owner]].attribution += share.attribution;
            }
        }
        gathered.into()
    }
}

impl Explainer for InInputColumns {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let rows = rows.aligned_to(&self.schema)?;
        let features = construct::feature_of_columns(&self.schema);
        let mut all = Vec::with_capacity(rows.len());
        for cells in rows.values().axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
            let prepared = prepared(&self.preparation, self.shap.network(), cells)?;
            for outputs in self.shap.explain_rows(&prepared, options)? {
                let (row, outputs) = (rows.row(all.len()), outputs.iter());
                let shares = outputs.filter_map(Explanation::attribution);
                all.push(shares.map(|own| self.gathered(row.cells(), own, &features)).collect());
            }
        }
        Ok(all)
    }
}
