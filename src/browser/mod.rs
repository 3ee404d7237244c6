//! One Chromium: starting or attaching to it, its tabs, and the keys played into them.

mod dialog;
mod downloads;
mod error;
mod keys;
pub mod launch;
mod passwords;
mod restart;
pub mod secrets;
mod tab;
mod targets;
pub mod watcher;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

pub use dialog::{Answer, Dialog};
use downloads::Downloads;
pub use error::{Error, Result, Unfit};
pub use keys::{Keys, Timing};
use launch::{Link, Mode, Options};
use parking_lot::Mutex;
pub use passwords::Passwords;
use serde_json::json;
pub use tab::{Cookie, Frame, Loaded, Step, Tab, World, logs, page};
pub use targets::TabInfo;
use targets::Targets;
use tokio::{runtime::Handle, sync::Notify, time::timeout};

use crate::cdp::{Listener, Session};

/// A browser that is slow to say goodbye is killed. Codex kills us two seconds after it asks us to leave.
const GOODBYE: Duration = Duration::from_millis(300);

/// A running browser.
pub struct Browser {
    root: Session,
    mode: Mode,
    keys: Arc<Keys>,
    targets: Mutex<Targets>,
    /// Held while a tab of the user's is attached to, so that none is taken over twice.
    attaching: tokio::sync::Mutex<()>,
    downloads: Arc<Downloads>,
    passwords: Passwords,
    /// Rung when `targets` changes.
    changed: Notify,
    /// `None` once clean-up has begun.
    watcher: Mutex<Option<watcher::Watcher>>,
    journal: Option<Arc<keys::Journal>>,
    /// Events arrive on a thread that is no part of the runtime.
    runtime: Handle,
}

impl Browser {
    /// Launches a browser, or attaches to one.
    pub async fn start(options: &Options, keys: Arc<Keys>) -> Result<Arc<Browser>> {
        Browser::over(launch::connect(options).await?, keys).await
    }

    async fn over(
        Link { connection, mode, watcher, journal, launched }: Link,
        keys: Arc<Keys>,
    ) -> Result<Arc<Browser>> {
        keys.meet_browser(mode.attached);
        let staging = (!mode.attached).then(|| watcher.scratch().path().join("downloads"));
        let browser = Arc::new(Browser {
            downloads: Downloads::new(Session::root(connection.clone()), staging),
            root: Session::root(connection.clone()),
            mode,
            keys,
            targets: Mutex::default(),
            attaching: Default::default(),
            passwords: Passwords::default(),
            changed: Notify::new(),
            watcher: Mutex::new(Some(watcher)),
            journal: journal.as_deref().map(keys::Journal::create).transpose()?.map(Arc::new),
            runtime: Handle::current(),
        });
        connection.listen(Arc::downgrade(&browser) as Weak<dyn Listener>);
        match (browser.discover().await, launched) {
            (Ok(()), _) => Ok(browser),
            (Err(error), None) => Err(error),
            (Err(_), Some(launched)) => Err(launched.explain_failure().into()),
        }
    }

    /// The browser's own session.
    pub fn session(&self) -> &Session {
        &self.root
    }

    /// How the browser was started.
    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    /// The passwords that have been typed or seen in its tabs.
    pub fn passwords(&self) -> &Passwords {
        &self.passwords
    }

    /// Whether the browser is still there.
    pub fn is_open(&self) -> bool {
        !self.targets.lock().disconnected
    }

    /// Releases every key, then closes a browser of ours or lets go of the user's, leaving nothing behind.
    pub async fn close(&self) {
        self.keys.stop(GOODBYE).await;
        let watcher = self.watcher.lock().take();
        if self.mode.attached {
            let tabs = self.attached_tabs();
            let _ = timeout(GOODBYE, futures::future::join_all(tabs.iter().map(|tab| tab.leave(&self.root)))).await;
        } else if self.mode.profile.is_some() {
            // An orderly exit writes out the cookies.
            let _ = timeout(GOODBYE, self.root.run("Browser.close", json!({}))).await;
        }
        self.keys.forget_target();
        if let Some(watcher) = watcher {
            watcher.finish().await;
        }
    }
}

/// Waits until `check` gives an answer, looking again each time `changed` is rung.
async fn until<T>(changed: &Notify, mut check: impl FnMut() -> Option<T>) -> T {
    loop {
        let rung = changed.notified();
        match check() {
            Some(answer) => return answer,
            None => rung.await,
        }
    }
}
