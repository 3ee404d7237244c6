//! Reading a page: by script, by waiting for something, or as text.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::{budget, element::Named, off_the_runtime};
use crate::{
    browser::{self, page::Reading},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

const DEFAULT_PATIENCE_MS: u64 = 10_000;
const LONGEST_PATIENCE_MS: u64 = 60_000;
/// JSON cannot be paged, so it gets as much room as clients pass on.
const LONGEST_JSON: usize = 32_000;
const SHORTEST_POLL: Duration = Duration::from_millis(10);

fn patience(timeout_ms: Option<u64>) -> Result<Duration> {
    match timeout_ms.unwrap_or(DEFAULT_PATIENCE_MS) {
        ms @ 1..=LONGEST_PATIENCE_MS => Ok(Duration::from_millis(ms)),
        _ => Err(Error::field("timeoutMs", format_args!("give 1 to {LONGEST_PATIENCE_MS}"))),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Eval {
    expression: String,
    /// 1-60000 (10000)
    timeout_ms: Option<u64>,
}

impl Operation for Eval {
    const NAME: &str = "browser_eval";
    const ABOUT: &str = "Evaluate JavaScript, await it, and return JSON. During a run it may only read.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;
    const CAPTURED: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (page, patience) = (call.page().await?, patience(self.timeout_ms)?);
        let turn = call.turn(Access::Act).await.ok();
        if page.has_marks().await? {
            return Err(Error::Marked);
        }
        let json = call.redact(page.eval(&self.expression, patience, turn).await?).await?;
        if json.len() <= call.room(LONGEST_JSON) {
            return Ok(Reply::text(json));
        }
        // Quoting it again can double its length.
        let start = &json[..json.floor_char_boundary(budget::PAGE / 2)];
        Ok(Reply::json(&json!({"truncated": true, "bytes": json.len(), "start": start})))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    selector: Option<String>,
    text: Option<String>,
    /// 1-60000 (10000)
    timeout_ms: Option<u64>,
}

impl Operation for Wait {
    const NAME: &str = "browser_wait";
    const ABOUT: &str = "Wait until an element or a text is shown.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (wanted, is_text) = match (self.selector, self.text) {
            (Some(selector), None) => (selector, false),
            (None, Some(text)) => (text, true),
            _ => return Err(Error::field("arguments", "give either selector or text")),
        };
        let (page, patience) = (call.page().await?, patience(self.timeout_ms)?);
        // No one event tells of changes in style, shadow roots and frames alike.
        let poll = async {
            loop {
                let start = Instant::now();
                match if is_text { page.shows_text(&wanted).await } else { page.shows_element(&wanted).await } {
                    Ok(true) => return Ok(()),
                    // It may be on the page that is loading.
                    Ok(false) | Err(browser::Error::Protocol(_) | browser::Error::Timeout(_)) => {}
                    Err(error) => return Err(error),
                }
                // A large page keeps most of its time for itself.
                sleep((start.elapsed() * 2).clamp(SHORTEST_POLL, SHORTEST_POLL * 25)).await;
            }
        };
        let what = format!("{wanted:?}");
        timeout(patience, poll)
            .await
            .map_err(|_| Error::NeverAppeared { what: what.clone(), ms: patience.as_millis() })??;
        Ok(Reply::text([vec![format!("{what} is shown.")], page.downloads().await].concat().join("\n")))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Format {
    Text,
    Html,
    Markdown,
}

#[derive(Deserialize, JsonSchema)]
pub struct Extract {
    #[serde(flatten)]
    named: Named,
    format: Option<Format>,
    attribute: Option<String>,
    page: Option<usize>,
}

impl Operation for Extract {
    const NAME: &str = "browser_extract";
    const ABOUT: &str = "Read the page or an element in a format, or one attribute.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let reading = match (self.format, &self.attribute) {
            (Some(_), Some(_)) => return Err(Error::field("attribute", "give format or attribute, not both")),
            (None, Some(name)) => Reading::Attribute(name),
            (None | Some(Format::Text), None) => Reading::Text,
            (Some(Format::Html), None) => Reading::Html,
            (Some(Format::Markdown), None) => Reading::DrawnHtml,
        };
        let read = call.page().await?.read(self.named.locator()?.as_ref(), reading).await?;
        let text = if let Reading::DrawnHtml = reading { to_markdown(call, read).await? } else { read };
        budget::paged(call, text, self.page).await
    }
}

/// Makes Markdown of HTML. It redacts first, since Markdown's escapes would hide a credential's shape.
pub async fn to_markdown(call: &Call, html: String) -> Result<String> {
    let html = call.redact(html).await?;
    let markdown = off_the_runtime(move || htmd::convert(&*html)).await??;
    let escaped = browser::secrets::REDACTED.replace('[', "\\[").replace(']', "\\]");
    call.redact(markdown.replace(&escaped, browser::secrets::REDACTED)).await
}
