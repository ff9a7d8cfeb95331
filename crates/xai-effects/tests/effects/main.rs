//! Tests of xai-effects against closed forms, brute force and simulation.

mod accumulated;
mod coverage;
mod dependence;
mod differences;
mod reliance;
mod trees;
mod world;
