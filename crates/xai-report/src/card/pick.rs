//! A pick: what it covers, then the leading features of each of its rows.

use xai_core::{Pick, PickedRow, Result};

use super::{
    Block, Card,
    bars::{Bars, change},
    split_top,
};
use crate::{
    check, margin,
    verdict::{Tone, Verdict},
    wording::{self, Digits, counted, grouped, percent},
};

/// A card for the whole pick, then one for each of its rows.
pub(crate) fn pick(pick: &Pick, top: usize) -> Result<Vec<Card>> {
    check::top(top)?;
    let rows = pick.rows.iter().map(|picked| row(pick, picked));
    [whole(pick, top)].into_iter().chain(rows).collect()
}

fn whole(pick: &Pick, top: usize) -> Result<Card> {
    check::within("the coverage", [pick.coverage], 0.0, 1.0)?;
    let (picked, all) =
        (grouped(pick.rows.len() as u64), counted(pick.explanations, "explanation"));
    let finding = match pick.rows.len() {
        0 => "No row is picked, as every attribution is 0.".into(),
        _ => format!("Coverage: {} of the global importance.", percent(pick.coverage)),
    };
    let mut blocks = vec![Block::Strong(finding)];
    let is_covered = |name| pick.rows.iter().any(|picked| picked.adds.contains(name));
    let missed = pick.importances.iter().map(|(name, _)| name).filter(|name| !is_covered(name));
    let missed: Vec<_> = missed.map(|name| wording::name(name)).collect();
    if !missed.is_empty() {
        let (shown, rest) = split_top(&missed, top);
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        blocks.push(Block::Text(format!("Not covered: {}{more}.", shown.join(", "))));
    }
    blocks.push(Block::Note(format!(
        "Each row keeps its largest {}. A feature's importance is the square root of the sum of its \
         kept attributions' sizes, and it is covered if a picked row keeps it. The rows are picked \
         to differ, so they do not show what is typical.",
        counted(pick.top_features as u64, "feature")
    )));
    let warned =
        format!("The importances include {} with a warning.", counted(pick.warned, "explanation"));
    let verdict = (pick.warned > 0).then(|| Verdict::new(Tone::Caution, "Use with care", warned));
    Ok(Card { title: format!("A pick of {picked} from {all}"), verdict, blocks })
}

fn row(pick: &Pick, picked: &PickedRow) -> Result<Card> {
    check::within("the coverage", [picked.coverage], 0.0, 1.0)?;
    let shares = picked.features.iter().map(|feature| feature.attribution);
    let margins = picked.features.iter().filter_map(margin::of);
    check::numbers(
        "a picked row's figure",
        shares.clone().chain(margins).chain([picked.prediction]),
    )?;
    let (digits, output) = (Digits::of(shares), wording::quantity(&picked.output, pick.scale));
    let bars = (picked.features.iter())
        .map(|f| change(wording::cell(&f.name, &f.value), f.attribution, margin::of(f), digits));
    let adds: Vec<_> = picked.adds.iter().map(|name| wording::name(name)).collect();
    let mut note =
        String::from("Its largest features only, so the bars need not add up to the prediction.");
    if picked.features.iter().any(|feature| margin::of(feature).is_some_and(|margin| margin > 0.0))
    {
        note += " ± and whiskers: 95% interval of the sampling error.";
    }
    if picked.features.iter().any(|feature| margin::of(feature).is_none()) {
        note += " Where there is no ±, the sampling error is not known.";
    }
    let blocks = vec![
        Block::Text(format!(
            "Adds {}. Coverage so far: {}.",
            adds.join(", "),
            percent(picked.coverage)
        )),
        Block::Bars(Bars::from_zero(bars.collect(), format!("Attribution to {output}"))),
        Block::Note(note),
    ];
    let row = wording::row(picked.row, picked.id.as_deref());
    let title = format!("{row}: {output} is {}", digits.level(picked.prediction));
    Ok(Card { title, verdict: Verdict::of_warnings(&picked.warnings), blocks })
}
