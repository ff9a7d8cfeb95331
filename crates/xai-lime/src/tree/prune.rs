//! The best subtree with a given number of leaves, by dynamic programming.

use super::{Node, Split};

/// A subtree's best gain with some number of leaves, and how many of them its yes side gets.
#[derive(Clone, Copy)]
struct Choice {
    gain: f64,
    yes_leaves: usize,
}

pub(super) fn prune(nodes: &[Node], most_leaves: usize) -> Vec<Node> {
    // choices[node][n − 1] is for exactly n leaves.
    let mut choices = vec![vec![Choice { gain: 0.0, yes_leaves: 0 }]; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        let Some(split) = node.split else { continue };
        let (yes, no) = (&choices[split.yes], &choices[split.yes + 1]);
        let mut own =
            vec![Choice { gain: 0.0, yes_leaves: 0 }; (yes.len() + no.len()).min(most_leaves)];
        for (yes_leaves, left) in (1..).zip(yes) {
            for (right, slot) in no.iter().zip(own.iter_mut().skip(yes_leaves)) {
                let gain = split.gain + left.gain + right.gain;
                if slot.yes_leaves == 0 || gain > slot.gain {
                    *slot = Choice { gain, yes_leaves };
                }
            }
        }
        choices[index] = own;
    }

    // Leaves that add next to nothing would only lengthen the path that people read.
    let best = choices[0].last().map_or(0.0, |choice| choice.gain);
    let enough = choices[0].iter().position(|choice| choice.gain >= best * (1.0 - 1e-9));
    let mut queue = vec![(0, enough.unwrap_or(0) + 1)];
    let mut kept = Vec::new();
    while let Some(&(index, leaves)) = queue.get(kept.len()) {
        let split = nodes[index].split.filter(|_| leaves > 1).map(|split| {
            let yes_leaves = choices[index][leaves - 1].yes_leaves;
            queue.extend([(split.yes, yes_leaves), (split.yes + 1, leaves - yes_leaves)]);
            Split { yes: queue.len() - 2, ..split }
        });
        kept.push(Node { split, ..nodes[index] });
    }
    kept
}
