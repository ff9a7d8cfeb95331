//! Accumulated local effects.
//!
//! A *step* leads from one point of the grid to the next. Its size is the mean change in output when the
//! rows that lie there are moved across it. A number lies in one step, and a level in the two beside it.

use ndarray::Array2;
use xai_core::{
    Error, Result, Stop, Warning, WarningKind,
    internal::weights::effective_rows,
    review::{AccumulatedEffects, IntervalOver, Measure},
};

use crate::{
    Sweep,
    axis::Axis,
    estimate::{self, Estimate},
    level_order, occurrence,
    sample::{Sample, allot},
    study::Study,
};

/// With fewer rows in a step, its error cannot be judged.
const FEW_IN_A_STEP: f64 = 5.0;

/// A row that lies on the grid.
struct Placed {
    row: usize,
    /// Where it lies: 2.5 is halfway between the points 2 and 3.
    place: f64,
}

pub fn of(study: &Study<'_>, sweep: &Sweep) -> Result<AccumulatedEffects> {
    let shared = study.shared;
    let axis = axis_of(study, sweep)?;
    let placed = place_rows(&axis);
    let members = rows_of_steps(&axis, &placed)?;

    let sizes = Vec::from_iter(members.iter().map(Vec::len));
    let least = sizes.iter().map(|&size| size.min(FEW_IN_A_STEP as usize)).sum();
    let allotted = allot(&sizes, study.affordable_rows(2, least)?);
    let sample = |step: usize| {
        let key = study.key("accumulated").with(step as u64);
        Sample::of(&members[step], &shared.weights, allotted[step], key)
    };
    let steps = Vec::from_iter((0..members.len()).map(sample));
    let moves = steps
        .iter()
        .enumerate()
        .flat_map(|(step, own)| own.rows.iter().map(move |&row| (step, row)));
    let moves = Vec::from_iter(moves);
    let scores = study.score_each(2 * moves.len(), |index, cells| {
        let (step, row) = moves[index / 2];
        cells.copy_from_slice(&shared.data.row(row));
        axis.set(step + index % 2, cells);
    })?;

    let curves =
        shared.outputs.iter().map(|&output| curve(study, &placed, &steps, &scores, output));
    let curves = Vec::from_iter(curves);
    let values = (0..axis.points.len()).map(|point| curves.iter().map(|own| own[point]).collect());
    let mut used = Vec::from_iter(moves.iter().map(|&(_, row)| row));
    used.sort_unstable();
    used.dedup();
    let mut scope = study.scope("accumulated-effects", &[], used.len(), IntervalOver::Population);
    // Rows that lie off the grid play no part, whatever the budget.
    scope.rows = placed.len() as u64;
    if steps.iter().all(|step| step.is_whole) {
        (scope.rows_used, scope.run.stop) = (scope.rows, Stop::Finished);
    }
    // Where another column fixes the feature's value, even the nearest value makes a row impossible.
    let (share, culprit) = occurrence::judge_moves(shared, &axis.columns, &axis.points, &steps);
    let what = format!("the curve of the accumulated effects of {}", axis.name);
    scope.run.warnings.extend(occurrence::warning(shared, &what, share, culprit));
    scope.run.warnings.extend(thin_step_warning(&axis, &steps));
    Ok(AccumulatedEffects::from_parts(
        axis.grid(),
        values.collect(),
        row_shares(&placed, &shared.weights, axis.points.len()),
        scope,
    ))
}

/// For each point, the share of all the rows that lie on the grid and are nearest to it.
fn row_shares(placed: &[Placed], weights: &[f64], points: usize) -> Vec<f64> {
    let (mut sums, total) = (vec![0.0; points], weights.iter().sum::<f64>());
    placed.iter().for_each(|own| sums[(own.place - 0.5).ceil() as usize] += weights[own.row]);
    sums.iter().map(|sum| (sum / total).min(1.0)).collect()
}

fn axis_of<'a>(study: &Study<'a>, sweep: &Sweep) -> Result<Axis<'a>> {
    let mut axis = Axis::new(study.shared, sweep, study.settings.grid_points)?;
    match (sweep.values.is_some(), axis.is_ordered) {
        (false, true) => axis.points.retain(|cells| cells[0].is_finite()),
        (false, false) => level_order::put_similar_together(study.shared, &mut axis),
        (true, true) => {
            let are_finite = axis.points.iter().all(|cells| cells[0].is_finite());
            if !are_finite || !axis.points.is_sorted_by(|a, b| a[0] < b[0]) {
                return Err(Error::Schema(format!(
                    "the grid of {:?} must have finite numbers in ascending order",
                    axis.name
                )));
            }
        }
        (true, false) => {}
    }
    if axis.points.len() < 2 {
        let cause =
            format!("{:?} needs at least two values to have accumulated effects", axis.name);
        return Err(Error::Unsupported(cause));
    }
    Ok(axis)
}

