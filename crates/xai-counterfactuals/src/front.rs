//! Choosing which points a beam search goes on from.

/// The positions of up to `width` of these pairs of a cost and a lead.
///
/// Cheap points and points near the goal are both worth extending. So it takes those that no other beats
/// on both counts, evenly spread, and while there is room does the same among the rest.
pub(crate) fn spread_along(pairs: &[(f64, f64)], width: usize) -> Vec<usize> {
    let mut rest = Vec::from_iter(0..pairs.len());
    rest.sort_unstable_by(|&a, &b| {
        pairs[a].0.total_cmp(&pairs[b].0).then(pairs[b].1.total_cmp(&pairs[a].1)).then(a.cmp(&b))
    });
    let mut chosen = Vec::new();
    while chosen.len() < width && !rest.is_empty() {
        let (mut front, mut best_lead) = (Vec::new(), None);
        rest.retain(|&index| {
            let is_unbeaten = best_lead.is_none_or(|best| pairs[index].1 > best);
            if is_unbeaten {
                best_lead = Some(pairs[index].1);
                front.push(index);
            }
            !is_unbeaten
        });
        // The point nearest to the goal is always among those taken.
        let count = front.len().min(width - chosen.len());
        chosen.extend((1..=count).map(|place| front[place * front.len() / count - 1]));
    }
    chosen
}
