//! A tab's cookies.

use serde::Deserialize;
use serde_json::json;

use super::Tab;
use crate::browser::Result;

/// One cookie.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    pub http_only: bool,
    pub secure: bool,
    pub session: bool,
}

impl Tab {
    /// The cookies of the page and its frames.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Cookie>,
        }
        Ok(self.session.call::<Jar>("Network.getCookies", json!({})).await?.cookies)
    }

    /// Deletes every cookie of a browser of ours, and only the page's in the user's own.
    pub async fn clear_cookies(&self) -> Result<()> {
        if !self.borrowed {
            return Ok(self.session.run("Network.clearBrowserCookies", json!({})).await?);
        }
        for Cookie { name, domain, path, .. } in self.cookies().await? {
            self.session.run("Network.deleteCookies", json!({"name": name, "domain": domain, "path": path})).await?;
        }
        Ok(())
    }
}
