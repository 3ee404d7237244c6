//! A tab's latest console messages and network requests.

use std::{
    collections::{BTreeMap, VecDeque},
    fmt,
};

use serde::Deserialize;
use serde_json::json;

use super::{
    Tab,
    remote::{Exception, Remote},
};
use crate::{
    browser::{Result, secrets},
    cdp::{Event, Session},
};

const KEPT: usize = 500;
const LONGEST_TEXT: usize = 4000;

/// Header values by name.
pub type Headers = BTreeMap<String, String>;

/// One request. Each hop of a redirect is one of its own.
#[derive(Clone)]
pub struct Request {
    /// Counts a tab's requests from 1.
    pub number: u64,
    pub sent: Sent,
    pub response: Option<Response>,
    kind: String,
    failure: Option<String>,
    id: String,
    session: Session,
}

/// What the browser sent.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    pub url: String,
    pub method: String,
    pub headers: Headers,
    pub post_data: Option<String>,
}

/// What the server answered.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    pub status: u32,
    pub mime_type: String,
    pub headers: Headers,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct LogEvent {
    #[serde(rename = "type")]
    kind: String,
    args: Vec<Remote>,
    exception_details: Option<Exception>,
    request_id: String,
    request: Option<Sent>,
    #[serde(alias = "redirectResponse")]
    response: Option<Response>,
    error_text: Option<String>,
}

#[derive(Default)]
pub(super) struct Logs {
    messages: VecDeque<String>,
    messages_heard: usize,
    requests: VecDeque<Request>,
    requests_heard: u64,
}

/// Asks a session to tell of its requests, and to keep a bounded amount of their bodies.
pub(super) fn record(session: &Session) {
    let limits = json!({"maxTotalBufferSize": 20 << 20, "maxResourceBufferSize": 5 << 20, "maxPostDataSize": 16 << 10});
    session.send("Network.enable", limits);
}

fn push<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == KEPT {
        latest.pop_front();
    }
    latest.push_back(item);
}

impl Logs {
    pub fn on_event(&mut self, session: &Session, event: &Event) -> Option<()> {
        let params = || event.params::<LogEvent>();
        match event.method {
            "Runtime.consoleAPICalled" => {
                let LogEvent { kind, args, .. } = params()?;
                self.say(session, &kind, &args.iter().map(Remote::describe).collect::<Vec<_>>().join(" "));
            }
            "Runtime.exceptionThrown" => self.say(session, "uncaught", &params()?.exception_details?.describe()),
            "Network.requestWillBeSent" | "Network.responseReceived" | "Network.loadingFailed" => {
                self.on_request_event(session, params()?);
            }
            _ => {}
        }
        Some(())
    }

    fn say(&mut self, session: &Session, level: &str, text: &str) {
        push(&mut self.messages, format!("{level}: {}", secrets::clip(text, LONGEST_TEXT)));
        self.messages_heard += 1;
        if self.messages_heard.is_multiple_of(KEPT) {
            // The page keeps alive whatever it has logged for as long as we might ask about it.
            session.send("Runtime.releaseObjectGroup", json!({"objectGroup": "console"}));
        }
    }

    fn on_request_event(&mut self, session: &Session, event: LogEvent) {
        let LogEvent { kind, request_id: id, request, response, error_text, .. } = event;
        if let Some(known) = self.requests.iter_mut().rfind(|known| known.id == id) {
            known.response = response.or(known.response.take());
            (known.failure, known.session) = (error_text, session.clone());
            if request.is_some() {
                // The next hop takes over the id, and with it the body.
                known.id.clear();
            }
        }
        if let Some(mut sent) = request.filter(|sent| !sent.url.starts_with("data:")) {
            sent.url = secrets::clip(&sent.url, LONGEST_TEXT);
            self.requests_heard += 1;
            let (number, session) = (self.requests_heard, session.clone());
            push(&mut self.requests, Request { number, sent, response: None, kind, failure: None, id, session });
        }
    }
}

impl Request {
    /// The body of the response, or `None` if it is not text.
    pub async fn body(&self) -> Result<Option<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            body: String,
            base64_encoded: bool,
        }
        let body: Body = self.session.call("Network.getResponseBody", json!({"requestId": self.id})).await?;
        Ok((!body.base64_encoded).then_some(body.body))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let status = self.response.as_ref().map(|response| response.status.to_string());
        let outcome =
            [status, self.failure.clone()].into_iter().flatten().reduce(|status, cause| status + " " + &cause);
        let outcome = outcome.as_deref().unwrap_or("pending");
        write!(f, "{} {} {outcome} {} {}", self.number, self.sent.method, self.kind, self.sent.url)
    }
}

impl Tab {
    /// The latest console messages and uncaught errors, oldest first.
    pub(super) fn console(&self) -> Vec<String> {
        self.logs.lock().messages.iter().cloned().collect()
    }

    /// Forgets the console messages.
    pub fn clear_console(&self) {
        self.logs.lock().messages.clear();
    }

    /// The latest requests, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.logs.lock().requests.iter().cloned().collect()
    }
}
