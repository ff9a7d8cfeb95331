//! The check that a network which was read is the function that ONNX Runtime computes.

use xai_core::{
    Error, Model, Network, Result, Scale, Table, TreeLink,
    internal::{batch::require_reference, forward::require_present},
    predict,
};

/// How far the answers may differ, as a share of an output's range over the rows. The runtime works
/// in 32 bits, and loses some of those where a network's large sums cancel.
const OF_RANGE: f64 = 1e-3;

/// What is allowed besides, as a share of the largest answer, for an output that hardly varies.
const OF_SIZE: f64 = 1e-5;

pub(in crate::import::onnx) fn require_agreement(
    network: &Network,
    runtime: &(impl Model + Sync),
    reference: &Table,
) -> Result<()> {
    require_reference(reference)?;
    let rows = reference.aligned_to(network.schema())?;
    require_present(network, &rows)?;
    let (ours, theirs) = (predict(network, &rows)?, predict(runtime, &rows)?);
    let (ours, theirs, outputs) = (ours.scores(), theirs.scores(), network.outputs());
    // The runtime's sigmoid is only accurate beside 1, however small its result is.
    let is_bounded =
        outputs.scale() == Scale::Probability || matches!(network.link(), TreeLink::Sigmoid { .. });
    for (output, name) in outputs.names().iter().enumerate() {
        let (ours, theirs) = (ours.column(output), theirs.column(output));
        let least = theirs.fold(f64::INFINITY, |least, &score| least.min(score));
        let most = theirs.fold(f64::NEG_INFINITY, |most, &score| most.max(score));
        let size = if is_bounded { 1.0 } else { most.max(-least) };
        let allowed = OF_RANGE * (most - least) + OF_SIZE * size;
        if let Some(row) = (0..rows.len()).find(|&row| (ours[row] - theirs[row]).abs() > allowed) {
            return Err(Error::Unsupported(format!(
                "the network that was read from the ONNX graph gives {:.6} for {name:?} in \
                 reference row {row}, where ONNX Runtime gives {:.6}, so it is not used; the \
                 graph may lose too many digits in 32 bits",
                ours[row], theirs[row]
            )));
        }
    }
    Ok(())
}