fn place_rows(axis: &Axis<'_>) -> Vec<Placed> {
    let place_number = |&cell: &f64| {
        let above = axis.points.partition_point(|cells| cells[0] < cell);
        let high = axis.points.get(above)?[0];
        if high == cell {
            return Some(above as f64);
        }
        let low = axis.points[above.checked_sub(1)?][0];
        // Rounding must not carry a row down into the step before.
        let start = (above - 1) as f64;
        Some((start + (cell / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).max(start.next_up()))
    };
    let places: Vec<Option<f64>> = match axis.is_ordered {
        true => axis.distinct.values.iter().map(place_number).collect(),
        false => axis.nearest_points().iter().map(|point| point.map(|at| at as f64)).collect(),
    };
    let codes = axis.distinct.codes.iter().enumerate();
    codes.filter_map(|(row, &code)| Some(Placed { row, place: places[code as usize]? })).collect()
}

fn rows_of_steps(axis: &Axis<'_>, placed: &[Placed]) -> Result<Vec<Vec<usize>>> {
    let mut steps = vec![Vec::new(); axis.points.len() - 1];
    for &Placed { row, place } in placed {
        let above = place.ceil() as usize;
        steps[above.saturating_sub(1)].push(row);
        if !axis.is_ordered && (1..steps.len()).contains(&above) {
            steps[above].push(row);
        }
    }
    match steps.iter().position(Vec::is_empty) {
        Some(step) => Err(Error::Schema(format!(
            "no row has {}, so that step has no local effect; leave a value out of the grid",
            describe_step(axis, step)
        ))),
        None => Ok(steps),
    }
}

fn describe_step(axis: &Axis<'_>, step: usize) -> String {
    let [from, to] = [step, step + 1].map(|point| axis.value(&axis.points[point]));
    match axis.is_ordered {
        true => format!("{} between {from} and {to}", axis.name),
        false => format!("{} of {from} or {to}", axis.name),
    }
}

/// One output's effect at each point. `scores` has both ends of each move, step by step.
fn curve(
    study: &Study<'_>,
    placed: &[Placed],
    steps: &[Sample],
    scores: &Array2<f64>,
    output: usize,
) -> Vec<Measure> {
    let (all_weights, scores) = (&study.shared.weights, scores.column(output));
    let (mut first, mut heights, mut influences) = (0, vec![0.0], Vec::new());
    for (step, Sample { rows, weights, .. }) in steps.iter().enumerate() {
        let changes = (first..first + rows.len()).map(|at| scores[2 * at + 1] - scores[2 * at]);
        let size = estimate::mean(changes.clone(), weights);
        let effective = effective_rows(weights.iter().copied()).max(2.0);
        let factor = (effective / (effective - 1.0)).sqrt() / weights.iter().sum::<f64>();
        let own = changes.zip(weights).map(|(change, weight)| factor * weight * (change - size));
        influences.push(Vec::from_iter(own));
        heights.push(heights[step] + size);
        first += rows.len();
    }

    // The curve is centred on the rows' mean height. That mean holds each step as far as rows have
    // passed it, and has an error of its own.
    let weights = Vec::from_iter(placed.iter().map(|own| all_weights[own.row]));
    let height_at = |own: &Placed| {
        let step = (own.place as usize).min(steps.len() - 1);
        heights[step] + (own.place - step as f64) * (heights[step + 1] - heights[step])
    };
    let (centre, total) =
        (estimate::mean(placed.iter().map(height_at), &weights), weights.iter().sum::<f64>());
    let mut of_rows = vec![0.0; all_weights.len()];
    for (own, weight) in placed.iter().zip(&weights) {
        of_rows[own.row] = weight / total * (centre - height_at(own));
    }
    let add_step = |of_rows: &mut [f64], step: usize, factor: f64| {
        let each = steps[step].rows.iter().zip(&influences[step]);
        each.for_each(|(&row, influence)| of_rows[row] += factor * influence);
    };
    for step in 0..steps.len() {
        let passed = placed.iter().map(|own| (own.place - step as f64).clamp(0.0, 1.0));
        add_step(&mut of_rows, step, -estimate::mean(passed, &weights));
    }
    let at_point = |(point, height): (usize, &f64)| {
        point.checked_sub(1).into_iter().for_each(|step| add_step(&mut of_rows, step, 1.0));
        let influences = placed.iter().map(|own| of_rows[own.row]);
        study.stated(Estimate::of_influences(height - centre, influences).measure())
    };
    heights.iter().enumerate().map(at_point).collect()
}

fn thin_step_warning(axis: &Axis<'_>, steps: &[Sample]) -> Option<Warning> {
    let is_thin = |step: &Sample| effective_rows(step.weights.iter().copied()) < FEW_IN_A_STEP;
    let message = format!(
        "fewer than {FEW_IN_A_STEP} rows have {}, so the accumulated effects beyond that \
         step are less certain than their intervals say",
        describe_step(axis, steps.iter().position(is_thin)?)
    );
    Some(Warning::new(WarningKind::FewSamples, message))
}
