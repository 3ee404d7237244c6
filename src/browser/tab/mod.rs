//! One tab: its frames, what blocks it, and calls into its documents.

mod cookies;
mod dialogs;
mod events;
mod frame;
pub mod logs;
mod navigation;
pub mod page;
mod remote;

use std::{collections::HashMap, sync::Arc, time::Duration};

pub use cookies::Cookie;
pub use frame::{Frame, World};
use logs::Logs;
pub use navigation::{Loaded, Step};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::Notify, time::timeout};

use super::{Browser, Dialog, Error, Keys, Result, TabInfo, keys::Journal, until};
use crate::cdp::{self, Session};

/// The isolated world of our scripts: it shares the page's DOM but none of its variables.
const WORLD: &str = "browser-keyboard";
/// The function through which scripts in that world reach us.
const BINDING: &str = "signal";

/// A tab that we have taken over.
pub struct Tab {
    /// The target id, which is also the id of the main frame.
    id: String,
    session: Session,
    /// Whether the tab is in the user's own browser.
    borrowed: bool,
    keys: Arc<Keys>,
    journal: Option<Arc<Journal>>,
    logs: Mutex<Logs>,
    refs: Mutex<page::Refs>,
    state: Mutex<State>,
    /// Rung when `state` changes.
    changed: Notify,
}

/// What the tab's events have told us. It is updated before any later reply is delivered.
#[derive(Default)]
struct State {
    frames: HashMap<String, Frame>,
    /// Counts the main frame's documents.
    document: u64,
    /// Counts its navigations within a document.
    moves: u64,
    /// The loader of the document that the main frame is on its way to.
    navigating: Option<String>,
    /// The main frame's document has yet to fire `load`.
    loading: bool,
    /// The page has taken our set-up. A navigation that began sooner would commit unseen, without our scripts.
    prepared: bool,
    /// The latest document known to have been painted.
    painted: Option<u64>,
    /// The frame that is receiving keys.
    key_frame: Option<String>,
    /// The one to answer first comes first.
    dialogs: Vec<Dialog>,
    /// What the page has asked to open in other tabs, until a reply has said so.
    windows: Vec<String>,
    /// The session and node of the input whose file chooser we kept from opening.
    file_chooser: Option<(Session, i64)>,
    /// The data of the latest HTML drag, which the browser leaves to us to carry.
    cargo: Option<Value>,
    /// Whether the main frame shows the browser's page for an address that it could not load.
    unreachable: bool,
    crashed: bool,
    closed: bool,
}

impl State {
    fn obstacle(&self) -> Option<Error> {
        match self {
            State { closed: true, .. } => Some(Error::TabClosed),
            State { crashed: true, .. } => Some(Error::Crashed),
            State { dialogs, .. } => dialogs.first().cloned().map(|dialog| Error::Dialog(dialog.into())),
        }
    }
}

impl Tab {
    pub(super) fn take_over(browser: &Browser, session: Session, info: TabInfo) -> Arc<Tab> {
        let main = Frame { url: info.url, ..Frame::new(&info.id, session.clone()) };
        let tab = Arc::new(Tab {
            state: Mutex::new(State { frames: [(info.id.clone(), main)].into(), ..State::default() }),
            id: info.id,
            session,
            borrowed: browser.mode.attached,
            keys: browser.keys.clone(),
            journal: browser.journal.clone(),
            logs: Mutex::default(),
            refs: Mutex::default(),
            changed: Notify::new(),
        });
        if !tab.borrowed {
            tab.session.send("Emulation.setDeviceMetricsOverride", page::Screen::default());
        }
        let (prepared, for_task) = (tab.prepare(&tab.session), tab.clone());
        tokio::spawn(async move {
            let _ = prepared.await;
            for_task.state.lock().prepared = true;
            for_task.changed.notify_waiters();
        });
        tab
    }

    /// Takes over a cross-site frame, which runs in another process and has a session of its own.
    pub(super) fn adopt_frame(self: &Arc<Self>, session: Session, id: &str, parent: Option<String>) {
        let mut state = self.state.lock();
        let frame = state.frame_mut(id, &session);
        (frame.parent, frame.session, frame.contexts) = (parent, session.clone(), [None, None]);
        frame.url.clear();
        drop(state);
        drop(self.prepare(&session));
    }

