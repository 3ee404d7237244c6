//! The keyboard engine, aimed at a tab. It outlives any one browser, so the status can say how that ended.

mod capture;
mod clock;
mod faults;
mod hush;
mod journal;
mod sink;

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use capture::Capture;
pub use capture::Timing;
use engine::{Engine, KeyEvent, Player};
pub(super) use journal::Journal;
use parking_lot::Mutex;
use sink::TabSink;
use tokio::{
    sync::{Notify, OnceCell},
    time::timeout,
};

use super::{Result, Tab, until};
use crate::{cdp, system};

/// The tab that keys go to.
struct Target {
    tab_id: String,
    sink: Arc<TabSink>,
    /// Releases since this moment were dropped by the dialog that is open.
    dropped_since: Option<Duration>,
}

/// The one keyboard of a process.
pub struct Keys {
    engine: Engine,
    /// Rung when a run ends, or a key is answered outside a run.
    at_rest: Arc<Notify>,
    target: Mutex<Option<Target>>,
    /// By tab, the key-ups to send once its dialog closes.
    owed: Mutex<HashMap<String, Vec<KeyEvent>>>,
    /// The browser's timestamp for the engine's zero, measured when first needed. `None` if it could not be.
    epoch: Mutex<Arc<OnceCell<Option<f64>>>>,
    /// The serial after the latest one written.
    next_serial: Arc<AtomicU64>,
    capture: Mutex<Option<Arc<Capture>>>,
    /// Held while focus is lent back to a frame for its key-ups.
    refocusing: Arc<tokio::sync::Mutex<()>>,
}

impl Keys {
    /// Starts the keyboard thread, which sleeps until there is something to play.
    pub fn new() -> io::Result<Arc<Keys>> {
        let at_rest = Arc::new(Notify::new());
        let rung = at_rest.clone();
        Ok(Arc::new(Keys {
            engine: Engine::spawn(system::favour_latency, move || rung.notify_waiters())?,
            at_rest,
            target: Mutex::default(),
            owed: Mutex::default(),
            epoch: Mutex::default(),
            next_serial: Arc::default(),
            capture: Mutex::default(),
            refocusing: Arc::default(),
        }))
    }

    /// The engine, for commands and status.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Sends later keys to `tab`, once it can take them. Keys held in another tab are released there first.
    pub async fn aim(&self, tab: &Tab) -> Result<()> {
        drop(self.refocusing.lock().await);
        tab.ready_for_keys().await?;
        if self.target.lock().as_ref().is_some_and(|target| target.sink.feeds(tab)) {
            return Ok(());
        }
        let (epoch, root) = (self.epoch.lock().clone(), tab.session().sibling(""));
        let epoch = *epoch.get_or_init(|| clock::measure_epoch(&self.engine, &root)).await;
        self.engine.command(Player::stop);
        self.until(Player::is_flushed).await;
        let sink = Arc::new(TabSink::new(tab, epoch, self.next_serial.clone()));
        self.engine.aim(Some(sink.clone()));
        self.engine.command(|player, _| player.change_receiver(epoch.map_or(Duration::ZERO, |_| clock::LEAD)));
        let previous = self.target.lock().replace(Target { tab_id: tab.id().into(), sink, dropped_since: None });
        previous.into_iter().for_each(|previous| self.remember_debt(previous));
        Ok(())
    }

    /// Starts over with the clock of a browser that has just been launched, or attached to.
    pub(super) fn meet_browser(&self, attached: bool) {
        *self.epoch.lock() = OnceCell::new_with((!attached).then(|| clock::fresh_epoch(&self.engine))).into();
    }

    /// Lets go of the tab, and with it of the connection.
    pub(super) fn forget_target(&self) {
        *self.target.lock() = None;
        self.engine.aim(None);
    }

    /// Stops the run and releases every key, then waits up to `patience` for the page to have the releases.
    pub async fn stop(&self, patience: Duration) {
        self.engine.command(Player::stop);
        self.delivered(patience).await;
    }

    /// Waits up to `patience` for the page to answer all that was asked for.
    pub async fn delivered(&self, patience: Duration) {
        let _ = timeout(patience, self.until(Player::is_delivered)).await;
    }

    /// Waits for a run to end.
    pub async fn ended(&self, run: u64) {
        self.until(|player| player.active_run() != Some(run)).await;
    }

    async fn until(&self, condition: impl Fn(&Player) -> bool) {
        until(&self.at_rest, || self.engine.inspect(&condition).then_some(())).await;
    }

    pub(super) fn on_answer(&self, id: u32, error: Option<&str>) {
        let serial = cdp::keys::serial_of(id, self.next_serial.load(Ordering::Relaxed));
        match error {
            None => self.engine.answered(serial),
            Some(cause) => self.engine.command(|player, now| player.rejected(serial, cause, now)),
        }
    }
}
