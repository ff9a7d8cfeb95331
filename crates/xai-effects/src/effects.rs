//! The public face of the crate.

use std::{fmt, sync::Arc};

use xai_core::{
    Explainer, Model, Monitor, Result, Table, TreeEnsemble, Value,
    review::{
        AccumulatedEffects, Group, GroupGap, Importance, InteractionStrength, ModelChange,
        PartialDependence, Scope,
    },
};

use crate::{
    EffectsBuilder, Grouping, Sweep, accumulated,
    axis::Axis,
    dependence, differences, importance, interactions,
    study::{Shared, Study},
};

/// What a model does on the rows of a table, taken together.
///
/// Every result describes the model, and not causes in the world. Rows count by their
/// [weights](Table::with_weights), and a [group](Table::with_group) of columns is one feature.
///
/// Each method fails if a name is unknown, the budget is too small for it, the model fails or has
/// changed, or the run is cancelled.
#[derive(Clone)]
pub struct Effects<M> {
    settings: EffectsBuilder,
    shared: Arc<Shared>,
    decider: Option<Arc<dyn Model + Send + Sync>>,
    model: M,
}

impl<M> fmt::Debug for Effects<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Effects");
        fields.field("settings", &self.settings).field("rows", &self.shared.data.len());
        fields.finish_non_exhaustive()
    }
}

impl Effects<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> EffectsBuilder {
        EffectsBuilder::default()
    }
}

impl<M: Model> Effects<M> {
    /// The effects of `model` on `data`, with the default settings.
    ///
    /// # Errors
    /// As [`EffectsBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        EffectsBuilder::default().build(model, data)
    }

    pub(crate) fn fit(
        settings: EffectsBuilder,
        model: M,
        trees: Option<TreeEnsemble>,
        data: &Table,
    ) -> Result<Self> {
        let shared = Shared::new(&settings, &model, trees, data)?.into();
        Ok(Self { settings, shared, decider: None, model })
    }

    /// The same, reporting to another `monitor`. A clone shares all that has been worked out.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }

    /// The same, where `decider` gives the class that is decided on.
    #[doc(hidden)]
    #[must_use]
    pub fn deciding_by(self, decider: Option<Arc<dyn Model + Send + Sync>>) -> Self {
        Self { decider, ..self }
    }

    fn study(&self) -> Result<Study<'_>> {
        let decider = self.decider.as_ref().map(|decider| decider as &dyn Model);
        Study::begin(&self.settings, &self.shared, &self.model, decider)
    }

    /// The mean output over the rows, and the share of them that get each class.
    pub fn overall(&self) -> Result<(Group, Scope)> {
        differences::overall(&self.study()?)
    }

    /// The share of the rows whose value of a feature a curve of it would show. It is low for a
    /// column of very many levels, and for a group of columns of numbers.
    #[doc(hidden)]
    pub fn share_on_grid(&self, feature: &str) -> Result<f64> {
        let axis = Axis::new(&self.shared, &feature.into(), self.settings.grid_points)?;
        Ok(axis.row_shares(&self.shared).iter().sum())
    }

    /// The mean output when every row is given each value of a feature (Friedman, 2001), with the
    /// curves of some single rows (Goldstein and others, 2015).
    ///
    /// It is exact if the model is [trees](EffectsBuilder::build_trees), or if the budget allows for
    /// every row at every value. A link such as the sigmoid is applied to each row before the mean.
    /// It has a warning if it mostly asks about rows that do not occur.
    pub fn partial_dependence(&self, feature: impl Into<Sweep>) -> Result<PartialDependence> {
        dependence::of(&self.study()?, &[feature.into()])
    }

    /// The same for each combination of the values of two features, without single rows' curves.
    pub fn joint_dependence(
        &self,
        first: impl Into<Sweep>,
        second: impl Into<Sweep>,
    ) -> Result<PartialDependence> {
        dependence::of(&self.study()?, &[first.into(), second.into()])
    }

    /// Accumulated local effects (Apley and Zhu, 2020). Each row is moved only between the two values
    /// next to its own, so correlated features do not lead to rows that never occur.
    ///
    /// It has a warning if even those moves mostly do, as when another column fixes the feature.
    /// Rows whose number is missing or lies outside the grid play no part. Levels are put in an
    /// order in which neighbours have similar rows, unless the [`Sweep`] gives one.
    pub fn accumulated_effects(&self, feature: impl Into<Sweep>) -> Result<AccumulatedEffects> {
        accumulated::of(&self.study()?, &feature.into())
    }

    /// Permutation importance: the rise in the model's loss when each row takes one feature from
    /// other rows. Measure it on rows that the model was not trained on.
    ///
    /// `labels` has each row's true class or number. A class is given by its name, or by its index if
    /// the names are not numbers.
    pub fn importance(&self, labels: impl IntoIterator<Item: Into<Value>>) -> Result<Importance> {
        importance::of(&self.study()?, &Vec::from_iter(labels.into_iter().map(Into::into)))
    }

    /// How much each feature moves the output, and how strongly features interact. It needs no labels.
    ///
    /// Take a row, and give it feature *a*, feature *b*, or both from another row. The effect of both
    /// less the two single effects is 0 unless they interact. A pair's strength is half the root
    /// mean square of that difference, whose square is the total interaction index of Liu and Owen
    /// (2006).
    pub fn interaction_strength(&self) -> Result<InteractionStrength> {
        interactions::of(&self.study()?)
    }

    /// The gaps in mean output between groups of rows, each split among the features.
    ///
    /// A feature's part is the gap in its mean Shapley value. Those come from `explainer`, which must
    /// be of this model on this scale, and is asked about at most `most_rows` rows. Its reference
    /// rows are held fixed, as the model is.
    pub fn group_gaps(
        &self,
        grouping: &Grouping,
        explainer: &dyn Explainer,
        most_rows: usize,
    ) -> Result<Vec<GroupGap>> {
        differences::gaps(&self.study()?, grouping, explainer, most_rows)
    }

    /// How this model differs from an `earlier` one on the same rows: which decisions flip, and which
    /// features account for the change. The two may take different columns.
    ///
    /// `explainers` are those of the earlier model and of this one, as for [`Effects::group_gaps`].
    pub fn model_change(
        &self,
        earlier: &Effects<impl Model>,
        explainers: [&dyn Explainer; 2],
        most_rows: usize,
    ) -> Result<ModelChange> {
        differences::change([&earlier.study()?, &self.study()?], explainers, most_rows)
    }
}
