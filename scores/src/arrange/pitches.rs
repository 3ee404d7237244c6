//! Finds each note a key: transposing, and folding by octaves.

use engine::Stroke;

use crate::{
    Detail, Error, Layout, OutOfRange, Pitch, SourceNote, Transpose, limits,
    pitch::OCTAVE,
    strike::{Press, Strike},
};

/// The semitones to move by. Unasked, music moves only for a layout that lacks some of the twelve notes.
pub(crate) fn transposition(notes: &[SourceNote], layout: &Layout, asked: Option<Transpose>) -> i32 {
    let mut has_class = [false; OCTAVE as usize];
    layout.mapping().iter().for_each(|(pitch, _)| has_class[class(pitch.plus(0))] = true);
    match asked {
        Some(Transpose::Semitones(semitones)) => return semitones,
        None if !has_class.contains(&false) => return 0,
        None | Some(Transpose::Auto) => {}
    }
    let mut counts = [0; Pitch::COUNT];
    notes.iter().for_each(|note| counts[note.pitch.index()] += 1);
    let cost = |&semitones: &i32| {
        let used = Pitch::all().zip(counts).filter(|&(_, count)| count > 0);
        let (mut lost, mut off_the_keys) = (0_usize, 0_usize);
        for (midi, count) in used.map(|(pitch, count)| (pitch.plus(semitones), count)) {
            lost += if has_class[class(midi)] { 0 } else { count };
            off_the_keys += if layout.key_for(midi).is_some() { 0 } else { count };
        }
        let changes_key = class(semitones) != 0;
        (lost, off_the_keys, changes_key, semitones.abs())
    };
    limits::TRANSPOSE.min_by_key(cost).unwrap_or(0)
}

fn class(midi: i32) -> usize {
    midi.rem_euclid(OCTAVE) as usize
}

/// A strike at the written time for each note that has a key, or can be given one.
pub(super) fn place(
    notes: &[SourceNote],
    layout: &Layout,
    semitones: i32,
    out_of_range: OutOfRange,
    record: &mut impl FnMut(usize, Detail),
) -> Result<Vec<Strike>, Error> {
    let nearest: Vec<_> = Pitch::all().map(|pitch| nearest_octave(layout, pitch.plus(semitones))).collect();
    let mut strikes = Vec::with_capacity(notes.len());
    for (index, note) in notes.iter().enumerate() {
        let key = nearest[note.pitch.index()];
        let fits = key.is_some_and(|(pitch, _)| pitch.plus(0) == note.pitch.plus(semitones));
        match (key, out_of_range) {
            (_, OutOfRange::Refuse) if !fits => return Err(refusal(note, layout, semitones)),
            (None, _) => record(index, Detail::NoKey),
            (Some(_), OutOfRange::Skip) if !fits => record(index, Detail::OutOfRange),
            (Some((pitch, stroke)), _) => {
                if !fits {
                    record(index, Detail::FoldedTo(pitch));
                }
                let press = Press { stroke, down_ms: note.at_ms, up_ms: note.end_ms() };
                strikes.push(Strike { note: index, pitch, press });
            }
        }
    }
    Ok(strikes)
}

fn nearest_octave(layout: &Layout, midi: i32) -> Option<(Pitch, Stroke)> {
    let same_note = layout.mapping().iter().filter(|(pitch, _)| class(pitch.plus(-midi)) == 0);
    same_note.min_by_key(|(pitch, _)| pitch.plus(-midi).abs())
}

fn refusal(note: &SourceNote, layout: &Layout, semitones: i32) -> Error {
    let (SourceNote { at_ms, pitch, .. }, extent) = (note, layout.extent());
    let moved = if semitones == 0 { String::new() } else { format!(", transposed by {semitones},") };
    let problem = format!("{pitch} at {at_ms} ms{moved} has no key (the layout has {extent}); use fold or skip");
    Error::field("outOfRange", problem)
}
