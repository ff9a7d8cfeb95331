//! Model files, against what the libraries that wrote them say. See `make_fixtures.py`.

#![cfg(all(feature = "xgboost", feature = "lightgbm"))]

mod agreement;
mod binding;
mod fixture;
mod mutation;
#[cfg(feature = "onnx")]
mod onnx;
mod refusal;
