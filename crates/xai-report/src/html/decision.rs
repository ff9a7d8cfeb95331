//! One page for one person: the decision, its reasons, and what would change it.

use xai_core::{ChangeStatus, Counterfactual, Error, Explanation, Record, Result, WarningKind};

use super::{
    page::{Grid, Page, Part, Section},
    same_case::require_one_case,
};
use crate::{
    Plot, ReasonCodes, Reasons,
    card::{
        Block, Card,
        counterfactual::{
            NO_PROMISE, USUAL_LIMITS, constraints, ends, outcome, scores, standing, wanted,
        },
    },
    check,
    reasons::shapley_reasons,
    verdict::{Tone, Verdict},
    wording,
};

/// A self-contained page about one row's decision, for the person whom it concerns.
///
/// `record` holds the row's counterfactual. `reasons` are reason codes, and the Shapley values of the same
/// row and model. A feature that the codes [withhold](ReasonCodes::withhold) is not named, but the page
/// says so if it would have been a reason.
///
/// # Errors
/// If the record is no counterfactual or is malformed; if nothing says which class the person wants; if an
/// answer changes a withheld feature; or if the Shapley values are seen to be of another row, model or
/// cut-off.
pub fn decision_page(
    record: &Record,
    reasons: Option<(&ReasonCodes, &Explanation)>,
    title: &str,
) -> Result<String> {
    let Explanation::Counterfactual(found) = &record.explanation else {
        return Err(Error::Unsupported("a page about a decision needs a counterfactual".into()));
    };
    check::explanation(&record.explanation)?;
    let withheld = &Withheld(
        reasons.iter().flat_map(|(codes, _)| &codes.withheld).map(|name| &**name).collect(),
    );
    let listed = reasons.map(|(codes, shares)| shapley_reasons(codes, shares)).transpose()?;
    require_one_case(
        found,
        reasons.and_then(|(codes, shares)| Some((codes, shares.attribution()?))),
    )?;
    let reasons = listed.as_ref().filter(|_| found.status != ChangeStatus::NoChangeNeeded);

    let mut lead =
        Vec::from_iter(record.id.iter().map(|id| Part::Facts(vec![("ID".into(), id.clone())])));
    lead.push(Part::Banner(Verdict::new(Tone::Caution, "About this page", NO_PROMISE)));
    let mut decision = vec![Part::Text(standing(found))];
    if let Some(bars) = scores(found) {
        let card = Card::of_blocks("The model's score", vec![Block::Bars(bars)]);
        decision.push(Part::Figures(vec![Plot::new().card(&card)?]));
    }
    let sections = [
        ("The decision", decision),
        ("The main reasons", reasons.map(reason_parts).unwrap_or_default()),
        ("What would change it", change_parts(found, withheld)),
        ("Cautions", cautions(found, reasons, withheld)),
    ];
    let sections = sections.into_iter().filter(|(_, parts)| !parts.is_empty());
    let sections = sections.map(|(title, parts)| Section { title, parts }).collect();
    Ok(Page { title, lead, sections }.to_string())
}

/// The features that the page must not name.
struct Withheld<'a>(Vec<&'a str>);

impl Withheld<'_> {
    fn are_named_in(&self, text: &str) -> bool {
        let is_in_word =
            |next: Option<char>| next.is_some_and(|own| own.is_alphanumeric() || own == '_');
        let is_whole = |(at, name): (usize, &str)| {
            !is_in_word(text[..at].chars().next_back())
                && !is_in_word(text[at + name.len()..].chars().next())
        };
        self.0.iter().any(|name| text.match_indices(name).any(is_whole))
    }

    /// A constraint's list of features, without these.
    fn left_out_of(&self, list: &str) -> String {
        let separator = if list.contains("; ") { "; " } else { ", " };
        Vec::from_iter(list.split(separator).filter(|own| !self.are_named_in(own))).join(separator)
    }
}

fn reason_parts(reasons: &Reasons) -> Vec<Part> {
    let group = reasons.reference.as_deref().unwrap_or("the reference data");
    let mut parts = vec![Part::Text(match reasons.reasons.len() {
        0 => format!(
            "Compared with {group}, nothing that can be given here counted against this case."
        ),
        _ => format!(
            "Compared with {group}, these counted most against this case, the weightiest first."
        ),
    })];
    let mut grid = Grid::new(["No.", "Reason", "In this case"], &[0]);
    for (reason, [rank, words, _, values, _]) in reasons.reasons.iter().zip(reasons.rows()) {
        grid.push(
            if reason.doubts.is_empty() { Tone::Sound } else { Tone::Caution },
            [rank, words, values],
        );
    }
    parts.extend((!reasons.reasons.is_empty()).then_some(Part::Table(grid)));
    if reasons.is_flagged() {
        let detail = "The model also used something that may not be given as a reason, and it is or may be \
                      among the main ones. A person should review this decision.";
        parts.push(Part::Banner(Verdict::new(Tone::Unsound, "This list is not complete", detail)));
    }
    parts
}

