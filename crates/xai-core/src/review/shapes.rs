//! Whether a finding's lists have matching lengths, so that its views may index them freely.

use super::{
    AccumulatedEffects, Finding, Grid, Group, GroupGap, ModelChange, PartialDependence, Review,
    Scope,
};

pub(super) fn fit(finding: &Finding) -> bool {
    match finding {
        Finding::PartialDependence(own) => dependence_fits(own),
        Finding::AccumulatedEffects(own) => effects_fit(own),
        Finding::Importance(own) => has_outputs(&own.scope),
        Finding::InteractionStrength(own) => has_outputs(&own.scope),
        Finding::GroupGap(own) => gap_fits(own),
        Finding::ModelChange(own) => change_fits(own),
        Finding::Review(own) => review_fits(own),
    }
}

fn has_outputs(scope: &Scope) -> bool {
    !scope.outputs.is_empty()
}

fn grid_fits(grid: &Grid) -> bool {
    !grid.values.is_empty() && [0, grid.values.len()].contains(&grid.positions.len())
}

fn is_matrix<T>(values: &[Vec<T>], points: usize, scope: &Scope) -> bool {
    has_outputs(scope)
        && values.len() == points
        && values.iter().all(|point| point.len() == scope.outputs.len())
}

fn dependence_fits(own: &PartialDependence) -> bool {
    let points = own.values.len();
    let of_grids =
        own.grids.iter().try_fold(1_usize, |all, grid| all.checked_mul(grid.values.len()));
    (1..=2).contains(&own.grids.len())
        && own.grids.iter().all(grid_fits)
        && of_grids == Some(points)
        && is_matrix(&own.values, points, &own.scope)
        && [own.row_shares.len(), own.unrealistic_shares.len()] == [points; 2]
        && own.individual.iter().all(|curve| is_matrix(&curve.values, points, &own.scope))
}

fn effects_fit(own: &AccumulatedEffects) -> bool {
    let points = own.grid.values.len();
    grid_fits(&own.grid)
        && is_matrix(&own.values, points, &own.scope)
        && own.row_shares.len() == points
}

fn group_fits(group: &Group, scope: &Scope) -> bool {
    let outputs = scope.outputs.len();
    outputs > 0 && group.means.len() == outputs && [0, outputs].contains(&group.decisions.len())
}

fn gap_fits(own: &GroupGap) -> bool {
    let fits = |group: &Group| {
        group_fits(group, &own.scope) && group.decisions.len() == own.decision_gaps.len()
    };
    own.groups.iter().all(fits) && own.gaps.len() == own.scope.outputs.len()
}

fn change_fits(own: &ModelChange) -> bool {
    has_outputs(&own.scope)
        && [own.mean_changes.len(), own.sizes.len()] == [own.scope.outputs.len(); 2]
}

fn review_fits(own: &Review) -> bool {
    group_fits(&own.overall, &own.scope)
        && own.importance.iter().all(|importance| has_outputs(&importance.scope))
        && has_outputs(&own.interaction_strength.scope)
        && own.partial_dependence.iter().all(dependence_fits)
        && own.accumulated_effects.iter().all(effects_fit)
        && own.group_gaps.iter().all(gap_fits)
        && own.model_change.iter().all(change_fits)
}
