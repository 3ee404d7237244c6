//! Any protocol call, for the user at their own shell.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::ops::{Access, Arguments, Call, Operation, Reply, Result, Set};

#[derive(Deserialize, JsonSchema)]
pub struct Raw {
    /// Such as Page.getLayoutMetrics
    method: String,
    #[serde(default)]
    params: Arguments,
}

impl Operation for Raw {
    const NAME: &str = "raw";
    const ABOUT: &str = "Send any DevTools Protocol call to a tab, and print its result.";
    const SET: Set = Set::CommandLine;
    const ACCESS: Access = Access::Free;
    const ON_TAB: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        Ok(Reply::json(&call.tab().await?.session().call::<Value>(&self.method, self.params.into()).await?))
    }
}
