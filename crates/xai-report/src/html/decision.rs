//! One page for one person: the decision, its reasons, and what would change it.

use xai_core::{ChangeStatus, Counterfactual, Error, Explanation, Record, Result, WarningKind};

use super::page::{Grid, Page, Part, Section};
use crate::{
    Plot, Reasons,
    card::{
        Block, Card,
        counterfactual::{
            NO_PROMISE, USUAL_LIMITS, constraints, ends, outcome, scores, standing, wanted,
        },
    },
    check,
    verdict::{Tone, Verdict},
    wording,
};

/// Two methods may score one row in different ways, whose probabilities differ by rounding.
const SAME_PROBABILITY: f64 = 1e-4;

/// A self-contained page about one row's decision, for the person whom it concerns.
///
/// `record` holds the row's counterfactual, and `reasons` are those of the same row and model. A reason
/// that is [withheld](crate::ReasonCodes::withhold) is not named, but the page says that there is one.
///
/// # Errors
/// If the record is no counterfactual or is malformed, or the reasons are seen to be of another row,
/// model or cut-off, or to count against the other class.
pub fn decision_page(record: &Record, reasons: Option<&Reasons>, title: &str) -> Result<String> {
    let Explanation::Counterfactual(found) = &record.explanation else {
        return Err(Error::Unsupported("a page about a decision needs a counterfactual".into()));
    };
    check::explanation(&record.explanation)?;
    let reasons = reasons.filter(|_| found.status != ChangeStatus::NoChangeNeeded);
    reasons.map_or(Ok(()), |reasons| require_same_case(found, reasons))?;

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
        ("What would change it", change_parts(found)),
        ("Cautions", cautions(found, reasons)),
    ];
    let sections = sections.into_iter().filter(|(_, parts)| !parts.is_empty());
    let sections = sections.map(|(title, parts)| Section { title, parts }).collect();
    Ok(Page { title, lead, sections }.to_string())
}

fn require_same_case(found: &Counterfactual, reasons: &Reasons) -> Result<()> {
    let refuse = |cause: String| {
        Err(Error::Unsupported(format!("the reasons do not go with this counterfactual: {cause}")))
    };
    if let (Some(own), Some(other)) = (&found.run.decision, &reasons.decision)
        && (own.cutoff != other.cutoff
            || (own.probability - other.probability).abs() > SAME_PROBABILITY)
    {
        return refuse(format!("they are for \"{other}\", and it is for \"{own}\""));
    }
    let is_about_wanted = reasons.output == found.output;
    let is_about_own = found.label.as_ref() == Some(&reasons.output);
    let is_higher_bad = reasons.adverse == crate::Adverse::Higher;
    if found.label.is_some()
        && ((is_about_wanted && is_higher_bad) || (is_about_own && !is_higher_bad))
    {
        return refuse(format!(
            "they take {:?} for the bad outcome, and it is the wanted one",
            found.output
        ));
    }
    let changes = || found.answers.iter().flat_map(|answer| &answer.changes);
    for (name, value) in reasons.reasons.iter().flat_map(|reason| &reason.features) {
        if let Some(change) = changes().find(|own| own.feature == *name && own.from != *value) {
            return refuse(format!(
                "{name} is {value} in their row, and {} in its own",
                change.from
            ));
        }
    }
    Ok(())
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

fn change_parts(found: &Counterfactual) -> Vec<Part> {
    let wanted = wanted(found);
    let mut parts = vec![Part::Text(match found.status {
        ChangeStatus::NoChangeNeeded => {
            return vec![Part::Text(format!("Nothing has to change to get {wanted}."))];
        }
        ChangeStatus::Optimal => {
            format!(
                "The smallest change within the limits below that would get {wanted} comes first."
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
            let detail =
                format!("In the data, {how}. The model may know little about such a case.");
            Part::Banner(Verdict::new(Tone::Caution, "This would be an unusual case", detail))
        }));
    }
    let caveat =
        "The model was asked about exactly these values. Going further need not work as well.";
    parts.extend((!found.answers.is_empty()).then(|| Part::Note(caveat.into())));
    let limits = Vec::from_iter(constraints(found).map(|(name, value)| (name.to_string(), value)));
    parts.push(Part::Heading("The limits of the search".into()));
    parts.extend((!limits.is_empty()).then_some(Part::Facts(limits)));
    parts.push(Part::Note(USUAL_LIMITS.into()));
    parts
}

fn cautions(found: &Counterfactual, reasons: Option<&Reasons>) -> Vec<Part> {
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
        let text = format!("Warning: {warning}.");
        texts.extend((!texts.contains(&text)).then_some(text));
    }
    texts.into_iter().map(Part::Text).collect()
}
