//! The function that is explained: a model on one scale.

use std::sync::{Arc, LazyLock};

use xai_core::{
    CombinationEnsemble, Error, Link, Model, ModelError, Network, Outputs, Result, Scale, Schema,
    TreeEnsemble, TreeLink,
    internal::{
        construct,
        cutoff::{reaches, require_cutoff},
    },
    ndarray::{Array2, ArrayView2, Axis},
};

use crate::{
    Answer, Line, Request, Step, combinations::Combinations, deep::Layers, shipped::Behind,
};

/// A model that an explainer can own.
pub type SharedModel = Arc<dyn Model + Send + Sync>;

/// Who asks. Each front end was released with its own default scales, which it must keep.
#[derive(Debug, Clone, Copy)]
pub enum FrontEnd<'a> {
    /// It compares methods with each other, so its default does not depend on the method.
    CommandLine,
    /// The Python package, with the method that it was asked for.
    Python(&'a Request),
}

/// The scale to explain if the user names none, where that is not the model's usual one.
///
/// `offered` are the scales on which the model answers, and `is_boosted` says whether its margins
/// are a sum of trees.
pub fn default_scale(asker: FrontEnd<'_>, offered: &[Scale], is_boosted: bool) -> Option<Scale> {
    let is_classifier = offered.contains(&Scale::Label);
    let scale = match asker {
        FrontEnd::CommandLine => is_boosted.then_some(Scale::Margin),
        FrontEnd::Python(request) => match request.method.answer() {
            Answer::Shapley | Answer::Contributions => {
                let is_plain = request.get::<Link>("link") == Link::Identity;
                (is_boosted && is_classifier && is_plain).then_some(Scale::Margin)
            }
            Answer::Approximation | Answer::Surrogate | Answer::Change => None,
            Answer::Rule => Some(Scale::Label),
        },
    };
    scale.filter(|scale| offered.contains(scale))
}

/// The scales on which a stored model answers, its `own` first.
pub fn offered_scales(own: Scale, has_trees: bool) -> Vec<Scale> {
    let margin = (has_trees && own != Scale::Margin).then_some(Scale::Margin);
    let label = (own != Scale::Value && own != Scale::Label).then_some(Scale::Label);
    [own].into_iter().chain(margin).chain(label).collect()
}

/// A model, with its structure where that is known. The module `shipped` makes one of parts.
#[derive(Clone)]
pub struct Subject {
    model: SharedModel,
    structure: Structure,
    /// Whether the model's outputs are meant, or the log-odds of its probabilities.
    link: Link,
    /// The class that the model decides on, where that need not be the one with the highest score.
    decision: Option<SharedModel>,
    cutoff: Option<Cutoff>,
    /// Whether it was seen to be the log-odds of two classes, so that a view may give probabilities.
    is_log_odds: bool,
}

/// The same function as the model, in a form that an explainer can read.
#[derive(Clone)]
enum Structure {
    Unknown,
    Trees {
        trees: TreeEnsemble,
        /// Whether each split is on the column that its covers were recorded for.
        has_covers: bool,
    },
    Line(Arc<Line>),
    Combinations(Combinations),
    Network(Layers),
    /// A graph that may be a network. It is read when that is first asked, or else says why not.
    Graph(Arc<LazyLock<Result<Layers, String>, ReadGraph>>),
}

type ReadGraph = Box<dyn FnOnce() -> Result<Layers, String> + Send>;

/// The probability of the second of two classes at or above which that class is decided on.
#[derive(Clone)]
pub(crate) struct Cutoff {
    pub value: f64,
    pub probabilities: SharedModel,
}

impl Subject {
    /// A model on its own scale. `trees` are the same function, if it is made of trees.
    pub fn new(model: impl Model + Send + Sync + 'static, trees: Option<TreeEnsemble>) -> Self {
        let structure =
            trees.map_or(Structure::Unknown, |trees| Structure::Trees { trees, has_covers: true });
        let model = Arc::new(model);
        Self {
            model,
            structure,
            link: Link::Identity,
            decision: None,
            cutoff: None,
            is_log_odds: false,
        }
    }

    /// The same, deciding at `cutoff` on the `probabilities` of the same model.
    ///
    /// # Errors
    /// Unless those are the probabilities of two classes, and `cutoff` is between 0 and 1.
    pub fn with_cutoff(self, cutoff: f64, probabilities: &Self) -> Result<Self> {
        require_cutoff(probabilities.outputs(), cutoff)?;
        let labels = Outputs::labels(probabilities.outputs().names());
        let decision = probabilities.through(vec![Step::Keep(1), Step::AtLeast(cutoff)], labels)?;
        let cutoff = Cutoff { value: cutoff, probabilities: probabilities.model() };
        Ok(Self { decision: Some(decision.model), cutoff: Some(cutoff), ..self })
    }

