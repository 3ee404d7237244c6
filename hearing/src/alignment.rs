//! Which onset belongs to which key.

use crate::Sound;
use crate::onset::{APART_MS, Start, starts};

/// How many strikes vote on the usual latency.
const VOTERS: usize = 32;
/// Latencies this close count as the same. A page's sound starts at the next audio buffer, so it varies by as much.
const WOBBLE_MS: f64 = 15.0;

/// When the sound of each key began, if it did within `max_latency_ms`. `key_times_ms` must rise.
///
/// Keys within 18 ms of a chord's first share its onset. The latency may be longer than the time between keys, but
/// a sound that strays from the usual latency by over half of that time is not taken for the key's.
pub fn onsets(sound: &Sound, key_times_ms: &[f64], max_latency_ms: f64) -> Vec<Option<f64>> {
    let (mut chords, mut rest) = (Vec::new(), key_times_ms);
    while let Some(first_ms) = rest.first() {
        let (chord, later) = rest.split_at(rest.partition_point(|key_ms| key_ms - first_ms < APART_MS as f64).max(1));
        chords.push(chord);
        rest = later;
    }
    let strikes: Vec<f64> = chords.iter().map(|chord| chord[0]).collect();
    let Some(latency_ms) = usual_latency(sound, &strikes, max_latency_ms) else {
        return vec![None; key_times_ms.len()];
    };

    let onset_of = |index: usize| {
        let strike_ms = strikes[index];
        let halfway_to = |neighbour: &f64| strike_ms.midpoint(*neighbour) + latency_ms;
        let from_ms = strikes[..index].last().map_or(strike_ms, halfway_to).max(strike_ms);
        let to_ms = strikes.get(index + 1).map_or(f64::INFINITY, halfway_to).min(strike_ms + max_latency_ms);
        let expected_ms = strike_ms + latency_ms;
        let merit = |start: &Start| start.weight / (WOBBLE_MS + (start.at_ms - expected_ms).abs());
        let found = starts(sound, from_ms.max(expected_ms - WOBBLE_MS), from_ms, to_ms);
        found.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|start| start.at_ms)
    };
    chords.iter().enumerate().flat_map(|(index, chord)| std::iter::repeat_n(onset_of(index), chord.len())).collect()
}

/// The delay at which the most strikes are followed by a start.
fn usual_latency(sound: &Sound, strikes: &[f64], max_latency_ms: f64) -> Option<f64> {
    let delays_after = |&strike_ms: &f64| -> Vec<Start> {
        let found = starts(sound, strike_ms, strike_ms, strike_ms + max_latency_ms);
        found.into_iter().map(|start| Start { at_ms: start.at_ms - strike_ms, ..start }).collect()
    };
    let (last, rest) = strikes.split_last()?;
    let voters: Vec<_> = rest.iter().step_by(1 + rest.len() / VOTERS).chain([last]).map(delays_after).collect();
    let vote = |delays: &[Start], latency_ms: f64| {
        let nearness = |start: &Start| start.weight * (1.0 - (start.at_ms - latency_ms).abs() / WOBBLE_MS);
        delays.iter().map(nearness).fold(0.0, f64::max)
    };
    let support = |latency_ms: f64| voters.iter().map(|delays| vote(delays, latency_ms)).sum::<f64>();

    let mut likely: Vec<f64> = voters.iter().flatten().map(|start| start.at_ms).collect();
    let most = likely.iter().copied().map(support).fold(0.0, f64::max);
    likely.retain(|&latency_ms| support(latency_ms) > 0.6 * most);
    likely.sort_by(f64::total_cmp);
    // In an even rhythm a whole step more or less fits as well, except at one end of the run.
    let ends = [voters.first()?, voters.last()?];
    let fits_both_ends = |latency_ms: &&f64| ends.iter().all(|delays| vote(delays, **latency_ms) > 0.0);
    likely.iter().find(fits_both_ends).or(likely.first()).copied()
}
