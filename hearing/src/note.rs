//! What one key press sounded like.

use crate::Sound;
use crate::contrast::Contrast;
use crate::harmonics::Series;
use crate::onset::first_onset;
use crate::spectrum::{Spectrum, cents_between, strongest};

/// [`hear`] reads at most this much sound from before the press.
pub const LOOK_BACK_MS: f64 = 2.0 * LONGEST_WINDOW_MS + 5.0;

const SHORTEST_WINDOW_MS: f64 = 60.0;
const LONGEST_WINDOW_MS: f64 = 600.0;
/// A pitch that may be further than this from its note could be meant as the next one.
const MOST_CENTS: f64 = 42.0;

/// The answer to a key press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heard {
    /// No sound began.
    Silent,
    /// One note began.
    Note {
        /// The nearest note in equal temperament with A4 (69) at 440 Hz.
        midi: u8,
        /// How sharp of that note it is.
        cents: f64,
        /// When it began.
        onset_ms: f64,
    },
    /// Worth another try, from quiet and with a longer wait.
    Uncertain {
        /// What stood in the way.
        reason: Doubt,
    },
}

/// Why a sound was not named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    /// An earlier sound could be hiding the note, or part of it.
    #[error("an earlier sound was in the way")]
    Masked,
    /// Under 60 ms of it was heard.
    #[error("the sound began too late to be measured")]
    TooLate,
    /// Noise, a bell or a chord.
    #[error("the sound is not one pitched note")]
    NotOneNote,
    /// A glide or a drum.
    #[error("the pitch does not hold still")]
    Unsteady,
    /// Near a quarter tone, or outside the MIDI range.
    #[error("the pitch lies between two notes")]
    BetweenNotes,
}

/// Names the note that began after `press_ms`, from the sound up to `until_ms` (at the latest, the next press).
///
/// It needs 60 ms of the note and does better with 120 ms, most of all in the bass.
pub fn hear(sound: &Sound, press_ms: f64, until_ms: f64) -> Heard {
    if until_ms - press_ms < SHORTEST_WINDOW_MS {
        return Heard::Uncertain { reason: Doubt::TooLate };
    }
    let heard = match first_onset(sound, press_ms, until_ms) {
        Some(onset_ms) => name_note(sound, onset_ms, until_ms),
        None if nothing_began(sound, press_ms, until_ms) => Ok(Heard::Silent),
        None => Err(Doubt::Masked),
    };
    heard.unwrap_or_else(|reason| Heard::Uncertain { reason })
}

/// A note may have no clear onset and still be there: a slow swell, or a repeat of what is sounding.
fn nothing_began(sound: &Sound, press_ms: f64, until_ms: f64) -> bool {
    if sound.is_quiet(press_ms, until_ms) {
        return true;
    }
    let late_ms = press_ms.midpoint(until_ms);
    let contrast = Contrast::of(sound, press_ms, late_ms, (until_ms - late_ms).min(LONGEST_WINDOW_MS));
    let (then, now) = (sound.level(press_ms - SHORTEST_WINDOW_MS, press_ms), sound.level(late_ms, until_ms));
    let only_hiss = contrast.after.partials().is_empty() && now < 1.2 * then;
    only_hiss || (now < 0.1 * then && contrast.new_partials().is_empty())
}

fn name_note(sound: &Sound, onset_ms: f64, until_ms: f64) -> Result<Heard, Doubt> {
    if until_ms - onset_ms < SHORTEST_WINDOW_MS {
        return Err(Doubt::TooLate);
    }
    let window_ms = ringing_ms(sound, onset_ms, (until_ms - onset_ms).min(LONGEST_WINDOW_MS));
    let contrast = Contrast::of(sound, onset_ms, onset_ms, window_ms);
    let unless_masked = |doubt| if contrast.from_quiet { doubt } else { Doubt::Masked };

    let partials = contrast.new_partials();
    let series = Series::find(&partials, contrast.after.resolution_hz).ok_or(unless_masked(Doubt::NotOneNote))?;
    let loudest = strongest(partials).ok_or(Doubt::NotOneNote)?;
    let (hz, error_cents) = contrast.fundamental(&series, loudest).ok_or(Doubt::NotOneNote)?;
    if contrast.could_mislead(&series, hz, loudest) {
        return Err(Doubt::Masked);
    }
    let wander_cents = wander_cents(sound, onset_ms, window_ms, loudest.hz);
    if wander_cents > MOST_CENTS {
        return Err(unless_masked(Doubt::Unsteady));
    }

    let pitch = 69.0 + cents_between(440.0, hz) / 100.0;
    let cents = 100.0 * (pitch - pitch.round());
    if cents.abs() + error_cents.max(wander_cents) > MOST_CENTS || !(0.0..=127.0).contains(&pitch.round()) {
        return Err(unless_masked(Doubt::BetweenNotes));
    }
    Ok(Heard::Note { midi: pitch.round() as u8, cents, onset_ms })
}

/// How much of `most_ms` the note fills. A window much longer than a plucked note would miss it.
fn ringing_ms(sound: &Sound, onset_ms: f64, most_ms: f64) -> f64 {
    const STEP_MS: f64 = 20.0;
    let faded = 0.05 * sound.level(onset_ms, onset_ms + SHORTEST_WINDOW_MS);
    let mut length_ms = most_ms;
    while length_ms - STEP_MS >= SHORTEST_WINDOW_MS
        && sound.level(onset_ms + length_ms - STEP_MS, onset_ms + length_ms) < faded
    {
        length_ms -= STEP_MS;
    }
    length_ms
}

/// How far the partial at `hz` is from there, early or late in the window.
fn wander_cents(sound: &Sound, onset_ms: f64, window_ms: f64, hz: f64) -> f64 {
    let distance = |start: f64| {
        let partials = Spectrum::of(sound, onset_ms + start * window_ms, 0.7 * window_ms).partials();
        partials.iter().map(|partial| cents_between(hz, partial.hz).abs()).fold(f64::INFINITY, f64::min)
    };
    distance(0.0).max(distance(0.3))
}
