//! A surrogate itself: a line's weights, a tree's path and importances, or a sum of curves' shares.

use xai_core::{
    Attribution, Basis, LinearSurrogate, Surrogate, Term, TreeSurrogate, WarningKind,
    internal::{
        kind::Family,
        stats::t_95,
        text::{path_step, short_r2},
    },
};

use super::{
    Block,
    bars::{Bar, BarKind, Bars, change, level},
    others, shares, split_top,
};
use crate::wording::{self, Digits};

pub(super) fn describe(surrogate: &Surrogate, top: usize) -> (String, Vec<Block>) {
    let output = wording::output(&surrogate.attribution);
    let (kind, blocks) = match Family::of(surrogate) {
        Family::Linear(linear) => ("Linear", weights(linear, surrogate, &output, top)),
        Family::Tree(tree) => ("Tree", path_and_importances(tree, &surrogate.attribution, top)),
        Family::Additive(_) => ("Additive", shares::up_to_surrogate(surrogate, top)),
    };
    let blocks = [fit(surrogate)].into_iter().chain(blocks).collect();
    (format!("{kind} surrogate of {output}"), blocks)
}

pub(super) fn fit(surrogate: &Surrogate) -> Block {
    let digits = Digits::of(surrogate.attribution.values());
    let model = digits.level(surrogate.attribution.prediction);
    let local = digits.level(surrogate.local_prediction);
    let r2 = match surrogate.fidelity.held_out_r2 {
        r2 if r2 > 0.99 && r2 < 1.0 => "above 0.99".into(),
        r2 => short_r2(r2),
    };
    Block::Text(format!(
        "At this row the model gives {model} and the surrogate {local}. Held-out R² is {r2}, \
         where 1 is a perfect fit."
    ))
}

fn weights(
    linear: &LinearSurrogate,
    surrogate: &Surrogate,
    output: &str,
    top: usize,
) -> Vec<Block> {
    let mut terms: Vec<_> = linear.terms.iter().collect();
    terms.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    let digits = Digits::of(terms.iter().map(|term| term.weight));
    let (shown, rest) = split_top(&terms, top);
    // As LIME does for the margins of the shares, so that the two plots agree.
    let reach = t_95(surrogate.fidelity.effective_samples - terms.len() as f64 - 1.0);
    let has_errors = !surrogate.attribution.run.has_warning(WarningKind::RandomModel);
    let bar = |t: &&Term| {
        change(term_label(t), t.weight, has_errors.then_some(t.std_error * reach), digits)
    };
    let bars = Bars::from_zero(shown.iter().map(bar).collect(), format!("Weight on {output}"));

    let mut notes = vec![format!("Intercept {}.", digits.level(linear.intercept))];
    // Weights of different bases have no meaningful sum.
    if let Some(next) = rest.first() {
        let size = digits.level(next.weight.abs());
        notes
            .push(format!("Not shown: {}, with weights up to {size} in size.", others(rest.len())));
    }
    if shown.iter().any(|term| matches!(term.basis, Basis::Standardised { .. })) {
        notes.push("A weight per sd is a slope near this row, not the feature's share.".into());
    }
    if has_errors && shown.iter().any(|term| term.std_error > 0.0) {
        notes.push("± and whiskers: 95% interval, given the features selected.".into());
    }
    let bars = if terms.is_empty() {
        Block::Text("The surrogate uses no feature.".into())
    } else {
        Block::Bars(bars)
    };
    vec![bars, Block::Note(notes.join(" "))]
}

fn term_label(term: &Term) -> String {
    let name = wording::name(&term.feature);
    match &term.basis {
        Basis::Holds(rule) => rule.to_string(),
        Basis::Standardised { std_dev, .. } if *std_dev != 0.0 => {
            let unit = term.unit_weight();
            format!("{name}, per sd ({} per unit)", Digits::of([unit]).change(unit))
        }
        _ => name,
    }
}

fn path_and_importances(tree: &TreeSurrogate, row: &Attribution, top: usize) -> Vec<Block> {
    let root = tree.nodes.first().map_or(0.0, |root| root.value);
    let before = || [root].into_iter().chain(tree.path.iter().map(|step| step.value));
    let digits = Digits::of(before().zip(&tree.path).map(|(from, step)| step.value - from));
    let mut path = vec![level("All samples", root, digits)];
    path.extend(before().zip(&tree.path).map(|(from, step)| {
        let own = row.features.iter().find(|feature| feature.name == step.condition.feature);
        change(path_step(step, own.map(|feature| &feature.value)), step.value - from, None, digits)
            .starting_at(from)
    }));
    path.push(level("Surrogate's value", before().last().unwrap_or(root), digits));
    let path =
        Bars { bars: path, axis_title: wording::heading(&wording::output(row)), reach: Vec::new() };
    let mut blocks = vec![Block::Strong("This row's path".into()), Block::Bars(path)];

    let size =
        |label, share| Bar::new(BarKind::Size, label, wording::percent(share), share * 100.0);
    let (shown, rest) = split_top(&tree.importances, top);
    let mut bars: Vec<_> = shown.iter().map(|(name, x)| size(wording::name(name), *x)).collect();
    if !rest.is_empty() {
        bars.push(size(others(rest.len()), rest.iter().map(|(_, share)| share).sum()));
    }
    if !bars.is_empty() {
        blocks.push(Block::Strong("Importance in the whole tree".into()));
        blocks.push(Block::Bars(Bars::from_zero(bars, "% of the variance that the tree explains")));
    }
    blocks.push(Block::Note("The sampling error of a tree is not known.".into()));
    blocks
}
