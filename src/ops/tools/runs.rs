//! Starting runs, and steering the one in progress.

use std::time::Duration;

use engine::{Control, Event, Phrase, Stroke, Timeline};
use schemars::JsonSchema;
use serde::Deserialize;

use super::session::status;
use crate::{
    listening::{Ear, Onsets, Take, Tape},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

const DEFAULT_CHORD_MS: u32 = 500;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// The arguments of everything that starts a run. The server's instructions describe them, once for all tools.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunOptions {
    #[serde(default)]
    capture_timing: bool,
    #[serde(default)]
    capture_audio: bool,
    record: Option<String>,
    #[serde(default)]
    wait: bool,
}

impl RunOptions {
    /// Starts a run in the current tab, and replies with the status: at once, or with `wait` at its end.
    pub async fn start(self, call: &Call, timeline: Timeline) -> Result<Reply> {
        let output = self.record.map(|path| call.caller.files.output("record", &path)).transpose()?;
        let turn = call.turn(Access::Act).await?;
        let tab = call.take_keyboard().await?;
        let (keys, pedal) = (call.host.keys(), timeline.pedal());
        call.host.end_take().await;
        let listens = self.capture_audio || output.is_some();
        let ear = if listens { Some(Ear::open(keys, &tab, Take::POLL).await?) } else { None };
        let prepared = keys.prepare(&tab, timeline, self.capture_timing || self.capture_audio).await;
        call.check_not_stopped()?;
        let tape = output.map(|output| output.create().map(|(file, path)| Tape::new(file, path))).transpose()?;
        let run = keys.start(prepared)?;
        let take = ear.map(|ear| Take::start(ear, run, self.capture_audio.then_some(Onsets::new(pedal)), tape));
        call.host.take.lock().clone_from(&take);
        drop(turn);
        if !self.wait {
            return Ok(status(call));
        }
        wait_for(call, run).await;
        // Another run may begin while this one rings out.
        let reply = status(call);
        let Some(take) = take else { return Ok(reply) };
        Ok(match take.report().await.recording {
            Some(recording) => reply.with_field("recording", &recording),
            None => reply,
        })
    }
}

/// Waits for a run to end, reporting progress. Cancelling the wait stops the run.
pub async fn wait_for(call: &Call, run: u64) {
    let keys = call.host.keys();
    let _stop_if_cancelled = keys.stop_on_drop(run);
    while tokio::time::timeout(PROGRESS_INTERVAL, keys.ended(run)).await.is_err() {
        if let Some(status) = keys.engine().status().run {
            (call.progress)(status.position_ms.into(), status.duration_ms.into());
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chord {
    /// 1-10, distinct
    keys: Vec<Stroke>,
    /// 1-30000 (500)
    duration_ms: Option<u32>,
    #[serde(flatten)]
    options: RunOptions,
}

impl Operation for Chord {
    const NAME: &str = "chord";
    const ABOUT: &str = "Press keys together, as a run. Runs return at once unless wait; captureTiming and \
                         captureAudio feed timing_read; record is a WAV path.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let duration_ms = self.duration_ms.unwrap_or(DEFAULT_CHORD_MS);
        self.options.start(call, Timeline::chord(&self.keys, duration_ms, call.caller.shortcuts())?).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SequenceStart {
    events: Vec<Event>,
    #[serde(flatten)]
    options: RunOptions,
}

impl Operation for SequenceStart {
    const NAME: &str = "sequence_start";
    const ABOUT: &str = "Run 1-512 key events within 30 s, ordered by atMs. Each down needs its up.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        self.options.start(call, Timeline::sequence(self.events, call.caller.shortcuts())?).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PlaylistStart {
    phrases: Vec<Phrase>,
    #[serde(flatten)]
    options: RunOptions,
}

impl Operation for PlaylistStart {
    const NAME: &str = "playlist_start";
    const ABOUT: &str =
        "Run up to 20 phrases on one clock, each a sequence timed from 0; 8192 events and 10 min in all.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        self.options.start(call, Timeline::playlist(&self.phrases, call.caller.shortcuts())?).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PlaylistAppend {
    phrases: Vec<Phrase>,
}

impl Operation for PlaylistAppend {
    const NAME: &str = "playlist_append";
    const ABOUT: &str = "Add phrases to the running playlist with no gap. Its limits count what is still queued.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.host.keys().append(&Timeline::playlist(&self.phrases, call.caller.shortcuts())?).await?;
        Ok(status(call))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SequenceControl {
    action: Transport,
    /// For seek
    at_ms: Option<u32>,
    /// For speed; 0.1-10
    speed: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Transport {
    Pause,
    Resume,
    Seek,
    Speed,
}

impl Operation for SequenceControl {
    const NAME: &str = "sequence_control";
    const ABOUT: &str = "Steer the run. Pause releases keys; resume and seek press what should be down.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let control = match (self.action, self.at_ms, self.speed) {
            (Transport::Pause, None, None) => Control::Pause,
            (Transport::Resume, None, None) => Control::Resume,
            (Transport::Seek, Some(at_ms), None) => Control::Seek { at_ms },
            (Transport::Speed, None, Some(speed)) => Control::Speed(speed),
            _ => {
                return Err(Error::field(
                    "action",
                    "seek takes atMs, speed takes speed, pause and resume take neither",
                ));
            }
        };
        call.host.keys().engine().command(|player, now| player.control(control, now))?;
        Ok(status(call))
    }
}
