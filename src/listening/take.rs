//! Listening to one run, in memory that does not grow with it.

use std::time::Duration;

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use hearing::LOOK_BACK_MS;
use serde::Serialize;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{AudioFigures, Ear, Onsets, Tape, analyse, now_ms, onsets::LONGEST_LATENCY_MS, tape::Recording};

const STEP: Duration = Duration::from_secs(1);
/// Pieces of a recording are multiples of this, which at the usual rates is a whole number of samples.
const GRAIN_MS: f64 = 20.0;
/// A recording goes on until the last note has faded, but no longer than this.
const LONGEST_TAIL_MS: f64 = 3000.0;
const TAIL_STEP_MS: f64 = 100.0;
/// A page that freezes for up to this long still hands over its sound afterwards.
const FROZEN_MS: f64 = 10_000.0;

/// The listening to one run, which goes on by itself.
#[derive(Clone)]
pub struct Take {
    pub run: u64,
    cut: CancellationToken,
    report: Shared<BoxFuture<'static, Report>>,
}

/// What came of it.
#[derive(Clone, Default, Serialize)]
pub struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    audio: Option<AudioFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<Recording>,
}

impl Take {
    /// How often to fetch the sound. Each time keeps the page from its keys for a moment.
    pub const POLL: Duration = Duration::from_millis(100);

    /// Follows a run that has just started.
    pub fn start(ear: Ear, run: u64, onsets: Option<Onsets>, tape: Option<Tape>) -> Take {
        let taped_ms = now_ms(ear.keys()) - GRAIN_MS;
        let cut = CancellationToken::new();
        let task = tokio::spawn(Desk { ear, run, onsets, tape, taped_ms }.follow(cut.clone()));
        Take { run, cut, report: task.map(Result::unwrap_or_default).boxed().shared() }
    }

    /// Waits for the run to end and ring out.
    pub async fn report(&self) -> Report {
        self.report.clone().await
    }

    /// Like [`Take::report`], without waiting for the run to ring out.
    pub async fn cut(&self) {
        self.cut.cancel();
        self.report().await;
    }
}

struct Desk {
    ear: Ear,
    run: u64,
    onsets: Option<Onsets>,
    tape: Option<Tape>,
    taped_ms: f64,
}

impl Desk {
    async fn follow(mut self, cut: CancellationToken) -> Report {
        while timeout(STEP, self.ear.keys().ended(self.run)).await.is_err() {
            self = analyse(move || self.work(false)).await;
        }
        cut.run_until_cancelled(self.ring_out()).await;
        self.ear.hear_until(now_ms(self.ear.keys())).await;
        let Desk { ear, onsets, tape, .. } = analyse(move || self.work(true)).await;
        let room = ear.room();
        Report {
            audio: onsets.map(|onsets| onsets.figures(room.output_ms, room.dropouts)),
            recording: tape.map(Tape::finish),
        }
    }

    async fn ring_out(&self) {
        let ended_ms = now_ms(self.ear.keys());
        let mut until_ms = ended_ms + LONGEST_LATENCY_MS;
        loop {
            self.ear.hear_until(until_ms).await;
            let from_ms = until_ms - TAIL_STEP_MS;
            let faded = self.ear.room().mixer.mix(from_ms, until_ms).is_quiet(from_ms, until_ms);
            if faded || self.tape.is_none() || until_ms >= ended_ms + LONGEST_TAIL_MS {
                return;
            }
            until_ms += TAIL_STEP_MS;
        }
    }

    /// Records and times what has been heard, then forgets it.
    fn work(mut self, is_last: bool) -> Desk {
        let now_ms = now_ms(self.ear.keys());
        let heard_ms =
            if is_last { self.ear.heard_until_ms() } else { self.ear.room().heard_until_ms(now_ms, FROZEN_MS) };
        if let Some(tape) = &mut self.tape {
            let to_ms = self.taped_ms + ((heard_ms - self.taped_ms) / GRAIN_MS).floor().max(0.0) * GRAIN_MS;
            let room = self.ear.room();
            let sound = room.mixer.mix_at(tape.sample_rate().unwrap_or(room.mixer.sample_rate()), self.taped_ms, to_ms);
            drop(room);
            tape.append(&sound);
            self.taped_ms = to_ms;
        }
        if let Some(onsets) = &mut self.onsets {
            self.ear.keys().engine().inspect(|player| onsets.follow(player.plan().unwrap_or_default()));
            if let Some(span) = onsets.due(heard_ms, is_last) {
                let room = self.ear.room();
                let (sound, early_ms) = (room.mixer.mix(span.start, span.end), room.early_ms());
                drop(room);
                onsets.time(&sound, early_ms, is_last);
            }
        }
        let needed_ms = self.onsets.as_ref().and_then(Onsets::needs_from_ms).unwrap_or(f64::INFINITY);
        self.ear.room().mixer.forget_before(needed_ms.min(heard_ms - LOOK_BACK_MS));
        self
    }
}
