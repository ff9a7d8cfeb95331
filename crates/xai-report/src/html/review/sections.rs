//! The sections about a review's parts. Each says first how to read it.

use xai_core::{
    Result, RuleSet, Scale,
    review::{
        AccumulatedEffects, GroupGap, Importance, InteractionStrength, ModelChange,
        PartialDependence, Scope,
    },
};

use crate::{
    Plot,
    findings::{cards, shown_outputs, words},
    html::{
        page::{Fold, Grid, Part, Section},
        rule_set,
    },
    verdict::Tone,
    wording::{self, counted, grouped, heading, name},
};

/// How many features have a bar.
const TOP: usize = 20;
/// How many outputs have pictures. Each more adds a picture for every curve.
const MOST_OUTPUTS: usize = 4;
/// How many rows of each flip are named.
const ROWS_NAMED: usize = 8;
const FLIPS_LISTED: usize = 20;

const TOTALS: &str = "The size of a feature's effect is how far the model's answer typically moves when \
    that feature alone is taken from another row.";
const IMPORTANCE: &str = "Shuffling a feature among the rows makes it useless. The more the model's \
    errors then grow, the more its accuracy rests on that feature. The errors are scored against the true \
    labels, and lower is better. On the rows that a model was trained on, they look smaller than they are.";
const CORRELATED: &str = "Features that carry the same information share the credit, so a small figure does \
    not show that a feature is unrelated to the answer.";
const DEPENDENCE: &str = "A partial dependence gives every row the same value of one feature, leaves the \
    rest as it is, and shows the model's mean answer. That can make up rows that never occur, such as a \
    pensioner aged 20, and it is then marked.";
const ACCUMULATED: &str = "Accumulated effects move each row only to the values next to its own, so they \
    stay closer to real rows. They show how far a value puts the answer above or below the average. Where \
    the two pictures of a feature differ in shape, the accumulated effects are the safer guide.";
const SCALES: &str =
    "Each picture has its own scale, so read the numbers before comparing two features.";
const INTERACTIONS: &str = "Two features interact if the effect of one depends on the other. Their joint \
    effect is what is left once their separate effects are taken away. It is in the same unit as the size \
    of a feature's effect, and is 0 if they do not interact.";
const BOUNDED: &str = "A probability cannot pass 0 or 1, so two strong features may interact on \
    this scale, even if the model only adds up their scores.";
const GROUPS: &str = "The gap between two groups is split into a part for each feature, and the parts add \
    up to the gap. A feature has a part if the groups differ in it and the model responds to it. So a model \
    can treat groups differently without being told who is in which. A gap alone does not show whether \
    that is justified.";
const CHANGE: &str = "Both models were run on the same rows. Each change is split into a part for each \
    feature and a shift that is common to all rows, which add up to it. A feature has a large part if the two \
    models treat it differently.";
const RULES: &str = "These rules describe many of the model's decisions in a few conditions. The model \
    does not use them: they were found by watching it, and tested on rows that the search never saw.";

fn texts(texts: &[(bool, &str)]) -> Vec<Part> {
    texts.iter().filter(|(applies, _)| *applies).map(|&(_, text)| Part::Text(text.into())).collect()
}

pub(super) fn fold(summary: String, open: bool, parts: Vec<Part>) -> Part {
    Part::Fold(Fold { summary, badges: Vec::new(), open, parts })
}

/// The parts for each output that has its own. Of several, each is folded under its name.
fn by_output(scope: &Scope, parts: impl Fn(usize) -> Result<Vec<Part>>) -> Result<Vec<Part>> {
    let shown = shown_outputs(scope);
    if shown.len() == 1 {
        return parts(shown.start);
    }
    let folded =
        |output| Ok(fold(heading(&words::quantity(scope, output)), output == 0, parts(output)?));
    let mut all = shown.clone().take(MOST_OUTPUTS).map(folded).collect::<Result<Vec<_>>>()?;
    if shown.len() > MOST_OUTPUTS {
        let rest = counted((shown.len() - MOST_OUTPUTS) as u64, "further output");
        all.push(Part::Note(format!(
            "Not drawn: {rest}. A review can be made for any one of them."
        )));
    }
    Ok(all)
}

pub(super) fn reliance(
    strength: Option<&InteractionStrength>,
    importance: Option<&Importance>,
) -> Result<Section> {
    let mut parts = texts(&[
        (strength.is_some(), TOTALS),
        (importance.is_some(), IMPORTANCE),
        (true, CORRELATED),
    ]);
    let cards = strength
        .map(|own| cards::totals(own, TOP))
        .into_iter()
        .chain(importance.map(|own| cards::importance(own, TOP)));
    parts.push(Part::Figures(cards.map(|card| Plot::new().card(&card)).collect::<Result<_>>()?));
    Ok(Section { title: "What the model relies on", parts })
}

