//! The rescale rule, slowly. It carries each column's share of each unit's change forwards, for one
//! reference row at a time, where the explainer carries multipliers backwards for several.

use xai_shap::{
    Network, Table, TreeLink,
    ndarray::{Array1, Array2, Axis, aview1},
};

/// Columns × raw sums.
pub fn shares(network: &Network, row: &[f64], reference: &Table) -> Array2<f64> {
    let each = reference.rows().map(|other| against(network, row, other.cells()));
    each.reduce(|sum, shares| sum + shares).unwrap() / reference.len() as f64
}

fn against(network: &Network, row: &[f64], other: &[f64]) -> Array2<f64> {
    let mut both = [row, other].map(|cells| aview1(cells).to_owned());
    let mut shares = Array2::from_diag(&(&both[0] - &both[1]));
    for layer in network.layers() {
        let before = both.map(|inputs| inputs.dot(&layer.weights()) + aview1(layer.biases()));
        both = before.clone().map(|sums| sums.mapv(|sum| layer.activation().apply(sum)));
        shares = shares.dot(&layer.weights()) * ratio(&both, &before);
    }
    let outputs = both.clone().map(|mut sums| {
        network.link().apply(sums.as_slice_mut().unwrap());
        sums
    });
    if network.link() != TreeLink::Softmax {
        return shares * ratio(&outputs, &both);
    }
    let slopes = ratio(&outputs, &outputs.clone().map(|p| p.mapv(f64::ln)));
    let of_total = shares.dot(&slopes) / slopes.sum();
    (shares - of_total.insert_axis(Axis(1))) * slopes
}

/// Where nothing changed, as behind units that are all switched off, there is nothing to share.
fn ratio(after: &[Array1<f64>; 2], before: &[Array1<f64>; 2]) -> Array1<f64> {
    ((&after[0] - &after[1]) / (&before[0] - &before[1])).mapv(|x| if x.is_nan() { 0.0 } else { x })
}
