//! Which features make up each reason, and which form of its wording fits a row.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use xai_core::{Attribution, Error, FeatureAttribution, Result, Value};

use super::{Doubt, Reason, ReasonCodes};
use crate::{listed, margin};

/// Features are sorted by name throughout, so that no sum depends on the order of columns or of calls.
type Groups<'a> = BTreeMap<Arc<str>, Vec<&'a FeatureAttribution>>;

/// A feature's wordings for a value above the reference group's median, and for one below it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Forms {
    pub high: BTreeSet<Arc<str>>,
    pub low: BTreeSet<Arc<str>>,
}

impl ReasonCodes {
    /// Every reason that the attribution has, adverse or not, with no doubt yet about its rank.
    pub(super) fn candidates(&self, attribution: &Attribution) -> Result<Vec<Reason>> {
        let groups = self.groups(attribution)?;
        self.check_forms(&groups)?;
        self.check_withheld(&groups)?;
        let rounding = margin::rounding(attribution);
        let candidates = groups.into_iter().map(|(plain, features)| {
            let adverse = features.iter().filter(|f| self.adverse.harm(f.attribution) > rounding);
            let mut forms = adverse.clone().map(|feature| self.form(feature));
            let agreed = forms.next().flatten().filter(|&first| forms.all(|f| f == Some(first)));
            let has_forms = |feature: &&&FeatureAttribution| self.forms.contains_key(&feature.name);
            let lacks_median = adverse.filter(has_forms).any(|f| self.median(f).is_none());
            let medians = features.iter().filter(has_forms);
            Reason {
                wording: agreed.cloned().unwrap_or(plain),
                features: features.iter().map(|f| (f.name.clone(), f.value.clone())).collect(),
                medians: medians.filter_map(|f| Some((f.name.clone(), self.median(f)?))).collect(),
                attribution: features.iter().map(|feature| feature.attribution).sum(),
                margin_of_error: margin::of_sum(features),
                doubts: Vec::from_iter(lacks_median.then_some(Doubt::UnknownMedian)),
            }
        });
        Ok(candidates.collect())
    }

    /// Whether the reason is one that must not be given.
    pub(super) fn withholds(&self, reason: &Reason) -> bool {
        reason.features.iter().any(|(name, _)| self.withheld.contains(name))
    }

    fn median(&self, feature: &FeatureAttribution) -> Option<f64> {
        let given = || self.median_bits.get(&feature.name).copied().map(f64::from_bits);
        feature.reference_median.or_else(given)
    }

    /// The feature's form for the side of the median that its value is on, if it has one.
    fn form(&self, feature: &FeatureAttribution) -> Option<&Arc<str>> {
        let forms = self.forms.get(&feature.name)?;
        match number(&feature.value)?.partial_cmp(&self.median(feature)?)? {
            Ordering::Greater => forms.high.first(),
            Ordering::Less => forms.low.first(),
            Ordering::Equal => None,
        }
    }

    fn groups<'a>(&self, attribution: &'a Attribution) -> Result<Groups<'a>> {
        let listed = attribution.features.iter().filter(|f| !listed::is_rest(attribution, f));
        let features: BTreeMap<_, _> = listed.map(|f| (&*f.name, f)).collect();
        let unknown = match listed::all_features(attribution) {
            Some(_) => "is not among the features that this record of a wide row lists",
            None => "is not a feature",
        };
        let mut wording_of = BTreeMap::new();
        for (wording, names) in &self.wordings {
            let fault = |fault: String| Err(Error::Schema(format!("reason {wording:?} {fault}")));
            if names.is_empty() {
                return fault("has no features".into());
            }
            for name in names {
                if !features.contains_key(&**name) {
                    return fault(format!("names {name:?}, which {unknown}"));
                }
                if let Some(other) = wording_of.insert(&**name, wording).filter(|&w| w != wording) {
                    return fault(format!("names {name:?}, which is already under {other:?}"));
                }
            }
        }
        let with_forms = self.forms.keys().map(|name| (name, "has a high or a low form"));
        let mut named = with_forms.chain(self.withheld.iter().map(|name| (name, "is withheld")));
        if let Some((name, role)) = named.find(|(name, _)| !features.contains_key(&***name)) {
            return Err(Error::Schema(format!("{name:?} {role}, but {unknown}")));
        }
        let taken: BTreeSet<_> = wording_of.values().copied().collect();
        let mut groups = Groups::new();
        for (name, feature) in features {
            let wording = wording_of.get(name).copied();
            if wording.is_none() && taken.contains(&feature.name) {
                let cause = format!("reason {name:?} has the name of a feature that is not in it");
                return Err(Error::Schema(cause));
            }
            groups.entry(wording.unwrap_or(&feature.name).clone()).or_default().push(feature);
        }
        Ok(groups)
    }

    /// Refuses a form that could never be chosen, or that could make two reasons read the same.
    fn check_forms(&self, groups: &Groups<'_>) -> Result<()> {
        let mut owners = BTreeMap::new();
        for (plain, features) in groups {
            for FeatureAttribution { name, value, .. } in features {
                let Some(Forms { high, low }) = self.forms.get(name) else { continue };
                let fault = |fault: String| Err(Error::Schema(format!("{name:?} {fault}")));
                if high.len() > 1 || low.len() > 1 {
                    let (side, forms) = if high.len() > 1 { ("high", high) } else { ("low", low) };
                    return fault(format!("has more than one {side} form: {forms:?}"));
                }
                if number(value).is_none() && *value != Value::Missing {
                    return fault(format!(
                        "has a high or a low form, but its value ({value}) is not a number"
                    ));
                }
                for form in high.iter().chain(low) {
                    let owner = groups.get_key_value(form).map(|(owner, _)| owner);
                    let owner = *owners.entry(form).or_insert(owner.unwrap_or(plain));
                    if owner != plain {
                        return fault(format!(
                            "has the form {form:?}, which the reason {owner:?} has too; to add the \
                             features up, give them one reason"
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// A reason that has a withheld feature among others would give that feature under another name.
    fn check_withheld(&self, groups: &Groups<'_>) -> Result<()> {
        for (wording, features) in groups {
            let first = |is: bool| features.iter().find(|f| self.withheld.contains(&f.name) == is);
            if let Some((withheld, given)) = first(true).zip(first(false)) {
                return Err(Error::Schema(format!(
                    "reason {wording:?} has {:?}, which is withheld, and {:?}, which is not; \
                     withhold both, or give them separate reasons",
                    withheld.name, given.name
                )));
            }
        }
        Ok(())
    }
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => Some(*number),
        Value::Text(text) if ["inf", "-inf"].contains(&&**text) => text.parse().ok(),
        _ => None,
    }
}