/// There must be at least one curve.
pub(super) fn effects(
    dependence: &[&PartialDependence],
    accumulated: &[&AccumulatedEffects],
) -> Result<Section> {
    let mut parts = texts(&[
        (!dependence.is_empty(), DEPENDENCE),
        (!accumulated.is_empty(), ACCUMULATED),
        (dependence.len() > 1, SCALES),
    ]);
    let scope = dependence.first().map_or_else(|| &accumulated[0].scope, |own| &own.scope);
    let mut features = Vec::from_iter(dependence.iter().map(|own| &own.grids[0].feature));
    features
        .extend(accumulated.first().filter(|_| dependence.is_empty()).map(|own| &own.grid.feature));
    parts.extend(by_output(scope, |output| {
        let (plot, mut parts) = (Plot::new(), Vec::new());
        for &feature in &features {
            let is_own = |name, own: &Scope| name == feature && own.outputs == scope.outputs;
            let partial = dependence.iter().filter(|own| is_own(&own.grids[0].feature, &own.scope));
            let local = accumulated.iter().filter(|own| is_own(&own.grid.feature, &own.scope));
            let partial = partial.map(|own| plot.partial_dependence(own, output));
            let figures = partial.chain(local.map(|own| plot.accumulated_effects(own, output)));
            parts.extend([
                Part::Heading(name(feature)),
                Part::Figures(figures.collect::<Result<_>>()?),
            ]);
        }
        Ok(parts)
    })?);
    Ok(Section { title: "Effects", parts })
}

pub(super) fn interactions(
    strength: Option<&InteractionStrength>,
    pairs: &[&PartialDependence],
) -> Result<Section> {
    let is_bounded = strength.is_some_and(|own| own.scope.scale == Scale::Probability);
    let mut parts = texts(&[
        (strength.is_some(), INTERACTIONS),
        (is_bounded, BOUNDED),
        (strength.is_none(), DEPENDENCE),
    ]);
    let plot = Plot::new();
    let mut figures =
        Vec::from_iter(strength.map(|own| plot.card(&cards::pairs(own, 8))).transpose()?);
    for own in pairs {
        for output in shown_outputs(&own.scope).take(MOST_OUTPUTS) {
            figures.push(plot.partial_dependence(own, output)?);
        }
    }
    parts.push(Part::Figures(figures));
    Ok(Section { title: "Interactions", parts })
}

/// There must be at least one gap.
pub(super) fn groups(gaps: &[GroupGap]) -> Result<Section> {
    let (mut parts, scope) = (texts(&[(true, GROUPS)]), &gaps[0].scope);
    parts.extend(by_output(scope, |output| {
        let alike = gaps.iter().filter(|gap| gap.scope.outputs == scope.outputs);
        let figures = alike.map(|gap| Plot::new().card(&cards::gap(gap, output, 8)));
        Ok(vec![Part::Figures(figures.collect::<Result<_>>()?)])
    })?);
    Ok(Section { title: "Groups", parts })
}

pub(super) fn change(change: &ModelChange) -> Result<Section> {
    let mut parts = texts(&[(true, CHANGE)]);
    if !change.flips.is_empty() {
        let mut grid =
            Grid::new(["Decision", "Rows", "Share", "The first of them, counted from 0"], &[1, 2]);
        for flip in change.flips.iter().take(FLIPS_LISTED) {
            let first =
                Vec::from_iter(flip.rows.iter().take(ROWS_NAMED).map(u64::to_string)).join(", ");
            grid.push(
                Tone::Sound,
                [
                    cards::flip_name(flip),
                    grouped(flip.rows.len() as u64),
                    words::share(flip.share),
                    first,
                ],
            );
        }
        parts.push(Part::Table(grid));
    }
    if change.flips.len() > FLIPS_LISTED {
        let rest = counted((change.flips.len() - FLIPS_LISTED) as u64, "rarer change");
        parts.push(Part::Note(format!("Not listed: {rest} of decision.")));
    }
    let wholes = shown_outputs(&change.scope)
        .take(MOST_OUTPUTS)
        .map(|output| cards::change(change, output, 8));
    let figures = wholes.chain(cards::flips(change, 8)).map(|card| Plot::new().card(&card));
    parts.push(Part::Figures(figures.collect::<Result<_>>()?));
    Ok(Section { title: "Change from the earlier model", parts })
}

pub(super) fn rules(sets: &[RuleSet]) -> Result<Section> {
    let mut parts = texts(&[(true, RULES)]);
    for set in sets {
        parts.push(Part::Heading(format!(
            "When the model decides on {}",
            wording::class(&set.label)
        )));
        parts.extend(rule_set::summary(set)?);
        parts.push(rule_set::table(set));
    }
    parts.push(Part::Note(rule_set::COLUMNS.into()));
    Ok(Section { title: "Rules", parts })
}
