//! What goes on behind a page: its console, requests and cookies.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::budget;
use crate::{
    browser::{
        Cookie,
        logs::{Headers, Request},
        page::Page,
    },
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

const HIDDEN: &str = "[hidden]";
/// A header with one of these in its name carries a login.
const PRIVATE_HEADERS: [&str; 5] = ["authorization", "cookie", "token", "api-key", "secret"];

/// The name of a password's field in a form, in JSON or in a multipart body, and then its value.
static PASSWORD_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:pass\w*|pwd)(?:%5D|\])?";
    let fields = format!(r#"(?i)({name}=)[^&\s]*|({name}"\s*:\s*")(?:[^"\\]|\\.)*|({name}"\r\n\r\n)[^\r]*"#);
    Regex::new(&fields).expect("a valid pattern")
});

/// Redacts before it searches, or a search could spell a credential out.
async fn containing(call: &Call, lines: Vec<String>, find: Option<String>) -> Result<Vec<String>> {
    let wanted = find.unwrap_or_default().to_lowercase();
    let mut found = Vec::new();
    for line in lines {
        found.extend(Some(call.redact(line).await?).filter(|line| line.to_lowercase().contains(&wanted)));
    }
    Ok(found)
}

#[derive(Deserialize, JsonSchema)]
pub struct Console {
    find: Option<String>,
    #[serde(default)]
    clear: bool,
}

impl Operation for Console {
    const NAME: &str = "browser_console";
    const ABOUT: &str = "The latest console messages and uncaught errors.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        if self.clear {
            page.tab().clear_console();
            return Ok(Reply::text("Cleared the console."));
        }
        page.look_for_passwords().await;
        budget::latest(call, containing(call, page.console(), self.find).await?, "No messages.").await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Network {
    find: Option<String>,
    id: Option<u64>,
    page: Option<usize>,
}

impl Operation for Network {
    const NAME: &str = "browser_network";
    const ABOUT: &str = "The latest requests; with id, that one's headers and bodies.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        let requests = page.tab().requests();
        let Some(id) = self.id else {
            let lines = requests.iter().map(Request::to_string).collect();
            return budget::latest(call, containing(call, lines, self.find).await?, "No requests.").await;
        };
        let request = requests.iter().find(|request| request.number == id);
        let request = request.ok_or_else(|| Error::field("id", "give the first number of a line in the list"))?;
        budget::paged(call, detail(&page, request, !call.caller.reveal_secrets).await?, self.page).await
    }
}

async fn detail(page: &Page, request: &Request, guarded: bool) -> Result<String> {
    let list = |headers: &Headers| {
        let line = |(name, value): (&String, &String)| {
            let private = guarded && PRIVATE_HEADERS.iter().any(|part| name.to_lowercase().contains(part));
            format!("\n{name}: {}", if private { HIDDEN } else { value })
        };
        headers.iter().map(line).collect::<String>()
    };
    let exposure = page.exposure().await?;
    let withheld = "(withheld, because the page holds a secret)";
    let mut text = format!("{request}\n\nRequest headers:{}", list(&request.sent.headers));
    if let Some(body) = &request.sent.post_data {
        let body =
            if guarded { PASSWORD_FIELD.replace_all(body, format!("${{1}}${{2}}${{3}}{HIDDEN}")) } else { body.into() };
        text += &format!("\n\nRequest body:\n{}", if exposure.marked { withheld } else { &body });
    }
    if let Some(response) = &request.response {
        // The source of a page has what its marks hide, and a credential split over elements in pieces.
        let body = match page.tab().unless_blocked(request.body()).await {
            _ if exposure.marked || (exposure.shown && response.mime_type.contains("html")) => withheld.into(),
            Ok(body) => body.unwrap_or_else(|| format!("({}, not text)", response.mime_type)),
            Err(_) => "(the browser has not kept it)".into(),
        };
        text += &format!("\n\nResponse headers:{}\n\nResponse body:\n{body}", list(&response.headers));
    }
    Ok(page.without_passwords(text))
}

#[derive(Deserialize, JsonSchema)]
pub struct Cookies {
    #[serde(default)]
    clear: bool,
    page: Option<usize>,
}

impl Operation for Cookies {
    const NAME: &str = "browser_cookies";
    const ABOUT: &str = "List the page's cookies without values, or clear all (attached: only the page's).";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab().await?;
        if self.clear {
            tab.clear_cookies().await?;
            let attached = call.browser().await?.mode().attached;
            let which = if attached { "this page's cookies; the user's others are untouched" } else { "all cookies" };
            return Ok(Reply::text(format!("Cleared {which}.")));
        }
        let line = |Cookie { name, value, domain, path, http_only, secure, session }: &Cookie| {
            let flags = [(http_only, " httpOnly"), (secure, " secure"), (session, " session")];
            let flags: String = flags.into_iter().filter_map(|(set, word)| set.then_some(word)).collect();
            format!("{name}={} {domain}{path}{flags}", if call.caller.reveal_secrets { value } else { HIDDEN })
        };
        let lines: Vec<_> = tab.cookies().await?.iter().map(line).collect();
        budget::paged(call, if lines.is_empty() { "No cookies.".into() } else { lines.join("\n") }, self.page).await
    }
}
