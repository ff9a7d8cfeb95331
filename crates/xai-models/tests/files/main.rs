//! Model files, against what the libraries that wrote them say. See `make_fixtures/`.

#![cfg(all(feature = "xgboost", feature = "lightgbm", feature = "catboost"))]

mod agreement;
mod binding;
mod catboost;
mod catboost_refusal;
#[cfg(feature = "onnx")]
mod classes;
mod fixture;
#[cfg(all(feature = "onnx", feature = "image"))]
mod images;
mod marker;
mod mutation;
#[cfg(feature = "onnx")]
mod onnx;
mod placement;
mod refusal;

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(xai_models::ModelFile, xai_models::BoundModel)>();
};
