//! Starting a run, and capturing when its keys reach the page.

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak},
    time::Duration,
};

use engine::{
    Action, Key, Modifiers, Refusal, RunState, Stroke, Timeline,
    drift::{self, Planned, Receipt},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OnceCell;

use super::Keys;
use crate::browser::{
    Tab,
    tab::{Frame, World},
};

const LAST_RELEASES: Duration = Duration::from_millis(250);

/// A run's plan beside what the page received, on the engine's clock.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    pub plan: Vec<Planned>,
    pub receipts: Vec<Receipt>,
    /// Why the receipts are not those of the whole plan, if they are not.
    pub mismatch: Option<String>,
}

/// A run that is ready to start.
pub struct Prepared {
    tab: Weak<Tab>,
    timeline: Timeline,
    /// The keys whose receipts are being captured.
    captured: Option<BTreeSet<Key>>,
}

pub(super) struct Capture {
    run: u64,
    tab: Weak<Tab>,
    keys: Mutex<BTreeSet<Key>>,
    finished: OnceCell<Arc<Timing>>,
}

/// A receipt as the page script keeps it: code, whether down, whether Shift was set, and the page's time.
type Stamp = (Stroke, bool, bool, f64);

fn keys_of(timeline: &Timeline) -> BTreeSet<Key> {
    timeline.events().iter().map(|event| event.stroke.key).collect()
}

async fn listen_for(tab: &Tab, keys: &BTreeSet<Key>, fresh: bool) {
    let values = [keys.iter().map(|key| key.code()).collect(), json!(drift::CAPTURE_LIMIT), json!(fresh)];
    tab.in_every_frame::<()>("(...values) => watch.capture(...values)", &values).await;
}

impl Keys {
    /// Readies the tab that the keys are aimed at for a run.
    pub async fn prepare(&self, tab: &Arc<Tab>, timeline: Timeline, captured: bool) -> Prepared {
        if timeline.pedal().is_some() {
            tab.in_every_frame::<()>("() => watch.leaveButton()", &[]).await;
        }
        self.end_capture().await;
        let captured = captured.then(|| keys_of(&timeline));
        if let Some(keys) = &captured {
            listen_for(tab, keys, true).await;
        }
        Prepared { tab: Arc::downgrade(tab), timeline, captured }
    }

    /// Starts a run, and returns its id.
    pub fn start(self: &Arc<Self>, prepared: Prepared) -> Result<u64, Refusal> {
        self.start_in_place_of(None, prepared)
    }

    /// Starts a run in the same step as it stops `previous`, so that nothing else gets the keyboard in between.
    pub fn start_in_place_of(self: &Arc<Self>, previous: Option<u64>, prepared: Prepared) -> Result<u64, Refusal> {
        let Prepared { tab, timeline, captured } = prepared;
        let run = self.engine.command(|player, now| {
            if previous.is_some() {
                player.active_run().filter(|&run| Some(run) == previous).ok_or(Refusal::NoRun)?;
                player.stop(now);
            }
            player.start(timeline, captured.is_some(), now)
        })?;
        if let Some(tab) = tab.upgrade().filter(|_| cfg!(target_os = "linux")) {
            tokio::spawn(self.clone().hush_replies(tab, run));
        }
        let capture = captured.map(|keys| Arc::new(Capture { run, tab, keys: keys.into(), finished: OnceCell::new() }));
        self.capture.lock().clone_from(&capture);
        if let Some(capture) = capture {
            let keys = self.clone();
            tokio::spawn(async move {
                keys.ended(run).await;
                keys.finish(&capture).await;
            });
        }
        Ok(run)
    }

    /// Adds a playlist to the one being played.
    pub async fn append(&self, more: &Timeline) -> Result<(), Refusal> {
        let capture = self.running_capture();
        if let Some((tab, capture)) = capture.and_then(|capture| Some((capture.tab.upgrade()?, capture))) {
            let keys = keys_of(more);
            listen_for(&tab, &keys, false).await;
            capture.keys.lock().extend(keys);
        }
        self.engine.command(|player, now| player.append(more, now))
    }

    /// The latest run's capture, if it had one.
    pub async fn timing(&self) -> Option<Arc<Timing>> {
        if let Some(capture) = self.running_capture() {
            return Some(self.read(&capture, false).await);
        }
        self.end_capture().await
    }

    /// Ends the latest capture, even if its run goes on, and gives what it holds.
    pub async fn end_capture(&self) -> Option<Arc<Timing>> {
        let capture = self.capture.lock().clone()?;
        Some(self.finish(&capture).await)
    }

    fn running_capture(&self) -> Option<Arc<Capture>> {
        let active = self.engine.inspect(|player| player.active_run());
        self.capture.lock().clone().filter(|capture| active == Some(capture.run))
    }

    async fn finish(&self, capture: &Capture) -> Arc<Timing> {
        let last_reading = async || {
            self.delivered(LAST_RELEASES).await;
            self.read(capture, true).await
        };
        capture.finished.get_or_init(last_reading).await.clone()
    }

    async fn read(&self, capture: &Capture, end: bool) -> Arc<Timing> {
        let mut receipts = Vec::new();
        if let Some(tab) = capture.tab.upgrade() {
            let frames = tab.in_every_frame::<Vec<Stamp>>("(end) => watch.receipts(end)", &[json!(end)]).await;
            for (frame, stamps) in frames.into_iter().filter(|(_, stamps)| !stamps.is_empty()) {
                let Some(offset_ms) = self.clock_offset_ms(&frame).await else { continue };
                receipts.extend(stamps.into_iter().map(|stamp| receipt(stamp, offset_ms)));
            }
            receipts.sort_by(|a, b| a.at_ms.total_cmp(&b.at_ms));
        }
        let mut plan = self.engine.inspect(|player| player.plan().unwrap_or_default().to_vec());
        let overflowed = plan.len() == drift::CAPTURE_LIMIT;
        let keys = capture.keys.lock().clone();
        // Modifiers that the engine pressed by itself are no part of the plan.
        plan.retain(|event| keys.contains(&event.key));
        let mismatch = match self.engine.status().run.map(|run| run.status) {
            Some(state) if state.is_active() => Some("the run has not ended".into()),
            _ if overflowed => Some(format!("a capture keeps only the first {} events", drift::CAPTURE_LIMIT)),
            Some(RunState::Completed) => drift::first_difference(&plan, &receipts),
            _ => Some(format!("event {}: the run ended early", plan.len())),
        };
        Arc::new(Timing { plan, receipts, mismatch })
    }

    /// What to add to a frame's `performance.now()` to get the engine's time.
    pub async fn clock_offset_ms(&self, frame: &Frame) -> Option<f64> {
        let page_now = || async { frame.call(World::Ours, "() => performance.now()", &[]).await.ok() };
        super::clock::offset_ms(&self.engine, page_now).await
    }
}

fn receipt((stroke, down, shift, page_ms): Stamp, offset_ms: f64) -> Receipt {
    let shifted = shift && stroke.key.modifier() == Modifiers::NONE;
    Receipt {
        stroke: Stroke { modifiers: if shifted { Modifiers::SHIFT } else { Modifiers::NONE }, ..stroke },
        action: if down { Action::Down } else { Action::Up },
        at_ms: page_ms + offset_ms,
    }
}
