//! Removes what was already sounding, by linear prediction, so that what starts stands out.

use crate::Sound;

const TRAINING_MS: f64 = 90.0;
/// Longer than a period of C2, so that each pulse of a low sawtooth is predicted by the one before.
const MEMORY_MS: f64 = 17.0;
/// Noise assumed under the training sound, as a share of its power. It bounds the filter's gain.
const ASSUMED_NOISE: f32 = 1e-6;

/// The part of the sound between two times that what came before `trained_until_ms` does not predict.
pub(crate) fn surprise(sound: &Sound, trained_until_ms: f64, from_ms: f64, to_ms: f64) -> Vec<f32> {
    let filter = error_filter(sound.excerpt(trained_until_ms - TRAINING_MS, TRAINING_MS), sound.count(MEMORY_MS));
    let samples = sound.excerpt(from_ms - MEMORY_MS, to_ms - from_ms + MEMORY_MS);
    samples.windows(filter.len()).map(|recent| dot(recent, &filter)).collect()
}

/// Burg's method, whose notches are far deeper than the autocorrelation method's. The oldest sample's tap is first.
fn error_filter(training: Vec<f32>, order: usize) -> Vec<f32> {
    let noise = ASSUMED_NOISE * dot(&training, &training) + 1e-12;
    let (mut forward, mut backward) = (training.clone(), training);
    let mut filter = vec![1.0];
    for lag in 1..=order {
        backward.pop();
        let forward = &mut forward[lag..];
        let reflection = -2.0 * dot(forward, &backward) / (dot(forward, forward) + dot(&backward, &backward) + noise);
        for (ahead, behind) in forward.iter_mut().zip(&mut backward) {
            (*ahead, *behind) = (*ahead + reflection * *behind, *behind + reflection * *ahead);
        }
        filter.insert(0, 0.0);
        filter = filter.iter().zip(filter.iter().rev()).map(|(tap, mirror)| tap + reflection * mirror).collect();
    }
    filter
}

/// Sums in lanes, because a single running sum of floats cannot be vectorised.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
