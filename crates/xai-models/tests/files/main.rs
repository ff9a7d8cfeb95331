//! Model files, against what the libraries that wrote them say. See `make_fixtures.py`.

#![cfg(all(feature = "xgboost", feature = "lightgbm"))]

mod agreement;
mod binding;
mod fixture;
#[cfg(all(feature = "onnx", feature = "image"))]
mod images;
mod mutation;
#[cfg(feature = "onnx")]
mod onnx;
mod refusal;
