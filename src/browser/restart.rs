//! Starting the browser anew on the same profile.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Browser, Error, GOODBYE, Keys, Result,
    launch::{self, Window},
    until,
};
use crate::cdp;

const EXIT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Cookies {
    cookies: Vec<Value>,
}

impl Browser {
    /// Closes this browser and starts another on its profile, temporary or not, with the same pages open.
    pub async fn restart(&self, options: &launch::Options) -> Result<Arc<Browser>> {
        if !self.mode.headed && options.window == Window::Required {
            // If the display turned out to be no good only after this one had closed, its logins would be lost.
            let trial = launch::Options { profile: None, debugging_port: None, ..options.clone() };
            Browser::start(&trial, Keys::new()?).await?.close().await;
        }
        self.keys.stop(GOODBYE).await;
        let (tabs, current) = (self.tabs().await?, self.current_tab());
        // Session cookies are not in the profile.
        let mut jar: Cookies = self.root.call("Storage.getCookies", json!({})).await?;
        jar.cookies.retain(|cookie| cookie["session"] == true);
        let watcher = self.watcher.lock().take().ok_or(cdp::Error::Closed)?;
        self.keys.forget_target();
        self.root.send("Browser.close", json!({}));
        let exited = timeout(EXIT_PATIENCE, until(&self.changed, || (!self.is_open()).then_some(())));
        if exited.await.is_err() {
            watcher.finish().await;
            return Err(Error::Timeout("the browser to exit"));
        }

        let browser = Browser::over(launch::launch(options, Some(watcher))?, self.keys.clone()).await?;
        browser.passwords.inherit(&self.passwords);
        browser.root.run("Storage.setCookies", json!(jar)).await?;
        let mut selected = None;
        for old in tabs {
            let tab = browser.blank_tab().await?;
            // A page that no longer loads shows its error in its tab, as after any restart.
            let _ = tab.navigate(&old.url).await;
            selected = selected.or(current.as_ref().is_some_and(|current| current.id() == old.id).then_some(tab));
        }
        if let Some(tab) = selected {
            browser.select(&tab).await?;
        }
        Ok(browser)
    }
}
