//! A rule in one canonical form, so that equal rules get equal samples.

use xai_core::{
    Condition, Op, Schema,
    internal::{predicate::Predicate, random::StreamKey},
};

/// Sorted predicates, with at most one lower and one upper bound on a column.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conjunction(Vec<Predicate>);

impl Conjunction {
    pub fn predicates(&self) -> &[Predicate] {
        &self.0
    }

    /// The predicates of each condition as people read it. Only a set of levels has more than one.
    pub fn conditions(&self) -> impl Iterator<Item = &[Predicate]> {
        self.0.chunk_by(|a, b| (a.column, a.op, b.op) == (b.column, Op::NoneOf, Op::NoneOf))
    }

    /// This rule with a column's conditions replaced by a set, which has all its levels but these.
    pub fn and_none_of(&self, column: usize, levels: &[usize]) -> Self {
        let mut rule = self.without(|old| old.column == column);
        rule.0.extend(levels.iter().map(|&level| Predicate::other_than(column, level)));
        rule.0.sort_by_key(|predicate| predicate.key());
        rule
    }

    /// The conditions by name. A set lists the levels that it has or those that it lacks, whichever
    /// are fewer.
    pub fn named<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = Condition> + 'a {
        self.conditions().map(|predicates| {
            let column = &schema.columns()[predicates[0].column];
            let Some(levels) = column.levels().filter(|_| predicates[0].op == Op::NoneOf) else {
                return predicates[0].to_condition(schema);
            };
            let (kept, left_out): (Vec<_>, Vec<_>) = (0..levels.len())
                .partition(|&level| predicates.iter().all(|own| own.accepts(level as f64)));
            let names = |listed: Vec<usize>| listed.into_iter().map(|level| &levels[level]);
            match kept[..] {
                [only] => Condition::equals(column.name(), &*levels[only]),
                _ if kept.len() <= left_out.len() => Condition::one_of(column.name(), names(kept)),
                _ => Condition::none_of(column.name(), names(left_out)),
            }
        })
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
            (Op::Equals, Op::AtMost | Op::Above | Op::NoneOf) => weak.accepts(strong.operand),
            (op, Op::NotMissing) => op != Op::Missing,
            _ => strong == weak,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_conditions_hold_together_just_where_each_does() {
        let kinds = [Predicate::at_most, Predicate::above, Predicate::same_as];
        let mut all = Vec::from_iter(kinds.iter().flat_map(|kind| [kind(0, 1.0), kind(0, 2.0)]));
        all.extend([1, 2].map(|level| Predicate::other_than(0, level)));
        all.extend([Predicate::not_missing(0), Predicate::same_as(0, f64::NAN)]);
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let rule = Conjunction::from_iter([a, b]);
            for cell in [0.5, 1.0, 1.5, 2.0, 2.5, f64::NAN] {
                let holds = rule.predicates().iter().all(|predicate| predicate.accepts(cell));
                assert_eq!(holds, a.accepts(cell) && b.accepts(cell), "{a:?} {b:?} {cell}");
            }
        }
    }
}
