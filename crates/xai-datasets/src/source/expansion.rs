//! The limit on how far a compressed file may expand.

use crate::ReadError;

/// Real tables seldom shrink to less than a fiftieth, and a file of one repeated byte to a thousandth.
const MOST_TIMES: u64 = 250;
/// Below this size, any table is quick to read.
const ALWAYS_ALLOWED_BYTES: u64 = 64 << 20;

/// Refuses `packed` bytes that stand for too many `unpacked` ones. The message ends in the `advice`.
pub fn check(packed: u64, unpacked: u64, advice: &str) -> Result<(), ReadError> {
    if unpacked <= ALWAYS_ALLOWED_BYTES.max(packed.saturating_mul(MOST_TIMES)) {
        return Ok(());
    }
    let cause = format!("it expands past the limit of {MOST_TIMES} times its size; {advice}");
    Err(ReadError::new(cause, &[]))
}
