//! Deep SHAP, against the rule written out for one pair of rows, and against closed forms.

mod pairs;
mod random;
mod rule;
mod usage;
