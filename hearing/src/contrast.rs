//! Tells a new note's partials from what earlier notes left behind.

use crate::Sound;
use crate::harmonics::Series;
use crate::sound::QUIET;
use crate::spectrum::{Partial, Spectrum, cents_between, strongest};

/// A partial is the new note's when it is this many times louder than before.
const NEW: f64 = 2.0;
/// Partials weaker than this share of the strongest are ignored.
const FAINT: f64 = 0.04;
/// Two periods of C2: the least that shows how loud a tail still is.
const LAST_MOMENT_MS: f64 = 30.0;

/// The spectra on either side of a moment.
pub(crate) struct Contrast {
    before: Spectrum,
    pub after: Spectrum,
    pub from_quiet: bool,
}

impl Contrast {
    pub fn of(sound: &Sound, before_ends_ms: f64, after_starts_ms: f64, window_ms: f64) -> Self {
        // A reverberant tail swells and fades, so one look at it could catch a trough.
        let earlier = |windows: f64| Spectrum::of(sound, before_ends_ms - windows * window_ms, window_ms);
        let last_level = sound.level(before_ends_ms - LAST_MOMENT_MS, before_ends_ms);
        Self {
            // However loud a note was, it is out of the way once it has been damped.
            before: earlier(1.0).max(earlier(1.5)).max(earlier(2.0)).capped(3.0 * f64::from(last_level)),
            from_quiet: last_level < QUIET,
            after: Spectrum::of(sound, after_starts_ms, window_ms),
        }
    }

    pub fn new_partials(&self) -> Vec<Partial> {
        let mut partials = self.after.partials();
        partials.retain(|partial| partial.amplitude > f64::from(QUIET).max(NEW * self.before.around(partial.hz)));
        let least = strongest(partials.iter().copied()).map_or(0.0, |loudest| FAINT * loudest.amplitude);
        partials.retain(|partial| partial.amplitude >= least);
        partials
    }

    /// The fundamental as the least disturbed low harmonic gives it, and by how many cents that may be off.
    pub fn fundamental(&self, series: &Series, loudest: Partial) -> Option<(f64, f64)> {
        let estimates = series.harmonics.iter().take(5).map(|&(number, partial)| {
            let disturbance = self.before.around(partial.hz) + 0.01 * loudest.amplitude;
            let pull_hz = self.after.resolution_hz * disturbance / partial.amplitude;
            let stretch_cents = 0.4 * f64::from(number * number - 1);
            (partial.hz / f64::from(number), cents_between(partial.hz, partial.hz + pull_hz) + stretch_cents)
        });
        estimates.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Whether earlier sound could have made the series, or hidden the rest of a lower note's.
    pub fn could_mislead(&self, series: &Series, hz: f64, loudest: Partial) -> bool {
        let is_swell = strongest(self.after.partials()).is_some_and(|top| loudest.amplitude < 0.3 * top.amplitude);
        let could_hide = |hz: f64, share: f64| {
            let earlier = self.before.around(hz);
            earlier + self.after.around(hz).min(NEW * earlier) > share * loudest.amplitude
        };
        let hides_lower_note = (2..=8).map(f64::from).any(|divisor| {
            let share = 0.12 * divisor;
            could_hide(hz / divisor, share) || (divisor <= 3.0 && could_hide(hz + hz / divisor, 4.0 * share))
        });
        // A faint partial under the rest decides the octave, so it must owe nothing to a tail.
        let rests_on_tail = series.harmonics.first().is_some_and(|&(_, lowest)| {
            let is_suspect = self.before.around(lowest.hz) > 0.15 * lowest.amplitude || !series.has_all(&[2, 3, 5]);
            !self.from_quiet && lowest.amplitude < 0.5 * loudest.amplitude && is_suspect
        });
        is_swell || hides_lower_note || rests_on_tail
    }
}
