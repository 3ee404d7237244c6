//! What the arranger changed, counted and listed.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{Pitch, SourceNote};

/// Counts of notes. `notes_read` is always `notes_played + merged + dropped`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub notes_read: usize,
    pub notes_played: usize,
    /// Semitones.
    pub transposed_by: i32,
    pub folded: usize,
    pub merged: usize,
    pub shortened: usize,
    pub delayed: usize,
    pub dropped: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub lengthened: usize,
    /// Drum hits, which have no pitch and so are not among the notes read.
    #[serde(skip_serializing_if = "is_zero")]
    pub percussion_left_out: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Report {
    pub(crate) fn count(&mut self, kind: ChangeKind) {
        *match kind {
            ChangeKind::Folded => &mut self.folded,
            ChangeKind::Merged => &mut self.merged,
            ChangeKind::Shortened => &mut self.shortened,
            ChangeKind::Lengthened => &mut self.lengthened,
            ChangeKind::Delayed => &mut self.delayed,
            ChangeKind::Dropped => &mut self.dropped,
        } += 1;
    }
}

/// One thing done to one note, which is named by its time and pitch as read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub at_ms: u32,
    pub kind: ChangeKind,
    pub pitch: Pitch,
    pub detail: Detail,
    /// The note's index in `source_notes`.
    #[serde(skip)]
    pub note: usize,
}

impl Change {
    pub(crate) fn new(notes: &[SourceNote], note: usize, detail: Detail) -> Change {
        Change { at_ms: notes[note].at_ms, kind: detail.kind(), pitch: notes[note].pitch, detail, note }
    }
}

/// The count in the [`Report`] that a change adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Lengthened,
    Shortened,
    Delayed,
    Folded,
    Merged,
    Dropped,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// The particulars of a change; shown and serialised as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    FoldedTo(Pitch),
    SharesStrike,
    ShortenedByMs(u32),
    LengthenedByMs(u32),
    DelayedByMs(u32),
    OutOfRange,
    NoKey,
    TooDense,
}

impl Detail {
    fn kind(self) -> ChangeKind {
        match self {
            Detail::FoldedTo(_) => ChangeKind::Folded,
            Detail::SharesStrike => ChangeKind::Merged,
            Detail::ShortenedByMs(_) => ChangeKind::Shortened,
            Detail::LengthenedByMs(_) => ChangeKind::Lengthened,
            Detail::DelayedByMs(_) => ChangeKind::Delayed,
            Detail::OutOfRange | Detail::NoKey | Detail::TooDense => ChangeKind::Dropped,
        }
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Detail::FoldedTo(pitch) => write!(f, "played as {pitch}"),
            Detail::SharesStrike => f.write_str("one strike with a note of the same pitch"),
            Detail::ShortenedByMs(ms) => write!(f, "released {ms} ms early"),
            Detail::LengthenedByMs(ms) => write!(f, "released {ms} ms late"),
            Detail::DelayedByMs(ms) => write!(f, "struck {ms} ms late"),
            Detail::OutOfRange => f.write_str("out of the layout's range"),
            Detail::NoKey => f.write_str("the layout has this note in no octave"),
            Detail::TooDense => f.write_str("notes come faster than keys can be struck"),
        }
    }
}

impl Serialize for Detail {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
