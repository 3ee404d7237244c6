//! Calls on one flat session.

use std::{sync::Arc, time::Duration};

use serde::{Serialize, de::DeserializeOwned, de::IgnoredAny};

use super::{Connection, Error};

/// No call waits longer than this: some replies never come.
const PATIENCE: Duration = Duration::from_secs(60);

/// The browser itself, a tab, or a cross-site frame.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    id: Arc<str>,
}

impl Session {
    /// The browser's own session.
    pub fn root(connection: Arc<Connection>) -> Session {
        Session { connection, id: "".into() }
    }

    /// Another session on the same connection.
    pub fn sibling(&self, id: &str) -> Session {
        Session { connection: self.connection.clone(), id: id.into() }
    }

    /// The protocol's `sessionId`; empty for the browser's own session.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The link that this session runs on.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Sends a call at once, in order with earlier ones; the future only waits for its result.
    pub fn call<R: DeserializeOwned>(
        &self,
        method: &str,
        params: serde_json::Value,
    ) -> impl Future<Output = Result<R, Error>> + Send + use<R> {
        let answer = self.connection.start(&self.id, method, params);
        let method = method.to_owned();
        async move {
            let Ok(answer) = tokio::time::timeout(PATIENCE, answer).await else { return Err(Error::Timeout(method)) };
            let result = answer.map_err(|_| Error::Closed)??;
            serde_json::from_str(result.get()).map_err(|cause| Error::Malformed { method, cause: cause.to_string() })
        }
    }

    /// Like [`Session::call`], for a result that says nothing.
    pub fn run(&self, method: &str, params: serde_json::Value) -> impl Future<Output = Result<(), Error>> + use<> {
        let result = self.call::<IgnoredAny>(method, params);
        async { result.await.map(drop) }
    }

    /// Sends a call whose outcome does not matter.
    pub fn send(&self, method: &str, params: impl Serialize) {
        self.connection.start(&self.id, method, params);
    }
}
