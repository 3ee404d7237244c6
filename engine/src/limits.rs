//! How much one call may ask for.

/// Keys in one chord.
pub const CHORD_KEYS: usize = 10;
/// One manual hold or chord.
pub const HOLD_MS: u32 = 30_000;
/// Events in one sequence or phrase.
pub const SEQUENCE_EVENTS: usize = 512;
/// Length of one sequence or phrase.
pub const SEQUENCE_MS: u32 = 30_000;
/// Phrases queued in a playlist.
pub const PLAYLIST_PHRASES: usize = 20;
/// Events queued in a playlist.
pub const PLAYLIST_EVENTS: usize = 8192;
/// Time queued in a playlist.
pub const PLAYLIST_MS: u32 = 600_000;
/// The slowest and fastest a run can be played, as multiples of its plan.
pub const SPEED: std::ops::RangeInclusive<f64> = 0.1..=10.0;
