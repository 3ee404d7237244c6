//! The browser and the keyboard that a process owns.

use std::{
    collections::HashSet,
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use engine::Player;
use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell};

use super::{Error, Result};
use crate::{
    browser::{
        self, Browser, Keys,
        launch::{Options, Window},
    },
    listening::Take,
    piano,
};

/// How long a stop waits to hear that the page has its key-ups. Stopping answers within 50 ms whatever the page does.
const STOP_PATIENCE: Duration = Duration::from_millis(20);
/// How long closing waits for the last of a recording. We may be killed two seconds after being asked to leave.
const TAKE_PATIENCE: Duration = Duration::from_millis(700);

/// What all calls share. Making one starts no browser and touches no file.
pub struct Host {
    keys: Arc<Keys>,
    options: Mutex<Options>,
    browser: Mutex<Option<Arc<Browser>>>,
    /// Held while the browser starts, restarts or closes.
    changing: tokio::sync::Mutex<()>,
    /// Rung to call off a start that is under way.
    closing: Notify,
    /// Held by whatever is acting on the page, so that no run starts in the middle of it.
    pub(super) turn: tokio::sync::Mutex<()>,
    /// Counts stops, so that one also reaches a call that has yet to press anything.
    pub(super) stops: AtomicU64,
    /// The processes that have pressed keys since the keyboard was last idle.
    pub(super) players: Mutex<HashSet<u32>>,
    /// The listening to the latest run, if there was any.
    pub(super) take: Mutex<Option<Take>>,
    piano: OnceCell<String>,
}

impl Host {
    /// A host that will start its browser with these options.
    pub fn new(options: Options) -> io::Result<Arc<Host>> {
        let keys = Keys::new()?;
        keys.release_on_panic();
        Ok(Arc::new(Host {
            keys,
            options: options.into(),
            browser: Mutex::default(),
            changing: Default::default(),
            closing: Notify::new(),
            turn: Default::default(),
            stops: 0.into(),
            players: Mutex::default(),
            take: Mutex::default(),
            piano: OnceCell::new(),
        }))
    }

    /// The keyboard.
    pub fn keys(&self) -> &Arc<Keys> {
        &self.keys
    }

    /// How the browser is, or will be, started.
    pub fn options(&self) -> Options {
        self.options.lock().clone()
    }

    /// The browser, if one is open.
    pub fn browser(&self) -> Option<Arc<Browser>> {
        self.browser.lock().clone().filter(|browser| browser.is_open())
    }

    /// The browser, started if need be.
    pub async fn start(&self) -> Result<Arc<Browser>> {
        self.change(async |open| match open {
            Some(browser) => Ok(browser),
            None => Browser::start(&self.options(), self.keys.clone()).await,
        })
        .await
    }

    /// Starts the browser anew with this kind of window, keeping its profile and its tabs' addresses.
    pub async fn restart(&self, window: Window) -> Result<()> {
        let options = Options { window, ..self.options() };
        self.change(async |open| match open {
            Some(old) => old.restart(&options).await,
            None => Browser::start(&options, self.keys.clone()).await,
        })
        .await?;
        *self.options.lock() = options;
        Ok(())
    }

    /// Replaces the browser with what `next` makes of the open one. A start can wait a minute for the user's consent,
    /// and closing must not wait with it, nor with the starts in line behind it.
    async fn change(
        &self,
        next: impl AsyncFnOnce(Option<Arc<Browser>>) -> browser::Result<Arc<Browser>>,
    ) -> Result<Arc<Browser>> {
        let change = async {
            let _changing = self.changing.lock().await;
            let browser = next(self.browser()).await?;
            Ok(self.browser.lock().insert(browser).clone())
        };
        tokio::select! {
            biased;
            () = self.closing.notified() => Err(Error::NoBrowser),
            changed = change => changed,
        }
    }

    /// Releases every key and closes the browser, or detaches from it.
    pub async fn close(&self) {
        self.stop().await;
        let _ = tokio::time::timeout(TAKE_PATIENCE, self.end_take()).await;
        self.closing.notify_waiters();
        let _changing = self.changing.lock().await;
        let browser = self.browser.lock().take();
        if let Some(browser) = browser {
            browser.close().await;
        }
    }

    /// Stops the run and releases every key.
    pub async fn stop(&self) {
        self.stops.fetch_add(1, Ordering::Relaxed);
        self.keys.stop(STOP_PATIENCE).await;
    }

    /// Stops listening to a run that has ended, although its last note may still ring.
    pub(super) async fn end_take(&self) {
        let take = self.take.lock().clone();
        if let Some(take) = take {
            take.cut().await;
        }
    }

    /// Stops the keyboard if this process, which has left, was the one playing it.
    pub async fn forget(&self, process: u32) {
        if self.players.lock().remove(&process) && self.keys.engine().inspect(Player::check_idle).is_err() {
            self.stop().await;
        }
    }

    /// The address of the built-in piano.
    pub async fn piano(&self) -> io::Result<&str> {
        Ok(self.piano.get_or_try_init(piano::serve).await?)
    }
}
