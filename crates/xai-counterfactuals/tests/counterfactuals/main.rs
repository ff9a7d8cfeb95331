//! Counterfactuals against brute force and closed forms.

mod any_model;
mod brute_force;
mod constraints;
mod world;
