//! From beats to milliseconds.

use crate::music::Beats;

/// The tempo of music that names none, and of any music before its first tempo mark.
pub(crate) const DEFAULT_BPM: f64 = 120.0;

/// Quarter notes a minute, from a beat onwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tempo {
    pub beat: Beats,
    pub bpm: f64,
}

/// Each tempo with the millisecond at which it begins; the first is at beat 0.
pub(crate) struct TempoMap(Vec<(Tempo, f64)>);

impl TempoMap {
    /// Of two tempos at one beat the later in `tempos` holds. `unnamed_bpm` applies only if there are none.
    pub fn new(mut tempos: Vec<Tempo>, unnamed_bpm: Option<f64>) -> TempoMap {
        let bpm = unnamed_bpm.filter(|_| tempos.is_empty()).unwrap_or(DEFAULT_BPM);
        tempos.sort_by(|a, b| a.beat.total_cmp(&b.beat));
        let mut current = (Tempo { beat: 0.0, bpm }, 0.0);
        let mut stretches = vec![current];
        for tempo in tempos {
            current = (tempo, ms_within(current, tempo.beat));
            stretches.push(current);
        }
        TempoMap(stretches)
    }

    pub fn ms_at(&self, beat: Beats) -> f64 {
        let begun = self.0.partition_point(|(tempo, _)| tempo.beat <= beat);
        ms_within(self.0[begun.saturating_sub(1)], beat)
    }
}

fn ms_within((tempo, start_ms): (Tempo, f64), beat: Beats) -> f64 {
    start_ms + (beat - tempo.beat) * 60_000.0 / tempo.bpm
}
