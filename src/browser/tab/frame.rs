//! One frame's document, and calls into it.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    browser::{Error, Result},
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
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Context {
    /// Unique only within a renderer process; events quote it.
    pub id: i64,
    pub unique_id: String,
}

/// A frame as it was when this value was taken: calls fail once it holds another document.
#[derive(Clone)]
pub struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub url: String,
    pub session: Session,
    /// Indexed by [`World`].
    pub(super) contexts: [Option<Context>; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    result: RemoteValue,
    exception_details: Option<Exception>,
}

#[derive(Deserialize)]
struct RemoteValue {
    #[serde(default)]
    value: Value,
    description: Option<String>,
}

#[derive(Deserialize)]
struct Exception {
    text: String,
}

impl Frame {
    pub(super) fn new(id: &str, session: Session) -> Frame {
        Frame { id: id.into(), parent: None, url: String::new(), session, contexts: [None, None] }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.contexts.iter().all(Option::is_some)
    }

    /// The protocol's `uniqueContextId` of a world. No other document ever has it.
    pub fn context_id(&self, world: World) -> Result<&str> {
        Ok(&self.contexts[world as usize].as_ref().ok_or(cdp::Error::Detached)?.unique_id)
    }

    /// Calls a function and awaits its result. `values` travel as data, never as code.
    pub async fn call<T: DeserializeOwned>(&self, world: World, function: &str, values: &[Value]) -> Result<T> {
        const METHOD: &str = "Runtime.callFunctionOn";
        let params = json!({
            "functionDeclaration": function,
            "uniqueContextId": self.context_id(world)?,
            "arguments": values.iter().map(|value| json!({"value": value})).collect::<Value>(),
            "returnByValue": true,
            "awaitPromise": true,
        });
        let Evaluated { result, exception_details } = self.session.call(METHOD, params).await?;
        if let Some(exception) = exception_details {
            return Err(Error::Script(result.description.unwrap_or(exception.text)));
        }
        serde_json::from_value(result.value)
            .map_err(|cause| cdp::Error::Malformed { method: METHOD.into(), cause: cause.to_string() }.into())
    }
}
