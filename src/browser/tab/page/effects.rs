//! Doing something to a page, and finding out what that caused.

use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use super::{super::frame::Progress, Frame, LOAD_PATIENCE, Page, State};
use crate::browser::{Error, Result, secrets, until};

/// How long the browser may take to begin what a page has asked for. It says nothing if it refuses.
pub(super) const BEGINNING: Duration = Duration::from_secs(2);
pub(super) const LONGEST_URL: usize = 500;

/// What an action did, and what came of it.
pub struct Outcome {
    /// A sentence each, the action's own first.
    pub sentences: Vec<String>,
    /// Whether the page can be read now: it is there, and shows no dialog.
    pub readable: bool,
}

/// How things stood before an action.
pub(super) struct Before {
    frame: Frame,
    pub main_departures: u64,
    pub document: u64,
    pub moves: u64,
    url: String,
    tabs: Vec<String>,
}

impl Page {
    /// Notes how things stand, for an action in `frame`.
    pub(super) fn before(&self, frame: &Frame) -> Before {
        let (url, tabs) = (self.tab.url(), self.browser.tab_ids());
        let mut state = self.tab.state.lock();
        state.windows.clear();
        state.file_chooser = None;
        Before {
            frame: state.frames.get(&frame.id).unwrap_or(frame).clone(),
            main_departures: state.frames.get(&self.tab.id).map_or(0, |main| main.departures),
            document: state.document,
            moves: state.moves,
            url,
            tabs,
        }
    }

    /// Runs `action`, which `did` describes, and waits for what it set off.
    pub(super) async fn act(
        &self,
        frame: &Frame,
        did: String,
        action: impl Future<Output = Result<()>>,
    ) -> Result<Outcome> {
        // A dialog that is open already is a refusal; one that the action opens is its result.
        self.tab.unless_blocked(async { Ok::<_, Error>(()) }).await?;
        let before = self.before(frame);
        let acted = self.tab.unless_blocked(action).await;
        self.conclude(before, did, acted).await
    }

    /// Waits for what an action set off, and puts it into words.
    pub(super) async fn conclude(&self, before: Before, did: String, acted: Result<()>) -> Result<Outcome> {
        let followed = match acted {
            Ok(()) => self.follow(&before).await,
            // The action closed its own frame or tab before the browser could answer.
            Err(Error::Protocol(crate::cdp::Error::Detached)) => self.follow(&before).await,
            Err(error) => Err(error),
        };
        let mut sentences = vec![did];
        let (unreachable, moved, chooser) = {
            let state = self.tab.state.lock();
            (state.unreachable, state.document != before.document, state.file_chooser.is_some())
        };
        let url = secrets::clip(&self.tab.url(), LONGEST_URL);
        if moved || self.tab.url() != before.url {
            sentences.push(format!("{} {url}", if unreachable { "Could not load" } else { "Navigated to" }));
        }
        let readable = followed.is_ok() || (moved && matches!(followed, Err(Error::Timeout(_))));
        match followed {
            Ok(()) => {}
            Err(Error::Timeout(_)) if moved => sentences.push("The page is usable but still loading.".into()),
            Err(Error::Timeout(_)) => sentences.push("A navigation has begun, and is waiting for its server.".into()),
            Err(obstacle @ (Error::Dialog(_) | Error::TabClosed | Error::Crashed)) => {
                sentences.push(format!("Now {obstacle}"));
            }
            Err(error) => return Err(error),
        }
        sentences.extend(chooser.then(|| "It asks for a file; call browser_upload on it.".into()));
        sentences.extend(self.opened_tabs(&before).await);
        sentences.extend(self.downloads().await);
        Ok(Outcome { sentences, readable })
    }

    /// Waits for the page's handlers and zero-delay timers, then for any navigation or download that they began.
    async fn follow(&self, before: &Before) -> Result<()> {
        // The frames that have set off since, and how far each has come.
        let travelling = |state: &State| {
            let watched = [(&self.tab.id, before.main_departures), (&before.frame.id, before.frame.departures)];
            let departed = |(id, count): (&String, u64)| {
                state.frames.get(id).filter(|it| it.departures != count).map(|it| it.progress)
            };
            watched.into_iter().filter_map(departed).collect::<Vec<_>>()
        };
        let under_way = |state: &State| state.navigating.is_some() || travelling(state).contains(&Progress::Loading);
        // The browser holds calls back during a navigation, so that must end the wait too.
        let departed = self.tab.until("the page", Duration::MAX, |state| under_way(state).then_some(false));
        let download_asked = tokio::select! {
            biased;
            departed = departed => departed?,
            settled = self.ask(&before.frame, "settle", json!([])) => settled.unwrap_or(false),
        };
        let begun = |state: &State| (!travelling(state).contains(&Progress::Requested)).then_some(());
        let _ = self.tab.until("the navigation", BEGINNING, begun).await;
        let fetching = self.tab.state.lock().navigating.is_some();
        self.tab.until("the page to load", LOAD_PATIENCE, |state| (!under_way(state)).then_some(())).await?;
        let stayed = self.tab.state.lock().document == before.document;
        if stayed && (download_asked || fetching) {
            let _ = timeout(BEGINNING, self.browser.downloads.begun()).await;
        }
        Ok(())
    }

    async fn opened_tabs(&self, before: &Before) -> Vec<String> {
        let asked = std::mem::take(&mut self.tab.state.lock().windows);
        let Some(url) = asked.first() else { return Vec::new() };
        let opened = || {
            let tabs = self.browser.tab_ids().into_iter().enumerate();
            Some(tabs.filter(|(_, id)| !before.tabs.contains(id)).collect::<Vec<_>>()).filter(|new| !new.is_empty())
        };
        let first = timeout(BEGINNING, until(&self.browser.changed, opened)).await;
        if let (Ok([(_, id), ..]), false) = (first.as_deref(), self.tab.borrowed || url.starts_with("about:"))
            && let Ok(Ok(tab)) = timeout(BEGINNING, self.browser.tab(Some(id))).await
        {
            let loaded = |state: &State| (state.document > 0 && !state.loading).then_some(());
            if let Err(Error::TabClosed) = tab.until("the new tab", BEGINNING, loaded).await {
                // A tab that was opened only to download a file closes by itself.
                let _ = timeout(BEGINNING, self.browser.downloads.begun()).await;
            }
        }
        let urls = asked.iter().chain(std::iter::repeat(url));
        let say = |((index, id), url): ((usize, String), &String)| {
            format!("Opened tab {index} ({id}) for {}; browser_tabs selects it.", secrets::clip(url, LONGEST_URL))
        };
        opened().into_iter().flatten().zip(urls).map(say).collect()
    }

    /// A sentence for each download that has begun or ended since a reply last told of it.
    pub async fn downloads(&self) -> Vec<String> {
        self.browser.downloads.news().await
    }
}
