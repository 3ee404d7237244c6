//! Tabs, and where they go.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{budget, element::word, session::web_url};
use crate::{
    browser::{Browser, Error as BrowserError, Step, TabInfo, secrets},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

const BLANK: &str = "about:blank";
const LONGEST_FACT: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct Tabs {
    /// A URL
    open: Option<String>,
    /// An index or id
    #[serde(default, deserialize_with = "word")]
    select: Option<String>,
    /// The same, or "current"
    #[serde(default, deserialize_with = "word")]
    close: Option<String>,
    page: Option<usize>,
}

impl Operation for Tabs {
    const NAME: &str = "browser_tabs";
    const ABOUT: &str = "List the tabs, after opening, selecting or closing one.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;
    const ON_TAB: bool = false;

    async fn run(self, call: &Call) -> Result<Reply> {
        let changes = [&self.open, &self.select, &self.close].into_iter().flatten().count();
        if changes > 1 {
            return Err(Error::field("arguments", "give only one of open, select and close"));
        }
        let url = self.open.as_ref().filter(|url| *url != BLANK).map(|url| web_url("open", url)).transpose()?;
        let _turn = if changes > 0 { Some(call.turn(Access::Leave).await?) } else { None };
        let browser = call.host.start().await?;
        let mut lines = Vec::new();
        if self.open.is_some() {
            let tab = browser.new_tab().await?;
            browser.select(&tab).await?;
            if let Some(url) = url {
                lines = call.page_of(browser.clone(), tab).navigate(url.as_str()).await?.sentences;
            }
        } else if let Some(name) = &self.select {
            browser.select(&*browser.tab(Some(name)).await?).await?;
        } else if let Some(name) = &self.close {
            let current = || browser.current_tab().map(|tab| tab.id().to_owned()).ok_or(BrowserError::NoCurrentTab);
            browser.close_tab(&if name == "current" { current()? } else { name.clone() }).await?;
        }
        lines.extend(listing(&browser).await?);
        budget::paged(call, lines.join("\n"), self.page).await
    }
}

async fn listing(browser: &Browser) -> Result<Vec<String>> {
    let (tabs, current) = (browser.tabs().await?, browser.current_tab());
    let line = |(index, TabInfo { id, title, url }): (usize, &TabInfo)| {
        let mark = if current.as_ref().is_some_and(|tab| tab.id() == id) { " (current)" } else { "" };
        let [title, url] = [title, url].map(|text| secrets::clip(text, LONGEST_FACT));
        format!("{index} {id} {title:?} {url}{mark}")
    };
    Ok(tabs.iter().enumerate().map(line).collect())
}

#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    url: Option<String>,
    #[serde(default)]
    back: bool,
    #[serde(default)]
    forward: bool,
    #[serde(default)]
    reload: bool,
}

impl Operation for Navigate {
    const NAME: &str = "browser_navigate";
    const ABOUT: &str = "Load an http(s) URL in this tab, go back or forward, or reload.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Leave;
    const CAPTURED: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let steps = [(self.back, Step::Back), (self.forward, Step::Forward), (self.reload, Step::Reload)];
        let steps: Vec<_> = steps.into_iter().filter_map(|(asked, step)| asked.then_some(step)).collect();
        let outcome = match (self.url, &*steps) {
            (Some(url), []) => {
                let url = web_url("url", &url)?;
                call.host.start().await?;
                call.page().await?.navigate(url.as_str()).await?
            }
            (None, &[step]) => call.page().await?.step(step).await?,
            _ => return Err(Error::field("arguments", "give one of url, back, forward and reload")),
        };
        Ok(outcome.into())
    }
}
