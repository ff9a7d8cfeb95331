//! The fitted models and their readings, against scikit-learn, statsmodels, smartcore and brute force.

#![cfg(feature = "smartcore")]

mod adapter;
mod battery;
mod grid_search;
mod neighbours;
mod regression;
mod scikit_learn;
mod tree_reading;
mod trees;

use xai_core::internal::random::{Stream, StreamKey};

fn stream(seed: u64) -> Stream {
    StreamKey::new(seed, "tests").stream()
}

#[track_caller]
fn assert_refused<T>(outcome: xai_models::Result<T>, cause: &str) {
    let message = outcome.err().expect("it should fail").to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}
