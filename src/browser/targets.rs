//! The browser's tabs: which there are, which is current, and which of them an event belongs to.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::{Browser, Error, Result, Tab, until};
use crate::cdp::{Event, Listener};

const STARTUP: Duration = Duration::from_secs(30);

/// A tab as the browser lists it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TabInfo {
    #[serde(rename(deserialize = "targetId"))]
    pub id: String,
    pub title: String,
    pub url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    #[serde(flatten)]
    tab: TabInfo,
    #[serde(rename = "type")]
    kind: String,
    /// Set on pages that are no tabs, such as prerendered ones.
    subtype: Option<String>,
    parent_frame_id: Option<String>,
}

impl TargetInfo {
    fn is_tab(&self) -> bool {
        self.kind == "page" && self.subtype.is_none() && !self.tab.url.starts_with("devtools:")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetEvent {
    target_info: Option<TargetInfo>,
    #[serde(default)]
    target_id: String,
    #[serde(default)]
    session_id: String,
}

#[derive(Default)]
pub(super) struct Targets {
    /// In the order they opened.
    listed: Vec<TabInfo>,
    /// By session id; a tab stands here once more for each of its cross-site frames.
    sessions: HashMap<String, Arc<Tab>>,
    current: Option<String>,
    /// The blank tab that the browser started with, until a page is opened in it.
    spare: Option<String>,
    pub disconnected: bool,
}

impl Targets {
    fn attached(&self, id: &str) -> Option<Arc<Tab>> {
        self.sessions.values().find(|tab| tab.id() == id).cloned()
    }

    fn note(&mut self, info: TabInfo) {
        match self.listed.iter_mut().find(|listed| listed.id == info.id) {
            Some(listed) => *listed = info,
            None => self.listed.push(info),
        }
    }

    fn resolve(&self, index_or_id: &str) -> Result<String> {
        let by_index = || self.listed.get(index_or_id.parse::<usize>().ok()?);
        let found = self.listed.iter().find(|tab| tab.id == index_or_id).or_else(by_index);
        found.map(|tab| tab.id.clone()).ok_or_else(|| Error::NoSuchTab(index_or_id.into()))
    }
}

impl Browser {
    /// Learns the tabs. In our own browser every tab is taken over as it opens; in the user's, only when asked for.
    pub(super) async fn discover(&self) -> Result<()> {
        let discovering = self.root.run("Target.setDiscoverTargets", json!({"discover": true}));
        if self.mode.attached {
            return Ok(discovering.await?);
        }
        self.downloads.take_charge();
        let pages =
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
        self.root.send("Target.setAutoAttach", pages);
        let first = until(&self.changed, || {
            let targets = self.targets.lock();
            let first = targets.sessions.values().next().map(|tab| Ok(tab.id().to_owned()));
            first.or_else(|| targets.disconnected.then_some(Err(crate::cdp::Error::Closed)))
        });
        // A browser that exited before we listened shows only in the failure of a call.
        let first = async {
            discovering.await?;
            first.await
        };
        let first = timeout(STARTUP, first).await.map_err(|_| Error::Timeout("the browser's first tab"))??;
        let mut targets = self.targets.lock();
        (targets.current, targets.spare) = (Some(first.clone()), Some(first));
        Ok(())
    }

    /// The open tabs, oldest first.
    pub async fn tabs(&self) -> Result<Vec<TabInfo>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listing {
            target_infos: Vec<TargetInfo>,
        }
        // Titles change without an event.
        let listing: Listing = self.root.call("Target.getTargets", json!({})).await?;
        let mut targets = self.targets.lock();
        for listed in &mut targets.listed {
            if let Some(fresh) = listing.target_infos.iter().find(|fresh| fresh.tab.id == listed.id) {
                *listed = fresh.tab.clone();
            }
        }
        Ok(targets.listed.clone())
    }

    /// The ids of the open tabs, as far as events have told.
    pub(super) fn tab_ids(&self) -> Vec<String> {
        self.targets.lock().listed.iter().map(|tab| tab.id.clone()).collect()
    }

    /// The tab that tools act on unless they name another.
    pub fn current_tab(&self) -> Option<Arc<Tab>> {
        let targets = self.targets.lock();
        targets.attached(targets.current.as_ref()?)
    }

    /// A tab by index or id, or the current one.
    pub async fn tab(&self, index_or_id: Option<&str>) -> Result<Arc<Tab>> {
        let Some(index_or_id) = index_or_id else { return self.current_tab().ok_or(Error::NoCurrentTab) };
        let id = self.targets.lock().resolve(index_or_id)?;
        if self.mode.attached && self.targets.lock().attached(&id).is_none() {
            let _attaching = self.attaching.lock().await;
            if self.targets.lock().attached(&id).is_none() {
                self.root.run("Target.attachToTarget", json!({"targetId": id, "flatten": true})).await?;
            }
        }
        let attached = timeout(STARTUP, until(&self.changed, || self.targets.lock().attached(&id)));
        attached.await.map_err(|_| Error::Timeout("the tab"))
    }

    /// Makes a tab current and brings it to the front.
    pub async fn select(&self, tab: &Tab) -> Result<()> {
        self.targets.lock().current = Some(tab.id().into());
        Ok(self.root.run("Target.activateTarget", json!({"targetId": tab.id()})).await?)
    }

    /// The tab that the browser started with if it is still blank, else a new one. It becomes current.
    pub async fn blank_tab(&self) -> Result<Arc<Tab>> {
        let spare = self.targets.lock().spare.take();
        let spare = spare.and_then(|id| self.targets.lock().attached(&id)).filter(|tab| tab.url() == "about:blank");
        let tab = match spare {
            Some(tab) => tab,
            None => self.new_tab().await?,
        };
        self.targets.lock().current = Some(tab.id().into());
        Ok(tab)
    }

    /// Opens a blank tab.
    pub async fn new_tab(&self) -> Result<Arc<Tab>> {
        let created: TargetEvent = self.root.call("Target.createTarget", json!({"url": "about:blank"})).await?;
        self.tab(Some(&created.target_id)).await
    }

    /// Closes a tab by index or id, and waits until it is gone.
    pub async fn close_tab(&self, index_or_id: &str) -> Result<()> {
        let id = self.targets.lock().resolve(index_or_id)?;
        if !self.mode.attached && self.targets.lock().listed.len() == 1 {
            // A window that loses its last tab takes the browser with it.
            self.root.run("Target.createTarget", json!({"url": "about:blank"})).await?;
        }
        self.root.run("Target.closeTarget", json!({"targetId": id})).await?;
        let gone = until(&self.changed, || self.targets.lock().resolve(&id).err());
        timeout(STARTUP, gone).await.map(drop).map_err(|_| Error::Timeout("the tab to close"))
    }

    pub(super) fn attached_tabs(&self) -> Vec<Arc<Tab>> {
        let targets = self.targets.lock();
        targets.listed.iter().filter_map(|listed| targets.attached(&listed.id)).collect()
    }

    fn on_target_event(&self, event: &Event) -> Option<()> {
        let TargetEvent { target_info, target_id, session_id } = event.params()?;
        match event.method {
            "Target.targetCreated" | "Target.targetInfoChanged" => {
                self.targets.lock().note(target_info.filter(TargetInfo::is_tab)?.tab);
            }
            "Target.targetDestroyed" => {
                let mut targets = self.targets.lock();
                targets.listed.retain(|tab| tab.id != target_id);
                if targets.current.as_ref() == Some(&target_id) {
                    // In the user's browser no tab becomes current unasked.
                    targets.current = targets.listed.last().filter(|_| !self.mode.attached).map(|tab| tab.id.clone());
                }
            }
            "Target.attachedToTarget" => self.on_attached(event.session, &session_id, target_info?),
            "Target.detachedFromTarget" => self.on_detached(&session_id),
            _ => return None,
        }
        self.changed.notify_waiters();
        Some(())
    }

    fn on_attached(&self, parent_session: &str, session_id: &str, info: TargetInfo) {
        let session = self.root.sibling(session_id);
        let mut targets = self.targets.lock();
        let tab = match targets.sessions.get(parent_session).cloned() {
            Some(tab) if info.kind == "iframe" => {
                tab.adopt_frame(session, &info.tab.id, info.parent_frame_id);
                tab
            }
            None if info.is_tab() => {
                targets.note(info.tab.clone());
                Tab::take_over(self, session, info.tab)
            }
            _ => return session.send("Runtime.runIfWaitingForDebugger", json!({})),
        };
        targets.sessions.insert(session_id.into(), tab);
    }

    fn on_detached(&self, session_id: &str) {
        let mut targets = self.targets.lock();
        let Some(tab) = targets.sessions.remove(session_id) else { return };
        let mut gone = vec![session_id.to_owned()];
        if tab.session().id() == session_id {
            gone.extend(targets.sessions.extract_if(|_, other| Arc::ptr_eq(other, &tab)).map(|(id, _)| id));
            drop(targets);
            tab.on_closed("the tab was closed");
        }
        gone.iter().for_each(|id| self.root.connection().abandon(id));
    }
}

impl Listener for Browser {
    fn event(self: Arc<Self>, event: &Event) {
        let _within_runtime = self.runtime.enter();
        if event.method.starts_with("Target.") {
            self.on_target_event(event);
            return;
        }
        if event.method.contains(".download") {
            self.downloads.on_event(event);
            return;
        }
        let tab = self.targets.lock().sessions.get(event.session).cloned();
        if let Some(tab) = tab {
            tab.on_event(event);
        }
    }

    fn key_answered(&self, id: u32, error: Option<&str>) {
        self.keys.on_answer(id, error);
    }

    fn closed(&self) {
        let _within_runtime = self.runtime.enter();
        let tabs = self.attached_tabs();
        *self.targets.lock() = Targets { disconnected: true, ..Targets::default() };
        self.changed.notify_waiters();
        if let Some(watcher) = self.watcher.lock().take() {
            let cause =
                if self.mode.attached { "the connection to the browser was lost" } else { "the browser exited" };
            self.keys.on_browser_gone(cause);
            tokio::spawn(watcher.finish());
        }
        tabs.iter().for_each(|tab| tab.on_closed("the browser exited"));
    }
}
