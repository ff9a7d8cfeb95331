//! Models that are fitted from a table and its labels.

#[cfg(feature = "smartcore")]
mod adapter;
mod cart;
mod decision_tree;
mod forest;
mod grid_search;
mod kd_tree;
#[cfg(feature = "smartcore")]
mod logistic;
#[cfg(feature = "smartcore")]
mod naive_bayes;
mod neighbours;
mod regression;
mod signature;
mod standardise;
mod training;

#[cfg(feature = "smartcore")]
pub use adapter::SmartcoreModel;
pub use decision_tree::{DecisionTree, DecisionTreeBuilder};
pub use forest::{RandomForest, RandomForestBuilder};
pub use grid_search::{GridResult, GridSearch};
#[cfg(feature = "smartcore")]
pub use logistic::{LogisticRegression, LogisticRegressionBuilder};
#[cfg(feature = "smartcore")]
pub use naive_bayes::{BernoulliBuilder, GaussianBuilder, NaiveBayes};
pub use neighbours::{NearestNeighbours, NearestNeighboursBuilder};
pub use regression::{Regression, RegressionBuilder};
