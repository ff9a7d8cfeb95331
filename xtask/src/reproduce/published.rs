//! The thesis's figures, and those of a rerun with its Python tools, to print beside ours.
//!
//! The rerun used lime 0.2.0.1, anchor-exp 0.0.2.0, shap 0.54.1 and scikit-learn 1.10 on 150 test
//! rows with one seed.

/// Where there is no figure: an accuracy without coverage.
const NONE: f64 = f64::NAN;

/// A row of Table 2.1: the thesis's and the rerun's figure for condInd, xor, cross and groups.
pub type Figures = [[f64; 2]; 4];

pub const MODEL_ACCURACY: Figures = [[0.92, 0.90], [1.0, 1.0], [1.0, 0.99], [0.94, 0.94]];
pub const LIME_RECALL: Figures = [[0.99, 1.0], [0.81, 0.80], [0.67, 0.87], [0.54, 0.58]];
pub const LIME_FDR: Figures = [[0.01, 0.0], [0.19, 0.20], [0.33, 0.13], [0.46, 0.42]];
pub const LIME_MAE: Figures = [[0.053, 0.029], [0.105, 0.104], [0.213, 0.178], [0.240, 0.236]];
pub const LIME_ACCURACY: Figures = [[0.93, 1.0], [NONE, NONE], [NONE, 0.44], [NONE, NONE]];
pub const LIME_COVERAGE: Figures = [[0.55, 0.50], [0.0, 0.0], [0.0, 0.05], [0.0, 0.0]];
pub const ANCHORS_RECALL: Figures = [[0.62, 0.53], [1.0, 1.0], [1.0, 1.0], [0.99, 1.0]];
pub const ANCHORS_FDR: Figures = [[0.06, 0.0], [0.71, 0.60], [0.39, 0.38], [0.82, 0.70]];
pub const ANCHORS_ACCURACY: Figures = [[0.92, 1.0], [1.0, 1.0], [0.97, 0.97], [0.88, 0.93]];
pub const ANCHORS_COVERAGE: Figures = [[0.36, 0.30], [0.06, 0.05], [0.13, 0.13], [0.02, 0.03]];
pub const SHAP_RECALL: Figures = [[0.79, 0.79], [1.0, 1.0], [1.0, 1.0], [0.95, 0.97]];
pub const SHAP_FDR: Figures = [[0.0, 0.0], [0.0, 0.0], [0.05, 0.02], [0.27, 0.26]];
pub const SHAP_MAE: Figures = [[0.046, 0.036], [0.008, 0.004], [0.025, 0.035], [0.082, 0.093]];

pub const DIVORCE_ACCURACY: f64 = 0.982;

/// Table 2.2: feature, weight and contribution.
pub const LIME_TERMS: [(&str, f64, f64); 7] = [
    ("Atr18", 0.090, -0.090),
    ("Atr19", 0.028, -0.057),
    ("Atr17", 0.014, -0.028),
    ("Atr11", 0.024, -0.024),
    ("Atr26", 0.008, -0.015),
    ("Atr9", 0.007, -0.015),
    ("Atr20", 0.005, -0.011),
];
pub const LIME_INTERCEPT_AND_PREDICTION: [f64; 2] = [0.436, 0.191];

/// Table 2.3.
pub const ANCHOR_RULE: &str = "Atr15 <= 1 and Atr17 <= -2";
pub const ANCHOR_COVERAGE: f64 = 0.47;

/// Table 2.4.
pub const SHAPLEY_VALUES: [(&str, f64); 7] = [
    ("Atr18", 0.08),
    ("Atr19", 0.07),
    ("Atr16", 0.04),
    ("Atr17", 0.04),
    ("Atr11", 0.03),
    ("Atr26", 0.03),
    ("Atr20", 0.03),
];
pub const SHAP_BASE_AND_PREDICTION: [f64; 2] = [0.47, 0.92];

/// Table 2.5: accuracy and coverage of LIME, then of Anchors.
pub const DIVORCE_AGREEMENT: [[f64; 2]; 2] = [[1.0, 0.63], [0.98, 0.34]];
