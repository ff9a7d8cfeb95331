//! Dense neural networks as plain data: `xai-models` reads them, and `xai-shap` explains them.

mod activation;
pub(crate) mod exponential;
mod layer;
mod model;

pub use activation::Activation;
pub use layer::Layer;
pub use model::Network;
