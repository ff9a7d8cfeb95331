//! Exact values of CatBoost's trees with combinations, alone or as the last step of a Pipeline.
//!
//! Plain trees behind a Pipeline's steps are rewritten to split on the input columns. These trees
//! cannot be, so they are explained on the prepared rows, with the prepared columns of each input
//! feature as one player. Mixing rows commutes with column-wise steps, so the values are the same.

use std::sync::Arc;

use xai_core::{
    Attribution, CombinationEnsemble, ExplainOptions, Explainer, Explanation, Monitor, Result,
    Schema, Table, TreeLink,
    internal::{
        batch::as_explanations,
        construct,
        weights::{carried_over, counted},
    },
    ndarray::{Array3, Axis},
};
use xai_shap::{CombinationShap, TreeShapBuilder};

use crate::{Exact, Preparation, prepared::Engine};

/// Trees with combinations, and the steps before them if there are any.
#[derive(Clone)]
pub(crate) struct Combinations {
    pub trees: CombinationEnsemble,
    pub preparation: Option<Arc<Preparation>>,
}

impl Combinations {
    /// Whether what they give is their sum, and no tree is too deep for exact values.
    pub fn is_exact(&self) -> bool {
        self.trees.link() == TreeLink::Identity && CombinationShap::applies_to(&self.trees)
    }

    pub fn explainer(&self, settings: TreeShapBuilder, data: &Table) -> Result<Engine> {
        Ok(match &self.preparation {
            None => Engine::exact(settings.build_with_combinations(&self.trees, data)?),
            Some(steps) => Engine::exact(BehindSteps::new(settings, &self.trees, steps, data)?),
        })
    }
}

impl Exact for CombinationShap {
    fn values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)> {
        let dense = self.clone().with_monitor(monitor).explain_dense(rows)?;
        Ok((dense.values, dense.base_values.to_vec()))
    }
}

struct BehindSteps {
    /// The explainer of prepared rows.
    inner: CombinationShap,
    preparation: Arc<Preparation>,
    /// The prepared columns, grouped by the input feature that they come from.
    grouped: Schema,
    /// For each of its features, that input feature. A column that never varies has none.
    owners: Vec<Option<usize>>,
    data: Table,
}

impl BehindSteps {
    fn new(
        settings: TreeShapBuilder,
        trees: &CombinationEnsemble,
        preparation: &Arc<Preparation>,
        data: &Table,
    ) -> Result<Self> {
        let data = &counted(data)?;
        let feature_of_inputs = construct::feature_of_columns(data.schema());
        let owner =
            |column: usize| preparation.owners()[column].map(|input| feature_of_inputs[input]);
        let mut members = vec![Vec::new(); data.schema().features().len()];
        for (index, column) in trees.schema().columns().iter().enumerate() {
            owner(index).into_iter().for_each(|feature| members[feature].push(column.name()));
        }
        let mut groups = members.into_iter().filter(|members| members.len() > 1);
        let grouped = groups
            .try_fold(trees.schema().clone(), |schema, own| schema.with_group(own[0], &own))?;
        let prepared = Table::new(grouped.clone(), preparation.lookup().dense(data.values())?)?;
        Ok(Self {
            inner: settings.build_with_combinations(trees, &carried_over(data, prepared))?,
            preparation: preparation.clone(),
            owners: grouped.features().iter().map(|feature| owner(feature.columns()[0])).collect(),
            grouped,
            data: data.clone(),
        })
    }

    /// `rows` must be in the reference data's columns.
    fn prepare(&self, rows: &Table) -> Result<Table> {
        Table::new(self.grouped.clone(), self.preparation.lookup().dense(rows.values())?)
    }
}

impl Exact for BehindSteps {
    fn values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)> {
        let prepared = self.prepare(&rows.aligned_to(self.data.schema())?)?;
        let (inner, bases) = self.inner.values(&prepared, monitor)?;
        let mut values =
            Array3::zeros((rows.len(), self.data.schema().features().len(), bases.len()));
        for (own, owner) in inner.axis_iter(Axis(1)).zip(&self.owners) {
            owner.iter().for_each(|&owner| values.index_axis_mut(Axis(1), owner).assign(&own));
        }
        Ok((values, bases))
    }
}

impl Explainer for BehindSteps {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let (schema, mut inner) = (self.data.schema(), self.inner.clone());
        if let Some(monitor) = &options.monitor {
            inner = inner.with_monitor(monitor.clone());
        }
        let rows = rows.aligned_to(schema)?;
        let explained = match self.prepare(&rows)? {
            prepared if options.all_outputs => inner.explain_all_outputs(&prepared)?,
            prepared => inner.explain_batch(&prepared)?.into_iter().map(|one| vec![one]).collect(),
        };
        let run = construct::restamp(explained[0][0].run.clone(), &self.data);
        let in_inputs = |cells: &[f64], inner: Attribution| {
            let mut shares =
                construct::attribution(schema, cells, inner.output, inner.scale, run.clone());
            (shares.prediction, shares.base) = (inner.prediction, inner.base);
            for feature in &mut shares.features {
                (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
            }
            for (own, owner) in inner.features.iter().zip(&self.owners) {
                owner
                    .iter()
                    .for_each(|&owner| shares.features[owner].attribution = own.attribution);
            }
            shares
        };
        let of_row = |(row, outputs): (usize, Vec<Attribution>)| {
            Vec::from_iter(outputs.into_iter().map(|inner| in_inputs(rows.row(row).cells(), inner)))
        };
        Ok(as_explanations(explained.into_iter().enumerate().map(of_row)))
    }
}