    /// The same, having seen the `margins` and the `probabilities` of its last class for some rows.
    /// If the former are log-odds, its records will say so.
    #[must_use]
    pub fn with_link_seen(self, margins: &[f64], probabilities: &[f64]) -> Self {
        let agree = |(margin, p): (&f64, &f64)| (1.0 / (1.0 + (-margin).exp()) - p).abs() < 1e-5;
        // Near 0 and far from it, other links agree with this one by chance.
        let tells = margins.iter().any(|margin| (0.01..8.0).contains(&margin.abs()));
        let is_log_odds =
            self.may_be_log_odds() && tells && margins.iter().zip(probabilities).all(agree);
        Self { is_log_odds, ..self }
    }

    /// Whether it is the margin of two classes.
    pub fn may_be_log_odds(&self) -> bool {
        self.outputs().scale() == Scale::Margin && self.outputs().names().len() == 2
    }

    pub(crate) fn is_log_odds(&self, link: Link) -> bool {
        self.is_log_odds || (link == Link::Logit && self.outputs().names().len() == 2)
    }

    /// The same, with the model's own labels if it has them apart from its scores.
    #[must_use]
    pub fn with_decision(self, labels: Option<impl Model + Send + Sync + 'static>) -> Self {
        Self { decision: labels.map(|labels| Arc::new(labels) as SharedModel), ..self }
    }

    /// The same, where the model is these trees with combinations, if there are any.
    #[must_use]
    pub fn with_combinations(self, trees: Option<CombinationEnsemble>) -> Self {
        let Some(trees) = trees else { return self };
        Self {
            structure: Structure::Combinations(Combinations { trees, preparation: None }),
            ..self
        }
    }

    /// A model that is these trees with combinations, behind their steps.
    pub(crate) fn of_combinations(combinations: Combinations) -> Self {
        let model = Arc::new(combinations.trees.clone());
        let whole = match combinations.preparation.clone() {
            Some(preparation) => Self::new(Behind { preparation, model }, None),
            None => Self::new(model, None),
        };
        Self { structure: Structure::Combinations(combinations), ..whole }
    }

    /// A model that is these trees.
    pub fn of_trees(trees: TreeEnsemble) -> Self {
        Self::new(trees.clone(), Some(trees))
    }

    /// A model that is this line.
    pub fn of_line(line: Line) -> Self {
        let line = Arc::new(line);
        Self { structure: Structure::Line(line.clone()), ..Self::new(line, None) }
    }

    /// A model that is this network.
    pub fn of_network(network: Network) -> Self {
        Self::of_layers(network.into())
    }

    pub(crate) fn of_layers(layers: Layers) -> Self {
        let model = layers.model();
        let structure = Structure::Network(layers);
        Self {
            model,
            structure,
            link: Link::Identity,
            decision: None,
            cutoff: None,
            is_log_odds: false,
        }
    }

    /// The same, with a way to `read` it as a network unless its structure is known already. The
    /// model itself is still what is called, and its margins are still its log-odds.
    #[must_use]
    pub fn with_graph(self, read: impl FnOnce() -> Result<Network> + Send + 'static) -> Self {
        if !matches!(self.structure, Structure::Unknown) {
            return self;
        }
        let read: ReadGraph = Box::new(|| read().map(Layers::from).map_err(|why| why.to_string()));
        Self { structure: Structure::Graph(LazyLock::new(read).into()), ..self }
    }

    /// The model of a network's raw sums, which decides as this one does.
    ///
    /// # Errors
    /// If the model is no network.
    pub fn network_margins(&self) -> Result<Self> {
        let layers = self.network().map_err(|why| Error::Unsupported(why.into()))?;
        let (decision, cutoff) = (self.decision.clone(), self.cutoff.clone());
        Ok(Self { decision, cutoff, ..Self::of_layers(layers.margins()) })
    }

    pub(crate) fn with_covers(mut self, are_right: bool) -> Self {
        if let Structure::Trees { has_covers, .. } = &mut self.structure {
            *has_covers = are_right;
        }
        self
    }

