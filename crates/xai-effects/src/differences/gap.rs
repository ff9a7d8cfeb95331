//! The gap in mean output between groups of rows.

use xai_core::{
    Explainer, Result,
    internal::{settings::require, weights::effective_rows},
    review::{Breakdown, Group, GroupGap, IntervalOver, Scope},
};

use super::{
    Grouping,
    grouping::Members,
    parts::{self, Part},
    shares::{Shares, room_for_rows},
};
use crate::{
    estimate::{self, Estimate},
    sample::{Sample, allot, weights_of},
    study::{Study, few_rows_warning},
};

/// A sample of fewer rows than this cannot show its own error.
pub const FEWEST_EXPLAINED: usize = 10;

/// What the model says of one group.
struct Profile {
    group: Group,
    means: Vec<Estimate>,
    weights: Vec<f64>,
}

impl Profile {
    fn new(study: &Study<'_>, members: &Members, classes: Option<&[usize]>) -> Result<Self> {
        let (scores, outputs, rows) = (study.scores()?, &study.shared.outputs, &members.rows);
        let weights = weights_of(rows, &study.shared.weights);
        let mean = |&output: &usize| {
            Estimate::mean(rows.iter().map(|&row| scores[[row, output]]), &weights)
        };
        let means = Vec::from_iter(outputs.iter().map(mean));
        let share =
            |&output: &usize| {
                let classes = classes?;
                Some(study.stated(estimate::share(
                    rows.iter().map(|&row| classes[row] == output),
                    &weights,
                )))
            };
        let group = Group::from_parts(
            members.name.clone(),
            rows.len() as u64,
            means.iter().map(|mean| study.stated(mean.measure())).collect(),
            outputs.iter().filter_map(share).collect(),
        );
        Ok(Self { group, means, weights })
    }
}

pub fn overall(study: &Study<'_>) -> Result<(Group, Scope)> {
    let all = Members { name: "all rows".into(), rows: study.shared.all_rows() };
    let profile = Profile::new(study, &all, study.decisions()?.as_deref())?;
    let mut scope = study.scope("review", &[], all.rows.len(), IntervalOver::Population);
    scope.run.warnings.extend(few_rows_warning("the review", &profile.weights));
    Ok((profile.group, scope))
}

/// A sample of each of these `sets` of rows, with at most `most_rows` in all.
pub fn samples(study: &Study<'_>, sets: &[&[usize]], most_rows: usize) -> Result<Vec<Sample>> {
    let sizes = Vec::from_iter(sets.iter().map(|rows| rows.len()));
    let least: usize = sizes.iter().map(|&size| size.min(FEWEST_EXPLAINED)).sum();
    let allowed = format_args!("at least {least} for this; raise the budget");
    require(most_rows >= least, "the number of rows that can be explained", most_rows, allowed)?;
    let allotted = allot(&sizes, most_rows.min(room_for_rows(study).max(least)));
    let sample = |(set, most): (usize, usize)| {
        Sample::of(
            sets[set],
            &study.shared.weights,
            most,
            study.key("differences").with(set as u64),
        )
    };
    Ok(allotted.into_iter().enumerate().map(sample).collect())
}

pub fn gaps(
    study: &Study<'_>,
    grouping: &Grouping,
    explainer: &dyn Explainer,
    most_rows: usize,
) -> Result<Vec<GroupGap>> {
    let (members, classes) = (grouping.members(study.shared)?, study.decisions()?);
    let profiles = members.iter().map(|own| Profile::new(study, own, classes.as_deref()));
    let profiles = profiles.collect::<Result<Vec<_>>>()?;
    let samples =
        samples(study, &Vec::from_iter(members.iter().map(|own| &own.rows[..])), most_rows)?;
    let explained = Vec::from_iter(samples.iter().flat_map(|sample| sample.rows.iter().copied()));
    let shares = Shares::of(study, explainer, &explained)?;
    study.charge(shares.model_rows);

    let outputs = 0..study.shared.outputs.len();
    let mean_shares = |group: usize| {
        Vec::from_iter(outputs.clone().map(|output| {
            let part = |row, feature| {
                let (value, error) = shares.get(row, feature, output);
                Part { value, error }
            };
            let mut total = profiles[group].means[output];
            total.value -= shares.bases[output];
            let entry = |row: usize| (shares.entry_of_row[row], 0);
            parts::means(&samples[group], total, shares.features.len(), part, entry)
        }))
    };
    let (against, against_shares) = (&profiles[0], mean_shares(0));

    let gap_of = |group: usize| {
        let (own, own_shares) = (&profiles[group], mean_shares(group));
        let used = samples[0].distinct_rows() + samples[group].distinct_rows();
        let settings: [(_, &dyn ToString); 1] = [("shapley_values", &shares.method)];
        let mut scope = study.scope("group-gap", &settings, used, IntervalOver::Population);
        scope.rows = own.group.rows + against.group.rows;
        if scope.rows == scope.rows_used {
            scope.run.stop = xai_core::Stop::Finished;
        }
        for side in [group, 0] {
            let what = format!("the figure for {} = {}", grouping.name, members[side].name);
            let few = few_rows_warning(&what, &profiles[side].weights);
            scope
                .run
                .warnings
                .extend(few.or_else(|| few_rows_warning(&what, &samples[side].weights)));
        }
        scope.run.warnings.extend_from_slice(&shares.warnings);

        // A few rows that happen to be alike must not borrow the larger group's certainty.
        let [rows, other_rows] =
            [own, against].map(|side| effective_rows(side.weights.iter().copied()));
        let less = |(own, other): (&Estimate, &Estimate)| {
            study.stated(own.plus(-1.0, *other).judged_from(rows.min(other_rows)).measure())
        };
        let breakdown = |output: usize| {
            let each = own_shares[output].iter().zip(&against_shares[output]).map(less);
            let total = less((&own.means[output], &against.means[output]));
            let features = parts::ranked(&shares.features, each);
            Breakdown::from_parts(scope.outputs[output].clone(), total, None, features)
        };
        let gaps = outputs.clone().map(breakdown).collect();
        let decisions = own.group.decisions.iter().zip(&against.group.decisions);
        let decisions =
            decisions.map(|(&own, &other)| estimate::gap_of_shares(own, other)).collect();
        let groups = [own.group.clone(), against.group.clone()];
        GroupGap::from_parts(grouping.name.clone(), groups, gaps, decisions, scope)
    };
    Ok((1..members.len()).map(gap_of).collect())
}
