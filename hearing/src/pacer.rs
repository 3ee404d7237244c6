//! Puts a tap's blocks on the clock.

use std::collections::VecDeque;
use std::ops::Range;

use crate::Sound;

/// Stamps that all stray further than this mean that the sound really moved.
const JUMP_MS: f64 = 4.0;
/// A sound card's clock creeps against the system's. Beyond this it is brought back, a sample at a time.
const CREEP_MS: f64 = 1.5;
/// The weight of one block in the measure of that creep.
const CREEP_WEIGHT: f64 = 0.005;

/// Joins blocks end to end although their stamps wobble, and notices when the sound was held up.
#[derive(Debug, Default)]
pub struct Pacer {
    waiting: VecDeque<Sound>,
    next_ms: Option<f64>,
    creep_ms: f64,
}

/// A block at its true time.
#[derive(Debug)]
pub struct Paced {
    /// The block.
    pub sound: Sound,
    /// The gap or overlap between it and the one before.
    pub dropout: Option<Range<f64>>,
}

impl Pacer {
    /// Takes the next block, whose `start_ms` is its stamp.
    pub fn push(&mut self, block: Sound) {
        self.waiting.push_back(block);
    }

    /// The next block, once `ahead_ms` of sound has come to judge its stamp by, or at once if no more is coming.
    pub fn pop(&mut self, ahead_ms: f64, is_last: bool) -> Option<Paced> {
        let (mut starts, mut seen_ms) = (Vec::new(), 0.0);
        // The first block sets the time of all that follow, so it is judged by more sound if that is at hand.
        let enough_ms = if self.next_ms.is_some() { ahead_ms } else { 5.0 * ahead_ms };
        for block in &self.waiting {
            starts.push(block.start_ms - seen_ms);
            seen_ms += block.duration_ms();
            if seen_ms >= enough_ms {
                break;
            }
        }
        if seen_ms < ahead_ms && !is_last {
            return None;
        }
        let mut sound = self.waiting.pop_front()?;
        starts.sort_by(f64::total_cmp);
        let (fitting, stamp_ms) = (starts[0] - JUMP_MS..starts[starts.len() - 1] + JUMP_MS, starts[starts.len() / 2]);
        let mut dropout = None;
        match self.next_ms {
            Some(next_ms) if fitting.contains(&next_ms) => {
                sound.start_ms = next_ms;
                self.follow_creep(&mut sound, stamp_ms - next_ms);
            }
            expected => {
                dropout = expected.map(|next_ms| next_ms.min(stamp_ms)..next_ms.max(stamp_ms));
                (sound.start_ms, self.creep_ms) = (stamp_ms, 0.0);
            }
        }
        self.next_ms = Some(sound.end_ms());
        Some(Paced { sound, dropout })
    }

    /// When the blocks given out so far end.
    pub fn end_ms(&self) -> Option<f64> {
        self.next_ms
    }

    fn follow_creep(&mut self, sound: &mut Sound, behind_ms: f64) {
        self.creep_ms += CREEP_WEIGHT * (behind_ms.clamp(-JUMP_MS, JUMP_MS) - self.creep_ms);
        if self.creep_ms.abs() > CREEP_MS
            && let Some(last) = sound.samples.pop()
        {
            sound.samples.extend(if self.creep_ms > 0.0 { vec![last; 2] } else { Vec::new() });
            self.creep_ms -= self.creep_ms.signum() / sound.samples_per_ms();
        }
    }
}
