//! Whether a page holds secrets, and marking those that no shape would catch.

use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::{task::spawn_blocking, time::timeout};

use super::{Element, Frame, Page, elements::of_answering};
use crate::browser::{Error, Result, Unfit, secrets};

/// What a page would give away, in any of its frames.
#[derive(Debug, Default, Deserialize)]
pub struct Exposure {
    /// An element has `data-sen-secret`.
    pub marked: bool,
    /// There is a credential in its markup, text or fields.
    pub shown: bool,
}

impl Exposure {
    /// Whether a picture of the page must not be taken.
    pub fn forbids_pictures(&self) -> bool {
        self.marked || self.shown
    }
}

impl Page {
    /// Looks through every frame. One that does not answer is an error, since it might show anything.
    pub async fn exposure(&self) -> Result<Exposure> {
        if !self.guarded {
            return Ok(Exposure::default());
        }
        self.steadily(|| async {
            let frames = self.frames().await?;
            let mut all = Exposure::default();
            for found in join_all(frames.iter().map(|frame| self.patiently(frame, self.exposure_of(frame)))).await {
                let Exposure { marked, shown } = found?;
                (all.marked, all.shown) = (all.marked || marked, all.shown || shown);
            }
            Ok(all)
        })
        .await
    }

    async fn exposure_of(&self, frame: &Frame) -> Result<Exposure> {
        #[derive(Deserialize)]
        struct Found {
            #[serde(flatten)]
            exposure: Exposure,
            passwords: Vec<String>,
        }
        let html = self.survey_roots(frame).await?;
        let in_markup = spawn_blocking(move || secrets::is_in_markup(&html));
        let Found { exposure, passwords } = self.ask(frame, "exposure", json!([])).await?;
        passwords.iter().for_each(|password| self.browser.passwords.note(password));
        Ok(Exposure { shown: exposure.shown || in_markup.await.unwrap_or(true), ..exposure })
    }

    /// Learns what the password fields hold, unless the page is stuck: its console is wanted most just then.
    pub async fn look_for_passwords(&self) {
        let _ = timeout(Frame::PATIENCE, self.exposure()).await;
    }

    /// The latest console messages and uncaught errors, oldest first, less any password that is known.
    pub fn console(&self) -> Vec<String> {
        self.tab.console().into_iter().map(|line| self.without_passwords(line)).collect()
    }

    /// A text that the page has logged or sent, less any password that has been typed or seen.
    pub fn without_passwords(&self, text: String) -> String {
        if self.guarded { self.browser.passwords.hide(text) } else { text }
    }

    /// Whether anything is marked. This is quick on pages that never mention the attribute.
    pub async fn has_marks(&self) -> Result<bool> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Search {
            result_count: usize,
        }
        if !self.guarded {
            return Ok(false);
        }
        let mut frames = self.frames().await?;
        // One search covers all the frames of a session, closed shadow roots included.
        let mut sessions = std::collections::HashSet::new();
        frames.retain(|frame| sessions.insert(frame.session.id().to_owned()));
        let searches = frames.iter().map(|frame| {
            frame.session.send("DOM.enable", json!({}));
            let search = frame.session.call::<Search>("DOM.performSearch", json!({"query": "data-sen-secret"}));
            frame.session.send("DOM.disable", json!({}));
            self.patiently(frame, self.tab.unless_blocked(async { Ok(search.await?.result_count > 0) }))
        });
        Ok(of_answering(join_all(searches).await)?.contains(&true) && self.exposure().await?.marked)
    }

    /// Whether the element that holds this frame, or any around that, is marked.
    pub(super) async fn is_in_marked_frame(&self, frame: &Frame) -> Result<bool> {
        let mut child = frame.clone();
        while let Some(parent) = self.parent_of(&child).filter(|_| self.guarded) {
            self.survey_owner(&parent, &child).await?;
            if self.ask(&parent, "isFrameMarked", json!([child.id])).await? {
                return Ok(true);
            }
            child = parent;
        }
        Ok(false)
    }

    /// Marks every match in every frame, and returns how many there are.
    pub async fn mark(&self, selector: &str, value: &str) -> Result<usize> {
        let frames = self.frames().await?;
        let marks = frames.iter().map(|frame| {
            self.patiently(frame, async move {
                self.survey_roots(frame).await?;
                self.ask::<usize>(frame, "mark", json!([selector, value])).await
            })
        });
        match join_all(marks).await.into_iter().sum::<Result<usize>>()? {
            0 => Err(Error::NoMatch(selector.into())),
            count => Ok(count),
        }
    }

    /// Sets `data-sen-nonce` on an element that is visible and not marked.
    pub async fn set_nonce(&self, Element { frame, handle }: &Element, value: &str) -> Result<()> {
        if self.is_in_marked_frame(frame).await? {
            return Err(Unfit::Marked.into());
        }
        self.ask(frame, "setNonce", json!([handle, value])).await
    }
}
