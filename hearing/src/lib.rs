//! Finds pitches and onsets in sound.
