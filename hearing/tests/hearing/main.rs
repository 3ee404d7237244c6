//! The analysis, on generated signals.

mod mixing;
mod notes;
mod onsets;
mod pacing;
mod studio;
