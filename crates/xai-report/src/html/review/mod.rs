//! The page of a review. It is written for a reader who did not train the model.

mod overview;
mod sections;

use xai_core::{Result, review::Finding};

pub(crate) use self::overview::{headlines, sentence, warnings_of};
use super::page::{Page, Part, Section};
use crate::findings;

/// A self-contained page about a whole review or one part of it, with no script and no request. The
/// `notes` say what the caller knows of the model and the data, such as where they came from.
///
/// # Errors
/// If the finding is damaged.
pub fn review_page(finding: &Finding, title: &str, notes: &[String]) -> Result<String> {
    findings::check(finding)?;
    let mut lead = Vec::from_iter(notes.iter().cloned().map(Part::Note));
    let sections: Vec<Section> = match finding {
        Finding::Review(review) => {
            overview::parts_of(review).iter().try_for_each(|(_, own)| findings::check(own))?;
            let notes = std::mem::replace(&mut lead, vec![overview::introduction(review)]);
            let gaps =
                (!review.group_gaps.is_empty()).then(|| sections::groups(&review.group_gaps));
            let (curves, pairs): (Vec<_>, Vec<_>) =
                review.partial_dependence.iter().partition(|own| own.grids.len() == 1);
            let accumulated = Vec::from_iter(&review.accumulated_effects);
            let all = [
                Some(Ok(overview::warnings(review, notes))),
                Some(Ok(overview::summary(review))),
                Some(sections::reliance(
                    Some(&review.interaction_strength),
                    review.importance.as_ref(),
                )),
                (!curves.is_empty()).then(|| sections::effects(&curves, &accumulated)),
                Some(sections::interactions(Some(&review.interaction_strength), &pairs)),
                gaps,
                review.model_change.as_ref().map(sections::change),
                (!review.rule_sets.is_empty()).then(|| sections::rules(&review.rule_sets)),
                Some(Ok(overview::method(review))),
            ];
            all.into_iter().flatten().collect::<Result<_>>()?
        }
        Finding::PartialDependence(own) if own.grids.len() == 1 => {
            vec![sections::effects(&[own], &[])?]
        }
        Finding::PartialDependence(own) => vec![sections::interactions(None, &[own])?],
        Finding::AccumulatedEffects(own) => vec![sections::effects(&[], &[own])?],
        Finding::Importance(own) => vec![sections::reliance(None, Some(own))?],
        Finding::InteractionStrength(own) => {
            vec![sections::reliance(Some(own), None)?, sections::interactions(Some(own), &[])?]
        }
        Finding::GroupGap(own) => vec![sections::groups(std::slice::from_ref(own))?],
        Finding::ModelChange(own) => vec![sections::change(own)?],
        _ => Vec::new(),
    };
    Ok(Page { title, lead, sections }.to_string())
}
