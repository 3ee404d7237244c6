//! A tab as the page tools see it: elements to find, read and act on, through the scripts in `scripts/page`.

mod drag;
mod effects;
mod elements;
mod eval;
mod exposure;
mod fields;
mod keys;
mod mouse;
mod outline;
mod screen;
mod survey;
mod travel;

use std::{sync::Arc, time::Duration};

pub use effects::Outcome;
pub(super) use elements::Refs;
pub use elements::{Element, Locator, Reading};
pub use exposure::Exposure;
pub use keys::Press;
pub use mouse::{Button, Direction, Point, Spot};
pub use outline::{Extent, Line, Outline, Place, Summary};
pub use screen::{Area, Screen, Viewport};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
pub(super) use survey::Notes;
use tokio::time::timeout;

use super::{Frame, State, Tab, World, navigation::LOAD_PATIENCE};
use crate::{
    browser::{Browser, Error, Result, Unfit, secrets},
    cdp,
};

/// How long a tool waits for a frame inside the page to answer, or for input to reach it.
const TOOL_PATIENCE: Duration = Duration::from_secs(3);
/// The objects that we take from a document for a moment.
const OBJECTS: &str = "browser-keyboard";

const SCRIPTS: &str = concat!(
    "function (settings) { 'use strict';\n",
    include_str!("../../scripts/page/commands.js"),
    include_str!("../../scripts/page/tree.js"),
    include_str!("../../scripts/page/secrets.js"),
    include_str!("../../scripts/page/roles.js"),
    include_str!("../../scripts/page/handles.js"),
    include_str!("../../scripts/page/outline.js"),
    include_str!("../../scripts/page/pointer.js"),
    include_str!("../../scripts/page/fields.js"),
    include_str!("../../scripts/page/extract.js"),
    "globalThis.invoke = invoke; }",
);

/// One caller's view of a tab.
pub struct Page {
    browser: Arc<Browser>,
    tab: Arc<Tab>,
    /// Whether secrets are kept from this caller.
    guarded: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Reply<T> {
    Done(T),
    Refused(Unfit),
}

impl Page {
    /// A view of `tab`. With `guarded`, what is read leaves secrets out.
    pub fn new(browser: Arc<Browser>, tab: Arc<Tab>, guarded: bool) -> Page {
        Page { browser, tab, guarded }
    }

    /// The tab itself.
    pub fn tab(&self) -> &Tab {
        &self.tab
    }

    /// Tells the present document from every other, in any tab.
    pub fn document(&self) -> (String, u64) {
        (self.tab.id.clone(), self.tab.state.lock().document)
    }

    /// The main frame, once it is not on its way elsewhere: until then the browser would hold our calls back.
    async fn main(&self) -> Result<Frame> {
        let arrived = |state: &State| state.navigating.is_none().then_some(());
        self.tab.until("the next page", LOAD_PATIENCE, arrived).await?;
        self.tab.main_frame().await
    }

    /// Every frame, the main one first.
    async fn frames(&self) -> Result<Vec<Frame>> {
        let main = self.main().await?;
        let mut others = self.tab.frames();
        others.retain(|frame| frame.id != main.id);
        others.sort_by(|a, b| a.url.cmp(&b.url));
        Ok([main].into_iter().chain(others).collect())
    }

    fn parent_of(&self, frame: &Frame) -> Option<Frame> {
        self.tab.state.lock().frames.get(frame.parent.as_ref()?).cloned()
    }

    /// Bounds work in a frame inside the page, so that a stuck advert does not hold up the rest.
    async fn patiently<T>(&self, frame: &Frame, work: impl Future<Output = Result<T>>) -> Result<T> {
        if frame.id == self.tab.id {
            return work.await;
        }
        timeout(TOOL_PATIENCE, work).await.map_err(|_| Error::Timeout("a frame of the page"))?
    }

    /// Runs `read` once more if a navigation took the document from under it.
    async fn steadily<T, F: Future<Output = Result<T>>>(&self, read: impl Fn() -> F) -> Result<T> {
        match read().await {
            Err(Error::Protocol(cdp::Error::Refused { .. } | cdp::Error::Detached)) => read().await,
            outcome => outcome,
        }
    }

    /// Makes a protocol call on a frame's session.
    async fn call<T: DeserializeOwned>(&self, frame: &Frame, method: &str, params: Value) -> Result<T> {
        self.tab.unless_blocked(async { Ok(frame.session.call(method, params).await?) }).await
    }

    /// Runs a command of the page scripts. `values` is an array.
    async fn ask<T: DeserializeOwned>(&self, frame: &Frame, command: &str, values: Value) -> Result<T> {
        let values = values.as_array().into_iter().flatten();
        self.ask_with(frame, command, values.map(|value| json!({"value": value})).collect()).await
    }

    /// Like [`Page::ask`], with the protocol's own call arguments.
    async fn ask_with<T: DeserializeOwned>(&self, frame: &Frame, command: &str, rest: Vec<Value>) -> Result<T> {
        let arguments = [json!({"value": command}), json!({"value": self.guarded})].into_iter().chain(rest).collect();
        let asked = async {
            install(frame)?;
            frame.call_with::<String>(World::Ours, "(...values) => invoke(...values)", arguments).await
        };
        match serde_json::from_str(&self.tab.unless_blocked(asked).await?) {
            Ok(Reply::Done(answer)) => Ok(answer),
            Ok(Reply::Refused(reason)) => Err(reason.into()),
            Err(cause) => Err(cdp::Error::Malformed { method: command.into(), cause: cause.to_string() }.into()),
        }
    }
}

/// Sends the scripts ahead of a document's first command, so that pages which are only played pay nothing for them.
fn install(frame: &Frame) -> Result<()> {
    let context = frame.context(World::Ours)?;
    let mut notes = context.notes.lock();
    if !std::mem::replace(&mut notes.installed, true) {
        let settings = json!({"shapes": secrets::pattern(), "redacted": secrets::REDACTED});
        let params = json!({
            "functionDeclaration": SCRIPTS,
            "uniqueContextId": context.unique_id,
            "arguments": [{"value": settings}],
        });
        frame.session.send("Runtime.callFunctionOn", params);
    }
    Ok(())
}
