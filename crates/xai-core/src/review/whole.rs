//! Every finding about one model, together.

use std::sync::Arc;

use super::{
    AccumulatedEffects, Group, GroupGap, Importance, InteractionStrength, ModelChange,
    PartialDependence, Scope,
};
use crate::RuleSet;

plain_data! {
    /// The review of a whole model. Each part has its own warnings.
    pub struct Review {
        /// What the model says of all the rows on average.
        pub overall: Group,
        /// The second of two classes and the probability from which it is decided on, if the model
        /// has a cut-off.
        pub cutoff: Option<(Arc<str>, f64)>,
        /// Permutation importance, if the rows have labels.
        pub importance: Option<Importance>,
        /// How much each feature moves the output, alone and with others.
        pub interaction_strength: InteractionStrength,
        /// The curves of the features that move the output most, and then the strongest pairs.
        pub partial_dependence: Vec<PartialDependence>,
        /// The accumulated effects of the same features.
        pub accumulated_effects: Vec<AccumulatedEffects>,
        /// The gaps between groups of rows.
        pub group_gaps: Vec<GroupGap>,
        /// The comparison with an earlier model.
        pub model_change: Option<ModelChange>,
        /// The rules that cover each class.
        pub rule_sets: Vec<RuleSet>,
        /// A sentence on each thing that is left out, and why.
        pub omissions: Vec<String>,
        /// What `overall` rests on. Its run counts the model rows of every part.
        pub scope: Scope,
    }
}
