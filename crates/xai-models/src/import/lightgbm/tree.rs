//! One of LightGBM's trees.

use xai_core::{Node, Result, Split, Tree};

use super::sections::Fields;
use crate::import::{booster::assemble, damaged, unsupported};

/// The bits of a `decision_type`. The two above them say what is missing.
const CATEGORICAL: u8 = 1;
const DEFAULT_LEFT: u8 = 2;
const NOTHING_MISSING: u8 = 0;
const ZERO_MISSING: u8 = 1;
const NAN_MISSING: u8 = 2;

/// The tree with its leaves multiplied by `weight`. Its covers are counts of rows, which is what
/// LightGBM's own contributions use.
pub(super) fn convert(fields: &Fields<'_>, output: usize, weight: f64) -> Result<Tree> {
    if fields.get("is_linear").is_some_and(|flag| flag != "0") {
        return Err(unsupported("LightGBM's linear_tree"));
    }
    let leaves: usize = fields.one("num_leaves")?;
    let values: Vec<f64> = fields.list("leaf_value", leaves)?;
    let leaf = |index: usize, cover| Node::Leaf { values: vec![values[index] * weight], cover };
    let branches = leaves.checked_sub(1).ok_or_else(|| damaged("it has no leaf"))?;
    if branches == 0 {
        // Some releases write no count for a lone leaf, and no answer depends on it.
        let rows = fields.one::<u32>("leaf_count").unwrap_or(0).max(1);
        return Tree::new(output, vec![leaf(0, rows.into())]);
    }
    let leaf_rows: Vec<f64> = fields.list("leaf_count", leaves)?;
    let branch_rows: Vec<f64> = fields.list("internal_count", branches)?;
    let columns: Vec<usize> = fields.list("split_feature", branches)?;
    let thresholds: Vec<f64> = fields.list("threshold", branches)?;
    let decisions: Vec<u8> = fields.list("decision_type", branches)?;
    let lefts: Vec<i32> = fields.list("left_child", branches)?;
    let rights: Vec<i32> = fields.list("right_child", branches)?;
    let mut sets = category_sets(fields)?;

    // Leaves are written as the complement of their index. Here they follow the branches.
    let number = |child: i32| match usize::try_from(child) {
        Ok(branch) if branch < branches => branch,
        Ok(_) => usize::MAX,
        Err(_) => branches + !child as usize,
    };
    let tree = assemble(output, branches + leaves, |node| {
        if let Some(index) = node.checked_sub(branches) {
            return Ok(leaf(index, leaf_rows[index]));
        }
        let (column, threshold, decision) = (columns[node], thresholds[node], decisions[node]);
        let split = if decision & CATEGORICAL == 0 {
            numeric_split(column, threshold, decision)?
        } else {
            // The threshold is a set's index. A missing cell is in no set.
            let set = sets.get_mut(threshold as usize).filter(|_| threshold >= 0.0);
            let codes = set.and_then(Option::take);
            Split::levels(column, codes.ok_or_else(|| damaged(format!("node {node} has no set")))?)
        };
        let (left, right) = (number(lefts[node]), number(rights[node]));
        Ok(Node::Branch { split, left, right, cover: branch_rows[node] })
    })?;
    if tree.nodes().len() != branches + leaves {
        return Err(damaged("it has nodes that cannot be reached"));
    }
    Ok(tree)
}

fn numeric_split(column: usize, threshold: f64, decision: u8) -> Result<Split> {
    // LightGBM makes tiny cells 0 before it compares, so a threshold cannot fall among them.
    let threshold = match threshold {
        tiny if (-Split::ZERO..0.0).contains(&tiny) => (-Split::ZERO).next_down(),
        tiny if (0.0..Split::ZERO).contains(&tiny) => Split::ZERO,
        other => other.clamp(f64::MIN, f64::MAX),
    };
    let split = Split::at_most(column, threshold).with_missing_left(decision & DEFAULT_LEFT != 0);
    match decision >> 2 {
        // Where training saw nothing missing, NaN is read as 0.
        NOTHING_MISSING => Ok(split.with_missing_left(0.0 <= threshold)),
        ZERO_MISSING => Ok(split.with_zero_as_missing(true)),
        NAN_MISSING => Ok(split),
        _ => Err(damaged(format!("{decision} is not a decision_type"))),
    }
}

/// The codes in each set, which is stored as a bit for each code.
fn category_sets(fields: &Fields<'_>) -> Result<Vec<Option<Vec<u32>>>> {
    let count: usize = fields.one("num_cat")?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let ends: Vec<usize> = fields.list("cat_boundaries", count.saturating_add(1))?;
    if !ends.is_sorted() {
        return Err(damaged("cat_boundaries is not in order"));
    }
    let words: Vec<u32> = fields.list("cat_threshold", ends[count])?;
    let codes = |ends: &[usize]| {
        let words = words[ends[0]..ends[1]].iter().zip((0..=u32::MAX).step_by(32));
        let bits = words.flat_map(|(word, first)| {
            (0..32).filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + bit)
        });
        Some(bits.collect())
    };
    Ok(ends.windows(2).map(codes).collect())
}
