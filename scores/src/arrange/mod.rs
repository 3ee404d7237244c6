//! Fits any notes to any layout, and lists what that took.

mod keyboard;
mod pedal;
mod pitches;

pub(crate) use pitches::transposition;

use self::keyboard::{KeyTiming, Keyboard};
use crate::{
    Change, Detail, Error, Layout, Options, Pitch, SourceNote,
    excerpt::Excerpt,
    strike::{Press, Strike},
};

/// Notes that begin less than this far apart are heard as one chord.
const TOGETHER_MS: u32 = 10;

/// How an excerpt is played.
#[derive(Default)]
pub(crate) struct Arrangement {
    pub strikes: Vec<Strike>,
    pub pedal: Vec<Press>,
    /// Presses of Shift itself, when it must lead its keys.
    pub shift: Vec<Press>,
    /// In time order.
    pub changes: Vec<Change>,
}

/// The excerpt's notes must be in time order.
pub(crate) fn arrange(
    excerpt: &Excerpt,
    layout: &Layout,
    semitones: i32,
    options: &Options,
) -> Result<Arrangement, Error> {
    let notes = excerpt.notes.as_slice();
    let mut changes = Vec::new();
    let mut record = |note, detail| changes.push(Change::new(notes, note, detail));

    let wanted = pitches::place(notes, layout, semitones, options.out_of_range.unwrap_or_default(), &mut record)?;
    let mut wanted = merge_doubled(wanted, &mut record);

    let timing = KeyTiming::new(layout, options);
    let mut pedal = Vec::new();
    match (layout.pedal(), options.sustain) {
        (Some(key), None | Some(true)) => pedal = pedal::presses(&excerpt.pedal, key, timing),
        (None, Some(true)) => pedal::hold_keys_instead(&excerpt.pedal, &mut wanted),
        (None, None) | (_, Some(false)) => {}
    }

    let mut keyboard = Keyboard::new(timing, wanted.len());
    let mut rest = wanted.as_mut_slice();
    while let Some(first_ms) = rest.first().map(|strike| strike.press.down_ms) {
        let size = rest.iter().take_while(|strike| strike.press.down_ms - first_ms < TOGETHER_MS).count();
        let (chord, later) = rest.split_at_mut(size);
        keyboard.play(chord, &mut record);
        rest = later;
    }
    let (strikes, shift) = keyboard.finish();

    for strike in &strikes {
        record_timing(strike, notes[strike.note], &mut record);
    }
    changes.sort_by_key(|change| change.note);
    Ok(Arrangement { strikes, pedal, shift, changes })
}

/// Makes one strike of notes that sound one pitch together. The note that ends last stands for them all.
fn merge_doubled(wanted: Vec<Strike>, record: &mut impl FnMut(usize, Detail)) -> Vec<Strike> {
    let mut merged: Vec<Strike> = Vec::with_capacity(wanted.len());
    let mut latest: [Option<usize>; Pitch::COUNT] = [None; Pitch::COUNT];
    for strike in wanted {
        let slot = &mut latest[strike.pitch.index()];
        match slot.map(|index| &mut merged[index]) {
            Some(kept) if strike.press.down_ms - kept.press.down_ms < TOGETHER_MS => {
                if strike.press.up_ms > kept.press.up_ms {
                    kept.press.up_ms = strike.press.up_ms;
                    record(std::mem::replace(&mut kept.note, strike.note), Detail::SharesStrike);
                } else {
                    record(strike.note, Detail::SharesStrike);
                }
            }
            _ => {
                *slot = Some(merged.len());
                merged.push(strike);
            }
        }
    }
    merged
}

fn record_timing(strike: &Strike, note: SourceNote, record: &mut impl FnMut(usize, Detail)) {
    let Press { down_ms, up_ms, .. } = strike.press;
    if down_ms > note.at_ms {
        record(strike.note, Detail::DelayedByMs(down_ms - note.at_ms));
    }
    if up_ms < note.end_ms() {
        record(strike.note, Detail::ShortenedByMs(note.end_ms() - up_ms));
    } else if up_ms > note.end_ms() && up_ms - down_ms > note.duration_ms {
        record(strike.note, Detail::LengthenedByMs(up_ms - note.end_ms()));
    }
}