    /// The same model on another scale. Without trees or layers, a probability's margin is its
    /// log-odds.
    ///
    /// # Errors
    /// If the model has no such scale.
    pub fn on(&self, scale: Scale) -> Result<Self> {
        let own = self.outputs().scale();
        if let Some(own) = self.combinations().filter(|_| scale == Scale::Margin) {
            let margins = Combinations { trees: own.trees.margins(), ..own.clone() };
            let Self { model, structure, .. } = Self::of_combinations(margins);
            return Ok(Self { model, structure, link: Link::Identity, ..self.clone() });
        }
        match self.trees() {
            Some(trees) if scale == Scale::Margin => {
                let Self { model, structure, .. } =
                    Self::of_trees(trees.margins()).with_covers(self.has_covers());
                Ok(Self { model, structure, link: Link::Identity, ..self.clone() })
            }
            _ if scale == Scale::Margin && self.layers().is_some() => self.network_margins(),
            _ if scale == own => Ok(self.clone()),
            _ if (scale, own) == (Scale::Margin, Scale::Probability) => {
                Ok(Self { link: Link::Logit, ..self.clone() })
            }
            _ if scale == Scale::Label && self.outputs().is_classifier() => {
                Ok(Self { cutoff: self.cutoff.clone(), ..Self::new(self.labels(), None) })
            }
            _ => Err(Error::Unsupported(format!("the model's output is a {own}"))),
        }
    }

    /// The model that is called.
    pub fn model(&self) -> SharedModel {
        self.model.clone()
    }

    /// The model of the class that a classifier decides on.
    pub fn labels(&self) -> SharedModel {
        let outputs = Outputs::labels(self.outputs().names());
        self.decision().unwrap_or_else(|| Arc::new(Winner { scores: self.model(), outputs }))
    }

    pub(crate) fn cutoff(&self) -> Option<&Cutoff> {
        self.cutoff.as_ref()
    }

    pub(crate) fn decision(&self) -> Option<SharedModel> {
        self.decision.clone()
    }

    /// What that model returns.
    pub fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    /// What is applied to those outputs before they are explained.
    pub fn link(&self) -> Link {
        self.link
    }

    /// The unit of the explanations.
    pub fn scale(&self) -> Scale {
        if self.link == Link::Logit { Scale::LogOdds } else { self.outputs().scale() }
    }

    /// The trees that the model is made of.
    pub fn trees(&self) -> Option<&TreeEnsemble> {
        if let Structure::Trees { trees, .. } = &self.structure { Some(trees) } else { None }
    }

    /// Whether it is made of trees of any kind, and so has their sum as its margin.
    pub fn has_trees(&self) -> bool {
        self.trees().is_some() || self.combinations().is_some()
    }

    pub(crate) fn combinations(&self) -> Option<&Combinations> {
        if let Structure::Combinations(own) = &self.structure { Some(own) } else { None }
    }

    /// Whether its trees can give path-dependent values.
    pub(crate) fn has_covers(&self) -> bool {
        matches!(self.structure, Structure::Trees { has_covers: true, .. })
    }

    pub(crate) fn line(&self) -> Option<&Line> {
        if let Structure::Line(line) = &self.structure { Some(line) } else { None }
    }

    /// The network that is run as the model.
    pub(crate) fn layers(&self) -> Option<&Layers> {
        if let Structure::Network(layers) = &self.structure { Some(layers) } else { None }
    }

    /// The network that the model is, or can be read as, or else why there is none.
    pub(crate) fn network(&self) -> Result<&Layers, &str> {
        match &self.structure {
            Structure::Network(layers) => Ok(layers),
            Structure::Graph(reading) => LazyLock::force(reading).as_ref().map_err(String::as_str),
            Structure::Unknown
            | Structure::Trees { .. }
            | Structure::Line(_)
            | Structure::Combinations(_) => Err(
                "it explains only the scores of one dense network whose weights can be read, such \
                 as an ONNX graph or scikit-learn's MLP",
            ),
        }
    }

    /// Whether its Shapley values can be read from its structure.
    pub fn is_exact(&self) -> bool {
        let is_sum = self.sum_of_trees().is_some() || self.line().is_some();
        self.link == Link::Identity
            && (is_sum || self.combinations().is_some_and(Combinations::is_exact))
    }

    /// Its plain trees, if what is explained is their sum, with no link.
    pub fn sum_of_trees(&self) -> Option<&TreeEnsemble> {
        self.trees().filter(|trees| trees.link() == TreeLink::Identity)
    }
}

/// The class to which a model gives the highest score.
struct Winner {
    scores: SharedModel,
    outputs: Outputs,
}

impl Model for Winner {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let scores = construct::scores(self.scores.outputs(), self.scores.predict(rows)?, rows)?;
        // A forest's votes may tie though their sums differ by rounding, and then the first wins.
        let labels = scores.map_axis(Axis(1), |row| {
            let highest = row.fold(f64::MIN, |highest, &score| highest.max(score));
            row.iter().position(|&score| reaches(score, highest)).unwrap_or(0) as f64
        });
        Ok(labels.insert_axis(Axis(1)))
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        self.scores.as_sync().map(|_| self as _)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        self.scores.check_schema(schema)
    }
}
