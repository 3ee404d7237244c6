//! Band-limited reading between samples.

use std::f64::consts::PI;
use std::sync::LazyLock;

const REACH: usize = 16;
const PHASES: usize = 2048;

/// A Hann-windowed sinc for each fraction of a sample.
static KERNELS: LazyLock<Vec<[f32; 2 * REACH]>> = LazyLock::new(|| {
    let weight = |distance: f64| {
        let sinc = if distance == 0.0 { 1.0 } else { (PI * distance).sin() / (PI * distance) };
        (sinc * (0.5 + 0.5 * (PI * distance / REACH as f64).cos())) as f32
    };
    (0..PHASES)
        .map(|phase| std::array::from_fn(|tap| weight(tap as f64 + 1.0 - REACH as f64 - phase as f64 / PHASES as f64)))
        .collect()
});

/// The signal's value at a fractional index. It filters nothing out, so it serves only to raise a rate.
pub(crate) fn value_at(samples: &[f32], position: f64) -> f32 {
    let steps = (position * PHASES as f64).round() as usize;
    let (end, kernel) = (steps / PHASES + REACH + 1, &KERNELS[steps % PHASES]);
    let nearby = samples.iter().skip(end.saturating_sub(kernel.len()));
    nearby.zip(&kernel[kernel.len().saturating_sub(end)..]).map(|(sample, weight)| sample * weight).sum()
}
