//! The caller's own scripts.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::{
    super::remote::{Evaluated, Remote},
    Frame, Page, World,
};
use crate::browser::{Error, Result};

const TO_JSON: &str =
    concat!("function (value) {\n", include_str!("../../scripts/to-json.js"), "return toJson(value); }");

/// The objects of one evaluation, which the page keeps alive until this is dropped.
struct Objects<'a> {
    frame: &'a Frame,
    group: String,
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        self.frame.session.send("Runtime.releaseObjectGroup", json!({"objectGroup": self.group}));
    }
}

impl Page {
    /// Evaluates as a console does, and returns JSON. `turn` is held until the script is on its way; without one the
    /// script may only read.
    pub async fn eval<T>(&self, expression: &str, patience: Duration, turn: Option<T>) -> Result<String> {
        let (frame, read_only, start) = (self.main().await?, turn.is_none(), Instant::now());
        let objects = Objects { frame: &frame, group: format!("{start:?}") };
        let trimmed = expression.trim();
        let is_object = trimmed.starts_with('{') && trimmed.ends_with('}');
        let params = json!({
            "expression": if is_object { format!("({trimmed})") } else { expression.into() },
            "uniqueContextId": frame.context_id(World::Page)?,
            "objectGroup": objects.group,
            "replMode": true,
            "awaitPromise": true,
            "throwOnSideEffect": read_only,
            "timeout": patience.as_millis(),
        });
        let evaluated = frame.session.call::<Evaluated>("Runtime.evaluate", params);
        drop(turn);
        let json = async { to_json(&objects, evaluated.await?.into_result()?, read_only).await };
        match timeout(patience, self.tab.unless_blocked(json)).await {
            Ok(Err(Error::Script(thrown))) if read_only && thrown.starts_with("EvalError") => Err(Error::SideEffect),
            Ok(Err(Error::Protocol(_))) if start.elapsed() >= patience => Err(Error::SlowScript(patience.as_millis())),
            outcome => outcome.unwrap_or(Err(Error::SlowScript(patience.as_millis()))),
        }
    }
}

async fn to_json(Objects { frame, .. }: &Objects<'_>, mut result: Remote, read_only: bool) -> Result<String> {
    if result.subtype.as_deref() == Some("promise") {
        let settled =
            frame.session.call::<Evaluated>("Runtime.awaitPromise", json!({"promiseObjectId": result.object_id}));
        result = settled.await?.into_result()?;
    }
    match (&result.object_id, &*result.kind) {
        (Some(id), "object") => {
            let params = json!({
                "functionDeclaration": TO_JSON,
                "objectId": id,
                "arguments": [{"objectId": id}],
                "throwOnSideEffect": read_only,
            });
            let written = frame.session.call::<Evaluated>("Runtime.callFunctionOn", params).await?.into_result()?;
            Ok(written.describe())
        }
        // JSON has no word for NaN, a BigInt or a function.
        _ if result.value.is_null() => Ok(result.description.map_or(Value::Null, Value::String).to_string()),
        _ => Ok(result.value.to_string()),
    }
}
