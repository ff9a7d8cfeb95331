//! Partial dependence, in one feature or two.

use xai_core::{
    Error, Result, Warning, WarningKind,
    internal::settings::require_between,
    review::{IndividualCurve, IntervalOver, Measure, PartialDependence},
};

use crate::{
    Sweep,
    axis::{Axis, MOST_POINTS},
    estimate::Estimate,
    occurrence::{self, Realism},
    sample::Sample,
    study::{FEW_ROWS, Study},
};

/// The most scores that are held at a time, unless one point needs more.
const SCORES_AT_ONCE: usize = 1 << 20;

/// Each combination of the values of one or two axes.
pub struct Points {
    pub columns: Vec<usize>,
    /// For each point, its cell in each of the columns.
    pub cells: Vec<Vec<f64>>,
}

impl Points {
    fn new(axes: &[Axis<'_>]) -> Result<Self> {
        let count = axes.iter().map(|axis| axis.points.len()).product();
        require_between("the number of grid points", count, 1, MOST_POINTS)?;
        let mut points = Self { columns: Vec::new(), cells: vec![Vec::new()] };
        for axis in axes {
            if axis.columns.iter().any(|column| points.columns.contains(column)) {
                return Err(Error::Schema(format!(
                    "{:?} and {:?} have a column in common, so they cannot be varied apart",
                    axes[0].name, axis.name
                )));
            }
            points.columns.extend(&axis.columns);
            let extend =
                |cells: Vec<f64>| axis.points.iter().map(move |own| [&cells, &own[..]].concat());
            points.cells = points.cells.into_iter().flat_map(extend).collect();
        }
        Ok(points)
    }

    #[inline]
    fn write(&self, point: usize, own: &[f64], row: &mut [f64]) {
        row.copy_from_slice(own);
        self.columns.iter().zip(&self.cells[point]).for_each(|(&column, &cell)| row[column] = cell);
    }
}

pub fn of(study: &Study<'_>, sweeps: &[Sweep]) -> Result<PartialDependence> {
    let (shared, settings) = (study.shared, study.settings);
    let most = match sweeps {
        [_] => settings.grid_points,
        _ => (settings.grid_points / 2).clamp(2, MOST_POINTS.isqrt() - 1),
    };
    let axes = sweeps.iter().map(|sweep| Axis::new(shared, sweep, most));
    let axes = axes.collect::<Result<Vec<_>>>()?;
    let points = Points::new(&axes)?;

    let from_trees = shared.forest.as_ref().map(|forest| forest.means(study, &points));
    let from_trees = from_trees.transpose()?.flatten();
    let curves = if axes.len() == 1 { settings.individual.min(shared.data.len()) } else { 0 };
    let (values, individual, sample) = match from_trees {
        Some(means) => {
            let exact =
                |all: &Vec<f64>| shared.outputs.iter().map(|&o| Measure::exact(all[o])).collect();
            (means.iter().map(exact).collect(), individual_curves(study, &points, curves)?, None)
        }
        None => {
            // Single rows' curves give way if they alone would keep the means from being exact.
            let affordable = study.affordable_rows(points.cells.len(), 0)?;
            let curves = curves.min(affordable.checked_sub(shared.data.len()).unwrap_or(curves));
            let individual = individual_curves(study, &points, curves)?;
            let (means, sample) = call_model(study, &points)?;
            (means, individual, Some(sample).filter(|sample| !sample.is_whole))
        }
    };

    let (rows_used, over) = match sample {
        Some(sample) => (sample.distinct_rows(), IntervalOver::ChoiceOfRows),
        None => (shared.data.len(), IntervalOver::Nothing),
    };
    let realism = occurrence::judge(shared, &points.columns, &points.cells);
    let mut result = PartialDependence::from_parts(
        axes.iter().map(Axis::grid).collect(),
        values,
        row_shares(study, &axes),
        realism.shares.clone(),
        individual,
        study.scope("partial-dependence", &[], rows_used, over),
    );
    let warnings = warnings(study, &axes, &result, &realism);
    result.scope.run.warnings.extend(warnings);
    Ok(result)
}

/// The means at each point, on as many rows as the budget allows. All points share those rows, so the
/// curve's shape is steadier than its level.
fn call_model(study: &Study<'_>, points: &Points) -> Result<(Vec<Vec<Measure>>, Sample)> {
    let (shared, count) = (study.shared, points.cells.len());
    let most = study.affordable_rows(count, shared.data.len().min(FEW_ROWS as usize))?;
    let sample = Sample::of(&shared.all_rows(), &shared.weights, most, study.key("dependence"));
    let (rows, mut means) = (sample.rows.len(), Vec::new());
    let at_once = (SCORES_AT_ONCE / rows / study.outputs().names().len()).max(1);
    for first in (0..count).step_by(at_once) {
        let scores = study.score_each(at_once.min(count - first) * rows, |index, row| {
            points.write(first + index / rows, &shared.data.row(sample.rows[index % rows]), row);
        })?;
        for scores in scores.axis_chunks_iter(ndarray::Axis(0), rows) {
            let mean = |&output: &usize| {
                let mean = Estimate::mean(scores.column(output).iter().copied(), &sample.weights);
                study.stated(match sample.is_whole {
                    true => Measure::exact(mean.value),
                    false => mean.widened(sample.to_rows).measure(),
                })
            };
            means.push(shared.outputs.iter().map(mean).collect());
        }
    }
    Ok((means, sample))
}

fn individual_curves(
    study: &Study<'_>,
    points: &Points,
    most: usize,
) -> Result<Vec<IndividualCurve>> {
    let (shared, count) = (study.shared, points.cells.len());
    let most = most.min(study.affordable_rows(count, 0)? / 2);
    // The key names no feature, so that every feature's curves are of the same rows.
    let key = study.key("individual");
    let mut rows = Sample::of(&shared.all_rows(), &shared.weights, most, key).rows;
    rows.dedup();
    let scores = study.score_each(rows.len() * count, |index, row| {
        points.write(index % count, &shared.data.row(rows[index / count]), row);
    })?;
    let curves = rows.iter().zip(scores.axis_chunks_iter(ndarray::Axis(0), count));
    let curves = curves.map(|(&row, scores)| {
        let each = scores.rows().into_iter();
        let values = each.map(|all| shared.outputs.iter().map(|&output| all[output]).collect());
        IndividualCurve::from_parts(shared.positions[row] as u64, values.collect())
    });
    Ok(curves.collect())
}

fn row_shares(study: &Study<'_>, axes: &[Axis<'_>]) -> Vec<f64> {
    let [first, second] = axes else { return axes[0].row_shares(study.shared) };
    let (across, down) = (first.nearest_points(), second.nearest_points());
    let mut sums = vec![0.0; first.points.len() * second.points.len()];
    let codes = first.distinct.codes.iter().zip(&second.distinct.codes);
    for ((&a, &b), weight) in codes.zip(&study.shared.weights) {
        if let Some((a, b)) = across[a as usize].zip(down[b as usize]) {
            sums[a * second.points.len() + b] += weight;
        }
    }
    let total: f64 = study.shared.weights.iter().sum();
    sums.iter().map(|sum| (sum / total).min(1.0)).collect()
}

fn warnings(
    study: &Study<'_>,
    axes: &[Axis<'_>],
    result: &PartialDependence,
    realism: &Realism,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let names = Vec::from_iter(axes.iter().map(|axis| &*axis.name)).join(" and ");
    if let Some(&point) = realism.unseen.first() {
        let last = &result.grids[axes.len() - 1].values;
        let mut values = last[point % last.len()].to_string();
        if let [first, _] = &result.grids[..] {
            values = format!("{} and {values}", first.values[point / last.len()]);
        }
        let message =
            format!("the data has no value of {names} like {values}, which is on the grid");
        warnings.push(Warning::new(WarningKind::UnseenValue, message));
    }
    if realism.unseen.len() < result.values.len() {
        let (what, share) =
            (format!("the partial dependence on {names}"), result.unrealistic_share());
        warnings.extend(occurrence::warning(study.shared, &what, share, realism.culprit));
    }
    warnings
}
