//! Running a loop with the widest vectors that the processor has.
//!
//! The loops are plain Rust, compiled once for each instruction set. Rust neither reorders nor
//! fuses floating-point operations, so every copy gives the same bits.

use multiversion::multiversion;

pub use crate::network::exponential::exp as exp_of_negative;

/// Which copy of a loop runs.
#[derive(Debug, Clone, Copy)]
pub enum Instructions {
    /// The best that this processor has.
    Widest,
    /// What a processor without the extensions runs. Tests compare the two.
    Portable,
}

impl Instructions {
    /// Only what is inlined into `work` is compiled again, so it and all that it calls in a loop
    /// must be `#[inline(always)]`.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Widest => widest(work),
            Self::Portable => work(),
        }
    }
}

#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi2+popcnt",
    "x86_64+avx2+bmi2+popcnt"
))]
fn widest<T, F: FnOnce() -> T>(work: F) -> T {
    work()
}

/// As [`std::array::from_fn`], which is not always inlined and then misses the wider vectors.
#[inline(always)]
pub fn from_fn<const N: usize>(number: impl Fn(usize) -> f64) -> [f64; N] {
    let mut numbers = [0.0; N];
    for (index, place) in numbers.iter_mut().enumerate() {
        *place = number(index);
    }
    numbers
}
