//! What a review's page says of all its parts together: the warnings, a summary, and the method.

use std::sync::Arc;

use xai_core::{
    Scale, Warning, WarningKind,
    review::{Finding, Review},
};

use crate::{
    findings::{cards, shown_outputs, words},
    html::page::{Grid, Part, Section},
    verdict::{Tone, Verdict},
    wording::{self, Digits, counted, grouped, name, percent},
};

/// How many features the summary names.
const LEADING: usize = 3;

const UNREALISTIC: &str = "This review asks how the model answers when one feature of each row is changed. \
    For these features that makes up rows unlike any real ones, so the parts that are named here say \
    little about real cases.";

/// Each part but the rules, with its name.
pub(super) fn parts_of(review: &Review) -> Vec<(String, Finding)> {
    let mut parts = vec![(
        "Size of effects, and interactions".into(),
        review.interaction_strength.clone().into(),
    )];
    parts.extend(review.importance.iter().map(|own| ("Shuffling".into(), own.clone().into())));
    for own in &review.partial_dependence {
        let names = Vec::from_iter(own.grids.iter().map(|grid| name(&grid.feature))).join(" and ");
        parts.push((format!("Partial dependence on {names}"), own.clone().into()));
    }
    for own in &review.accumulated_effects {
        parts.push((
            format!("Accumulated effects of {}", name(&own.grid.feature)),
            own.clone().into(),
        ));
    }
    for own in &review.group_gaps {
        parts.push((format!("Gap for {}", cards::group_name(own, 0)), own.clone().into()));
    }
    parts.extend(
        review.model_change.iter().map(|own| ("Change of model".into(), own.clone().into())),
    );
    parts
}

/// Each different warning, with the first part that has it.
pub(crate) fn warnings_of(review: &Review) -> Vec<(String, Warning)> {
    let mut all: Vec<(String, Warning)> = Vec::new();
    let mut add = |part: &str, warnings: &[Warning]| {
        for warning in warnings {
            if all.iter().all(|(_, known)| known != warning) {
                all.push((part.into(), warning.clone()));
            }
        }
    };
    add("The whole review", &review.scope.run.warnings);
    parts_of(review).iter().for_each(|(part, own)| add(part, &own.scope().run.warnings));
    // The warnings of rules do not name their class, so equal words are about different things.
    for set in &review.rule_sets {
        let part = format!("Rules for {}", wording::class(&set.label));
        all.extend(set.run.warnings.iter().map(|warning| (part.clone(), warning.clone())));
    }
    all
}

pub(super) fn introduction(review: &Review) -> Part {
    Part::Text(format!(
        "This page shows what a model does with {} of data. Each row has {}, which are the facts that \
         the model is given. The page describes the model, and not the world: a feature that moves \
         the model's answer need not cause anything.",
        counted(review.scope.rows, "row"),
        counted(review.interaction_strength.features.len() as u64, "feature")
    ))
}

pub(super) fn warnings(review: &Review, notes: Vec<Part>) -> Section {
    let mut parts = Vec::new();
    let all = warnings_of(review);
    // Warnings of one kind share a box, in the order in which the kinds first come.
    for (place, (_, first)) in all.iter().enumerate() {
        if all[..place].iter().all(|(_, earlier)| earlier.kind != first.kind) {
            let alike = all.iter().filter(|(_, own)| own.kind == first.kind);
            let meaning = (first.kind == WarningKind::UnrealisticRows).then(|| UNREALISTIC.into());
            let details = alike.map(|(part, own)| format!("• {}", sentence(part, own)));
            let details = meaning.into_iter().chain(details).collect();
            parts.push(Part::Banner(Verdict {
                tone: Tone::Caution,
                headline: first.kind.title().into(),
                details,
            }));
        }
    }
    let unsound = review.rule_sets.iter().filter_map(|set| Some((set, Verdict::of_rule_set(set)?)));
    for (set, verdict) in unsound.filter(|(_, verdict)| verdict.tone == Tone::Unsound) {
        let headline = format!("Rules for {}: {}", wording::class(&set.label), verdict.headline);
        parts.insert(0, Part::Banner(Verdict { headline, ..verdict }));
    }
    if parts.is_empty() {
        parts.push(Part::Text("No part of this review has a warning.".into()));
    }
    if !review.omissions.is_empty() {
        parts.push(Part::Heading("What this page leaves out".into()));
        parts.extend(review.omissions.iter().cloned().map(Part::Text));
    }
    parts.extend((!notes.is_empty()).then(|| Part::Heading("About the model and the data".into())));
    parts.extend(notes);
    Section { title: "Warnings", parts }
}

