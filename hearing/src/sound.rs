//! Mono samples placed on a clock.

/// The level under which sound counts as none: 66 dB below full scale.
pub(crate) const QUIET: f32 = 5e-4;

/// A stretch of mono sound, with silence before and after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// When the first sample sounded.
    pub start_ms: f64,
    /// Samples a second.
    pub sample_rate: u32,
    /// Full scale is -1 to 1.
    pub samples: Vec<f32>,
}

impl Sound {
    /// The root mean square between two times.
    pub fn level(&self, from_ms: f64, to_ms: f64) -> f32 {
        let samples = self.excerpt(from_ms, to_ms - from_ms);
        let energy: f64 = samples.iter().map(|&sample| f64::from(sample).powi(2)).sum();
        (energy / samples.len().max(1) as f64).sqrt() as f32
    }

    /// Whether nothing is to be heard between two times.
    pub fn is_quiet(&self, from_ms: f64, to_ms: f64) -> bool {
        self.level(from_ms, to_ms) < QUIET
    }

    /// When the last sample ends.
    pub fn end_ms(&self) -> f64 {
        self.start_ms + self.duration_ms()
    }

    pub(crate) fn duration_ms(&self) -> f64 {
        self.samples.len() as f64 / self.samples_per_ms()
    }

    pub(crate) fn samples_per_ms(&self) -> f64 {
        f64::from(self.sample_rate) / 1000.0
    }

    /// How many samples last `ms`.
    pub(crate) fn count(&self, ms: f64) -> usize {
        (ms * self.samples_per_ms()).round() as usize
    }

    pub(crate) fn excerpt(&self, from_ms: f64, length_ms: f64) -> Vec<f32> {
        let first = ((from_ms - self.start_ms) * self.samples_per_ms()).round() as isize;
        (0..self.count(length_ms))
            .map(|offset| offset.checked_add_signed(first).and_then(|index| self.samples.get(index)))
            .map(|sample| sample.copied().unwrap_or(0.0))
            .collect()
    }
}
