//! Marking elements without reading them.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    browser::{Error, page::Locator},
    ops::{Access, Call, Operation, Reply, Result, Set, capture},
};

#[derive(Deserialize, JsonSchema)]
enum Name {
    #[serde(rename = "data-sen-secret")]
    Secret,
    #[serde(rename = "data-sen-nonce")]
    Nonce,
}

#[derive(Deserialize, JsonSchema)]
pub struct SetAttr {
    selector: String,
    name: Name,
    #[serde(default)]
    value: String,
}

impl Operation for SetAttr {
    const NAME: &str = "browser_set_attr";
    const ABOUT: &str = "data-sen-secret hides every match from all tools, for good; data-sen-nonce tags the first.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        match self.name {
            Name::Secret => {
                let marked = page.mark(&self.selector, &self.value).await;
                // A frame that did not answer fails the call, but the others have their marks.
                if !matches!(marked, Err(Error::NoMatch(_) | Error::Unfit(_))) {
                    capture::forget(&page).await?;
                }
                Ok(Reply::text(format!("Marked {} element(s).", marked?)))
            }
            Name::Nonce => {
                page.set_nonce(&page.find(&Locator::Selector(self.selector)).await?, &self.value).await?;
                Ok(Reply::text("Set data-sen-nonce."))
            }
        }
    }
}