/// A warning as a sentence, after the name of its `part` unless it names that itself.
pub(crate) fn sentence(part: &str, warning: &Warning) -> String {
    let message = warning.to_string();
    match message.to_lowercase().contains(&part.to_lowercase()) {
        true => {
            format!("{}.", message.replacen("the", "The", usize::from(message.starts_with("the "))))
        }
        false => format!("{part}: {message}."),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a Arc<str>>) -> Option<String> {
    let mut names = Vec::from_iter(names.take(LEADING).map(|own| name(own)));
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

/// The main results about one `output`, a sentence or two for each.
pub(crate) fn headlines(review: &Review, output: usize) -> Vec<String> {
    let (scope, overall) = (&review.scope, &review.overall);
    let mean = words::alone(overall.means[output], words::level);
    let mut first = format!("On average {} is {mean}.", words::quantity(scope, output));
    if let Some(&share) = overall.decisions.get(output) {
        let class = wording::class(&scope.outputs[output]);
        first += &format!(" The model decides on {class} for {} of the rows.", words::share(share));
    }
    if let Some((class, cutoff)) = &review.cutoff {
        first +=
            &format!(" It decides on {} from a probability of {cutoff}.", wording::class(class));
    }
    let mut lines = vec![first];
    let moving = review.interaction_strength.features.iter().filter(|own| own.total.value > 0.0);
    lines.extend(
        listed(moving.map(|own| &own.feature))
            .map(|names| format!("Its answers move most with {names}.")),
    );
    if let Some(importance) = &review.importance {
        let clear = importance
            .features
            .iter()
            .filter(|own| own.measure.interval.is_some_and(|(low, _)| low > 0.0));
        lines.push(match listed(clear.map(|own| &own.feature)) {
            Some(names) => format!("Its accuracy rests most on {names}."),
            None => "No feature is shown to make it more accurate.".into(),
        });
    }
    if let Some(change) =
        review.model_change.as_ref().filter(|own| own.scope.outputs == scope.outputs)
    {
        let flips = cards::flips_in_words(change).map(|own| own + " ").unwrap_or_default();
        lines.push(format!(
            "It was compared with an earlier model. {flips}{}",
            cards::size_in_words(change, output)
        ));
    }
    for set in &review.rule_sets {
        let is_unsound = Verdict::of_rule_set(set).is_some_and(|own| own.tone == Tone::Unsound);
        let (rules, class) = (counted(set.rules.len() as u64, "rule"), wording::class(&set.label));
        lines.push(match set.held_out.class_coverage().filter(|_| !is_unsound) {
            Some(share) => format!(
                "Its decisions for {class} can be described by {rules} in {} of the cases, among {} \
                 that were kept aside.",
                percent(share),
                counted(set.held_out.rows, "row")
            ),
            None => format!("No rules were shown to describe its decisions for {class} reliably."),
        });
    }
    lines
}

/// One line for each gap between groups, in the output where it is largest.
fn gaps(review: &Review) -> Part {
    let (scope, shown) = (&review.scope, shown_outputs(&review.scope));
    let title = match shown.len() {
        1 => format!("Gap in {}", words::quantity(scope, shown.start)),
        _ => "Largest gap".into(),
    };
    let mut grid = Grid::new(["Groups", &title, "Largest part of the gap"], &[1]);
    for gap in review.group_gaps.iter().filter(|gap| gap.scope.outputs == scope.outputs) {
        let size = |&output: &usize| gap.gaps[output].total.value.abs();
        let Some(output) = shown.clone().max_by(|a, b| size(a).total_cmp(&size(b))) else {
            continue;
        };
        let split = &gap.gaps[output];
        let digits = Digits::of(gap.groups.iter().map(|own| own.means[output].value));
        let largest = (split.features.first().filter(|own| own.measure.value != 0.0))
            .map(|own| format!("{}, {}", name(&own.feature), words::change(own.measure, digits)));
        let [rows, other_rows] = gap.groups.each_ref().map(|own| counted(own.rows, "row"));
        let (group, other) = (cards::group_name(gap, 0), name(&gap.groups[1].name));
        let mut total = words::change(split.total, digits);
        if shown.len() > 1 {
            total += &format!(" in {}", words::quantity(scope, output));
        }
        let groups = format!("{group} ({rows}), against {other} ({other_rows})");
        grid.push(Tone::Sound, [groups, total, largest.unwrap_or_default()]);
    }
    Part::Table(grid)
}

pub(super) fn summary(review: &Review) -> Section {
    let (scope, shown) = (&review.scope, shown_outputs(&review.scope));
    let mut parts = Vec::from_iter(headlines(review, shown.start).into_iter().map(Part::Text));
    parts.extend((!review.group_gaps.is_empty()).then(|| gaps(review)));
    if shown.len() > 1 {
        let is_classifier = !review.overall.decisions.is_empty();
        let header = ["Output", "Mean", "Rows that get it"];
        let mut grid = Grid::new(&header[..2 + usize::from(is_classifier)], &[1, 2]);
        for output in shown {
            let cells = [
                name(&scope.outputs[output]),
                words::alone(review.overall.means[output], words::level),
            ];
            let share = review.overall.decisions.get(output).map(|&own| words::share(own));
            grid.push(Tone::Sound, Vec::from_iter(cells.into_iter().chain(share)));
        }
        parts.push(Part::Table(grid));
    }
    if scope.scale == Scale::Margin {
        let margin = "A margin is the model's raw score for a class. The higher it is, the likelier the class.";
        parts.push(Part::Note(margin.into()));
    }
    parts.push(Part::Note(format!(
        "A figure after ±, or a range in brackets, is a 95% interval: ranges that are made in this way \
         hold the true figure 19 times in 20. {}",
        scope.interval_over.meaning()
    )));
    Section { title: "Summary", parts }
}

pub(super) fn method(review: &Review) -> Section {
    let mut grid = Grid::new(["Part", "Rests on", "Its intervals allow for", "Model rows"], &[3]);
    for (part, own) in parts_of(review) {
        let scope = own.scope();
        grid.push(
            Tone::Sound,
            [
                part,
                words::rows(scope),
                words::allowance(scope).into(),
                grouped(scope.run.model_rows),
            ],
        );
    }
    let run = &review.scope.run;
    let settings = run.settings.iter().map(|(name, value)| (name.clone(), value.clone()));
    let facts = [("seed".into(), run.seed.to_string())].into_iter().chain(settings);
    let text = format!(
        "A model row is one row that the model was asked about, and this review took {}. The budget is \
         the most for one part. The model is held fixed throughout, so no interval says how a model \
         that was trained again would differ. Each interval is for its own figure, so among many some \
         will miss.",
        grouped(run.model_rows)
    );
    let fold =
        super::sections::fold("What each part rests on".into(), false, vec![Part::Table(grid)]);
    Section { title: "Method", parts: vec![Part::Text(text), Part::Facts(facts.collect()), fold] }
}
