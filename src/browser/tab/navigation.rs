//! Loading a page, and waiting until it can take keys.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{State, Tab};
use crate::browser::{Error, Result};

/// After this long a page that is still loading is handed over as it is.
pub(super) const LOAD_PATIENCE: Duration = Duration::from_secs(15);

/// How far a page had come when we stopped waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loaded {
    Fully,
    /// Its document is there and can be used, but `load` has not fired.
    Partly,
    /// The address gave a file, and the tab stayed as it was.
    AsDownload,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigated {
    /// Absent when only the fragment changed.
    loader_id: Option<String>,
    error_text: Option<String>,
    #[serde(default)]
    is_download: bool,
}

/// A move within a tab's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Back,
    Forward,
    Reload,
}

impl Tab {
    /// Loads a URL, and returns at `load`.
    pub async fn navigate(&self, url: &str) -> Result<Loaded> {
        let failed = |cause: &str| Error::LoadFailed { url: url.into(), cause: cause.into() };
        let before = self.leave_document().await?;
        let started = timeout(LOAD_PATIENCE * 2, self.session.call("Page.navigate", json!({"url": url})));
        let started =
            async { Ok::<Navigated, Error>(started.await.map_err(|_| failed("the server did not answer"))??) };
        match self.unless_blocked(started).await? {
            Navigated { is_download: true, .. } => Ok(Loaded::AsDownload),
            Navigated { error_text: Some(cause), .. } => Err(failed(&cause)),
            Navigated { loader_id: None, .. } => Ok(Loaded::Fully),
            Navigated { .. } => self.loaded_after(before).await,
        }
    }

    /// The method and parameters of the call that takes a step, if the history has room for it.
    pub(super) async fn call_for(&self, step: Step) -> Result<(&'static str, Value)> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct History {
            current_index: usize,
            entries: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            id: i64,
        }
        let (offset, side) = match step {
            Step::Reload => return Ok(("Page.reload", json!({}))),
            Step::Back => (-1, "earlier"),
            Step::Forward => (1, "later"),
        };
        let History { current_index, entries } = self.session.call("Page.getNavigationHistory", json!({})).await?;
        let entry = current_index.checked_add_signed(offset).and_then(|index| entries.get(index));
        let entry = entry.ok_or(Error::EndOfHistory(side))?;
        Ok(("Page.navigateToHistoryEntry", json!({"entryId": entry.id})))
    }

    /// The count of the present document. A crashed one stops being an obstacle, since it is being replaced.
    pub(super) async fn leave_document(&self) -> Result<u64> {
        self.state.lock().crashed = false;
        self.until("the tab", LOAD_PATIENCE, |state| state.prepared.then_some(state.document)).await
    }

    /// Waits for a later document than `before` to load.
    async fn loaded_after(&self, before: u64) -> Result<Loaded> {
        let loaded =
            |state: &State| (state.document > before && !state.loading && state.navigating.is_none()).then_some(());
        match self.until("the page to load", LOAD_PATIENCE, loaded).await {
            Err(Error::Timeout(_)) if self.state.lock().document > before => Ok(Loaded::Partly),
            outcome => outcome.map(|()| Loaded::Fully),
        }
    }

    /// Waits until keys would reach the document that is meant to get them.
    pub(in crate::browser) async fn ready_for_keys(&self) -> Result<()> {
        let settled =
            |state: &State| (state.prepared && state.navigating.is_none()).then_some((state.document, state.painted));
        let (document, painted) = self.until("the navigation to end", LOAD_PATIENCE, settled).await?;
        // Without our launch flags a page drops keys until its first paint, and a screenshot forces one.
        if self.borrowed && painted != Some(document) {
            let params = json!({"format": "jpeg", "quality": 0, "optimizeForSpeed": true});
            self.unless_blocked(async { Ok::<_, Error>(self.session.run("Page.captureScreenshot", params).await?) })
                .await?;
            self.state.lock().painted = Some(document);
        }
        Ok(())
    }
}
