//! The outputs of a model that a page or a plot does not show.

use xai_core::Scale;

use crate::wording::{self, grouped};

const NAMED: usize = 10;

/// A sentence about those of `all` the outputs that are not shown, which ends in the front
/// end's `advice`. Of two classes, one says all there is to say about the other.
pub fn outputs_left_out(
    all: &[impl AsRef<str>],
    scale: Scale,
    is_shown: impl Fn(&str) -> bool,
    advice: &str,
) -> Option<String> {
    let absent = Vec::from_iter(all.iter().map(AsRef::as_ref).filter(|name| !is_shown(name)));
    if absent.is_empty() || (all.len() == 2 && scale != Scale::Value) {
        return None;
    }
    let mut names =
        Vec::from_iter(absent.iter().take(NAMED).map(|name| wording::name(name))).join(", ");
    if absent.len() > NAMED {
        names += &format!(" and {} more", grouped((absent.len() - NAMED) as u64));
    }
    let noun = if scale == Scale::Value { "outputs" } else { "classes" };
    let [absent, all] = [absent.len(), all.len()].map(|count| grouped(count as u64));
    Some(format!("Not shown: {absent} of the model's {all} {noun} ({names}); {advice}."))
}
