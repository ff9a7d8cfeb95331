//! A rule in one canonical form, so that equal rules get equal samples.

use xai_core::{
    Op,
    internal::{predicate::Predicate, random::StreamKey},
};

/// Sorted predicates, with at most one lower and one upper bound on a column.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conjunction(Vec<Predicate>);

impl Conjunction {
    pub fn predicates(&self) -> &[Predicate] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// This rule and `new`, without what either makes redundant.
    pub fn and(&self, new: Predicate) -> Self {
        if self.0.iter().any(|&old| implies(old, new)) {
            return self.clone();
        }
        let mut rule = self.without(|old| implies(new, old));
        rule.0.insert(rule.0.partition_point(|old| old.key() < new.key()), new);
        rule
    }

    pub fn without(&self, unwanted: impl Fn(Predicate) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|&predicate| !unwanted(predicate)).collect())
    }

    pub fn key_under(&self, parent: StreamKey) -> StreamKey {
        parent.with_all(self.0.iter().flat_map(|predicate| predicate.key()))
    }
}

impl FromIterator<Predicate> for Conjunction {
    fn from_iter<I: IntoIterator<Item = Predicate>>(predicates: I) -> Self {
        predicates.into_iter().fold(Self::default(), |rule, predicate| rule.and(predicate))
    }
}

fn implies(strong: Predicate, weak: Predicate) -> bool {
    strong.column == weak.column
        && match (strong.op, weak.op) {
            (Op::AtMost, Op::AtMost) => strong.operand <= weak.operand,
            (Op::Above, Op::Above) => strong.operand >= weak.operand,
            (Op::Equals, Op::AtMost | Op::Above) => weak.accepts(strong.operand),
            _ => strong == weak,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_conditions_hold_together_just_where_each_does() {
        let kinds = [Predicate::at_most, Predicate::above, Predicate::same_as];
        let all = Vec::from_iter(kinds.iter().flat_map(|kind| [kind(0, 1.0), kind(0, 2.0)]));
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let rule = Conjunction::from_iter([a, b]);
            for cell in [0.5, 1.0, 1.5, 2.0, 2.5, f64::NAN] {
                let holds = rule.predicates().iter().all(|predicate| predicate.accepts(cell));
                assert_eq!(holds, a.accepts(cell) && b.accepts(cell), "{a:?} {b:?} {cell}");
            }
        }
    }
}
