//! One frame's document, and calls into it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{page::Notes, remote::Evaluated};
use crate::{
    browser::Result,
    cdp::{self, Session},
};

/// Whose variables a script sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    /// The page's own.
    Page,
    /// Ours, which the page can neither see nor alter.
    Ours,
}

/// One world of one document.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Context {
    /// Unique only within a renderer process; events quote it.
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
    #[serde(skip)]
    pub notes: Mutex<Notes>,
}

/// How far a frame has come with its latest navigation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Idle,
    /// The page has asked for one, which the browser may yet refuse.
    Requested,
    Loading,
}

/// A frame as it was when this value was taken: calls fail once it holds another document.
#[derive(Clone)]
pub struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub url: String,
    pub session: Session,
    /// Indexed by [`World`].
    pub(super) contexts: [Option<Arc<Context>>; 2],
    pub(super) progress: Progress,
    /// Counts the navigations that were asked for or begun.
    pub(super) departures: u64,
}

impl Frame {
    /// How long keys and listening wait for a frame before passing it over: a stuck advert must not hold them up.
    pub const PATIENCE: Duration = Duration::from_secs(1);

    pub(super) fn new(id: &str, session: Session) -> Frame {
        let (contexts, progress) = ([None, None], Progress::Idle);
        Frame { id: id.into(), parent: None, url: String::new(), session, contexts, progress, departures: 0 }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.contexts.iter().all(Option::is_some)
    }

    /// The protocol's `uniqueContextId` of a world. No other document ever has it.
    pub fn context_id(&self, world: World) -> Result<&str> {
        Ok(&self.context(world)?.unique_id)
    }

    pub(super) fn context(&self, world: World) -> Result<&Context> {
        Ok(self.contexts[world as usize].as_ref().ok_or(cdp::Error::Detached)?)
    }

    /// Calls a function and awaits its result. `values` travel as data, never as code.
    pub async fn call<T: DeserializeOwned>(&self, world: World, function: &str, values: &[Value]) -> Result<T> {
        let arguments = values.iter().map(|value| json!({"value": value})).collect();
        self.call_with(world, function, arguments).await
    }

    /// Like [`Frame::call`], with the protocol's own call arguments, which can be objects of the page.
    pub(super) async fn call_with<T: DeserializeOwned>(
        &self,
        world: World,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        const METHOD: &str = "Runtime.callFunctionOn";
        let params = json!({
            "functionDeclaration": function,
            "uniqueContextId": self.context_id(world)?,
            "arguments": arguments,
            "returnByValue": true,
            "awaitPromise": true,
        });
        let result = self.session.call::<Evaluated>(METHOD, params).await?.into_result()?;
        serde_json::from_value(result.value)
            .map_err(|cause| cdp::Error::Malformed { method: METHOD.into(), cause: cause.to_string() }.into())
    }
}
