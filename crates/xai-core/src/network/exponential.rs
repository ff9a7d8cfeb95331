//! The exponential of a number that is not above 0, in plain arithmetic.
//!
//! A loop that calls the system's `exp` cannot use vector instructions, and a network with sigmoid
//! or tanh units would spend most of its time there.

/// Anything lower counts as this. Its exponential is about the smallest normal number.
const LOWEST: f64 = -708.0;

/// ln 2 in two parts. The first ends in enough zeros for its multiples to be exact.
const LN_2: [f64; 2] = [6.931_471_803_691_238e-1, 1.908_214_929_270_587_7e-10];

/// Adding this rounds a number to a whole one, which is left in the lowest bits of the sum.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// 1/1!, 1/2! and so on. The first term left out is below the rounding of the result.
const TAYLOR: [f64; 13] = {
    let (mut terms, mut factorial, mut index) = ([0.0; 13], 1.0, 0);
    while index < terms.len() {
        factorial *= (index + 1) as f64;
        terms[index] = 1.0 / factorial;
        index += 1;
    }
    terms
};

/// eˣ.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (power, excess) = split(x);
    power * excess + power
}

/// eˣ − 1, which keeps its digits near 0.
#[inline(always)]
pub(super) fn exp_m1(x: f64) -> f64 {
    let (power, excess) = split(x);
    power * excess + (power - 1.0)
}

/// A power of 2 and a small excess, such that eˣ = power · (1 + excess).
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    let x = if x < LOWEST { LOWEST } else { x };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let exponent = rounded - ROUNDER;
    let rest = (x - exponent * LN_2[0]) - exponent * LN_2[1];
    let mut excess = 0.0;
    let mut index = TAYLOR.len();
    while index > 0 {
        index -= 1;
        excess = (excess + TAYLOR[index]) * rest;
    }
    (f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52), excess)
}