fn change_parts(found: &Counterfactual, withheld: &Withheld<'_>) -> Vec<Part> {
    let has_margin = found.run.settings.get("safety_margin").is_some_and(|margin| margin != "0.0");
    let wanted = wanted(found)
        + if has_margin && found.status != ChangeStatus::NoChangeNeeded {
            " with the safety margin"
        } else {
            ""
        };
    let mut parts = vec![Part::Text(match found.status {
        ChangeStatus::NoChangeNeeded => {
            return vec![Part::Text(format!("Nothing has to change to get {wanted}."))];
        }
        ChangeStatus::Optimal => {
            let which = if found.answers.len() > 1 { "answer 1" } else { "this" };
            format!(
                "Within the limits below, {which} is the smallest change that would get {wanted}."
            )
        }
        ChangeStatus::Found => {
            format!("What follows would get {wanted}. A smaller change may do so too.")
        }
        ChangeStatus::Impossible => {
            format!("No change within the limits below would get {wanted}.")
        }
        _ => format!("No change that would get {wanted} was found. One may still exist."),
    })];
    for (number, answer) in (1..).zip(&found.answers) {
        parts.extend((found.answers.len() > 1).then(|| Part::Heading(format!("Answer {number}"))));
        let mut grid = Grid::new(["What", "Now", "Would have to be"], &[]);
        for change in &answer.changes {
            let [from, to] = ends(change);
            grid.push(Tone::Sound, [wording::name(&change.feature), from, to]);
        }
        let changes = if answer.changes.len() > 1 { "all of these changes" } else { "this change" };
        parts.push(Part::Table(grid));
        parts.push(Part::Text(format!(
            "With {changes}, and everything else as it is, {}.",
            outcome(found, answer)
        )));
        parts.extend(answer.unusual.as_ref().map(|how| {
            let how = if withheld.are_named_in(how) { "no row is quite like it" } else { how };
            let detail =
                format!("In the data, {how}. The model may know little about such a case.");
            Part::Banner(Verdict::new(Tone::Caution, "This would be an unusual case", detail))
        }));
    }
    let caveat =
        "The model was asked about exactly these values. Going further need not work as well.";
    parts.extend((!found.answers.is_empty()).then(|| Part::Note(caveat.into())));
    let limits =
        constraints(found).map(|(name, list)| (name.to_string(), withheld.left_out_of(&list)));
    let mut limits = Vec::from_iter(limits.filter(|(_, list)| !list.is_empty()));
    // Without this line, "the smallest change within the limits below" would be untrue.
    if constraints(found).any(|(_, list)| withheld.are_named_in(&list)) {
        limits.push(("Also limited".into(), "some details that are not listed here".into()));
    }
    parts.push(Part::Heading("The limits of the search".into()));
    parts.extend((!limits.is_empty()).then_some(Part::Facts(limits)));
    parts.push(Part::Note(USUAL_LIMITS.into()));
    parts
}

fn cautions(
    found: &Counterfactual,
    reasons: Option<&Reasons>,
    withheld: &Withheld<'_>,
) -> Vec<Part> {
    let mut texts = Vec::new();
    if let Some(reasons) = reasons {
        for (rank, reason) in (1..).zip(&reasons.reasons).filter(|(_, own)| !own.doubts.is_empty())
        {
            let doubts = Vec::from_iter(reason.doubts.iter().map(ToString::to_string));
            texts.push(format!("Reason {rank}: {}.", doubts.join("; ")));
        }
        // The remarks that begin so would name what is withheld.
        texts.extend(reasons.remarks().into_iter().filter(|remark| !remark.starts_with("FLAGGED")));
    }
    let warnings = found.warnings().iter().chain(reasons.iter().flat_map(|own| &own.warnings));
    for warning in warnings.filter(|warning| warning.kind != WarningKind::UnusualChange) {
        let text = match withheld.are_named_in(&warning.message) {
            true => "Warning: there is a doubt about a value that is not shown here.".into(),
            false => format!("Warning: {warning}."),
        };
        texts.extend((!texts.contains(&text)).then_some(text));
    }
    texts.into_iter().map(Part::Text).collect()
}