    /// Sets a session up. The future only waits for the page to have taken that.
    fn prepare(self: &Arc<Self>, session: &Session) -> impl Future<Output = Result<(), cdp::Error>> + use<> {
        session.send("Page.enable", json!({}));
        self.learn_frames(session);
        session.send("Runtime.enable", json!({}));
        session.send("Runtime.addBinding", json!({"name": BINDING, "executionContextName": WORLD}));
        // Only a listener added before the page's own sees past `stopImmediatePropagation`.
        let watch = json!({"source": include_str!("../scripts/watch.js"), "worldName": WORLD, "runImmediately": true});
        session.send("Page.addScriptToEvaluateOnNewDocument", watch);
        dialogs::watch(session);
        logs::record(session);
        let audio = json!({"source": include_str!("../scripts/audio-hook.js"), "runImmediately": true});
        session.send("Page.addScriptToEvaluateOnNewDocument", audio);
        // Hidden pages throttle their timers, and instruments drop notes on blur.
        session.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        // Workers are paused at their start whatever the filter says, and only one that is attached can be resumed.
        let filter = ["iframe", "worker", "worklet"].map(|kind| json!({"type": kind}));
        let children = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter});
        session.send("Target.setAutoAttach", children);
        session.run("Runtime.runIfWaitingForDebugger", json!({}))
    }

    /// Takes all that is ours out of the user's tab, and detaches.
    pub(super) async fn leave(&self, root: &Session) {
        let leave =
            format!("() => {{ watch.leave(); globalThis.invoke?.('leave'); ({})('leave') }}", dialogs::TELL_PAGE);
        let unhook = r#"() => globalThis[Symbol.for("browser-keyboard.audio")]?.leave()"#;
        let frames = self.frames();
        let calls =
            frames.iter().flat_map(|it| [it.call::<()>(World::Ours, &leave, &[]), it.call(World::Page, unhook, &[])]);
        futures::future::join_all(calls).await;
        let _ = root.run("Target.detachFromTarget", json!({"sessionId": self.session.id()})).await;
    }

    /// The target id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The session of the main frame.
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub(super) fn journal(&self) -> Option<Arc<Journal>> {
        self.journal.clone()
    }

    /// The address of the main frame.
    pub fn url(&self) -> String {
        self.state.lock().frames.get(&self.id).map(|main| main.url.clone()).unwrap_or_default()
    }

    /// Shows the tab, and moves the focus from its address bar to its page, where typing by hand should go.
    pub fn bring_to_front(&self) {
        self.session.send("Page.bringToFront", json!({}));
    }

    /// The dialog that is open, if any.
    pub fn dialog(&self) -> Option<Dialog> {
        self.state.lock().dialogs.first().cloned()
    }

    /// Runs `work`, but fails as soon as the tab closes, crashes or shows a dialog: its reply might never come.
    pub async fn unless_blocked<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        tokio::select! {
            biased;
            obstacle = until(&self.changed, || self.state.lock().obstacle()) => Err(obstacle.into()),
            outcome = work => outcome,
        }
    }

    /// Waits for the state to give an answer.
    async fn until<T>(&self, what: &'static str, patience: Duration, check: impl Fn(&State) -> Option<T>) -> Result<T> {
        let answer = timeout(patience, until(&self.changed, || check(&self.state.lock())));
        self.unless_blocked(async { answer.await.map_err(|_| Error::Timeout(what)) }).await
    }

    /// The main frame, once scripts can run in it.
    pub async fn main_frame(&self) -> Result<Frame> {
        let ready = |state: &State| state.frames.get(&self.id).filter(|main| main.is_ready()).cloned();
        self.until("the page's document", navigation::LOAD_PATIENCE, ready).await
    }

    /// Every frame in which scripts can run.
    pub fn frames(&self) -> Vec<Frame> {
        self.state.lock().frames.values().filter(|frame| frame.is_ready()).cloned().collect()
    }

    /// Calls a function in our world of every frame at once, and returns the answers of those that gave one.
    pub async fn in_every_frame<T: serde::de::DeserializeOwned>(
        &self,
        function: &str,
        values: &[Value],
    ) -> Vec<(Frame, T)> {
        let calls = self.frames().into_iter().map(|frame| async move {
            let answer = timeout(Frame::PATIENCE, frame.call(World::Ours, function, values)).await.ok()?.ok()?;
            Some((frame, answer))
        });
        futures::future::join_all(calls).await.into_iter().flatten().collect()
    }
}
