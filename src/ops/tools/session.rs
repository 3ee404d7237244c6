//! Opening the browser, closing it, and saying how things stand.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    browser::{self, Dialog, Loaded, launch::Window, secrets},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

#[derive(Deserialize, JsonSchema)]
pub struct Open {
    url: Option<String>,
}

impl Operation for Open {
    const NAME: &str = "browser_open";
    const ABOUT: &str = "Open an http(s) URL in a new tab, starting the browser if needed. No url: the built-in piano.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Leave;

    async fn run(self, call: &Call) -> Result<Reply> {
        let url = match &self.url {
            Some(url) => web_url("url", url)?,
            None => web_url("url", call.host.piano().await?)?,
        };
        let browser = call.host.start().await?;
        let page = call.page_of(browser.clone(), browser.blank_tab().await?);
        page.tab().bring_to_front();
        let mut note = match page.tab().navigate(url.as_str()).await {
            Ok(Loaded::Fully) | Err(browser::Error::Dialog(_)) => None,
            Ok(Loaded::Partly) => Some("the page is usable but still loading".into()),
            Ok(Loaded::AsDownload) => Some(page.download_instead().await.join("\n")),
            Err(error) => return Err(error.into()),
        };
        if !browser.mode().headed && call.host.options().window == Window::IfPossible {
            note.get_or_insert("no display was found, so the browser is headless".into());
        }
        Ok(Reply::json(&StatusReply { note, ..StatusReply::of(call) }))
    }
}

/// A URL that tools may load. Other schemes would reach local files and the browser's own settings.
pub fn web_url(field: &str, text: &str) -> Result<Url> {
    let problem = match Url::parse(text) {
        Ok(url) if !["http", "https"].contains(&url.scheme()) => {
            "only http and https can be opened; start it with one of those"
        }
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            "has embedded credentials; leave them out, and answer the page's login instead"
        }
        Ok(url) => return Ok(url),
        Err(_) => "is not a URL; write it in full, as https://example.com/",
    };
    Err(Error::field(field, problem))
}

#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl Operation for Status {
    const NAME: &str = "browser_status";
    const ABOUT: &str = "The URL, held keys, latest run and last error. Never blocks.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        Ok(status(call))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Close {}

impl Operation for Close {
    const NAME: &str = "browser_close";
    const ABOUT: &str =
        "Release all keys, close the browser and delete its temporary profile. If attached, only detach.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.host.close().await;
        Ok(status(call))
    }
}

/// The reply of `browser_status`, and of every key tool.
pub fn status(call: &Call) -> Reply {
    Reply::json(&StatusReply::of(call))
}

#[derive(Serialize)]
struct StatusReply {
    open: bool,
    url: Option<String>,
    #[serde(flatten)]
    keyboard: engine::Status,
    mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    dialog: Option<Dialog>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mode {
    headed: bool,
    /// Null for a temporary profile, or the user's own.
    profile: Option<String>,
    attached: bool,
    secret_guard: bool,
}

impl StatusReply {
    fn of(call: &Call) -> StatusReply {
        /// A `data:` URL can be megabytes long.
        const LONGEST_URL: usize = 2000;
        let browser = call.host.browser();
        let tab = browser.as_ref().and_then(|browser| browser.current_tab());
        let mode = browser.as_ref().map_or_else(|| call.host.options().mode(), |browser| browser.mode().clone());
        StatusReply {
            open: browser.is_some(),
            url: tab.as_ref().map(|tab| secrets::clip(&tab.url(), LONGEST_URL)),
            keyboard: call.host.keys().engine().status(),
            mode: Mode {
                headed: mode.headed,
                profile: mode.profile.map(|name| name.to_string()),
                attached: mode.attached,
                secret_guard: !call.caller.reveal_secrets,
            },
            dialog: tab.and_then(|tab| tab.dialog()),
            note: None,
        }
    }
}
