//! Hearing of a tab's dialogs, and answering them.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Frame, State, Tab, World, frame::Progress};
use crate::{
    browser::{
        Answer, Dialog, Error, Result,
        dialog::{Device, Question},
        secrets,
    },
    cdp::{Event, Session},
};

/// How `prompts.js` reaches us, and the event by which we reach it.
pub(super) const BINDING: &str = "browserKeyboardPrompt";
pub(super) const TELL_PAGE: &str =
    "(message) => void dispatchEvent(new CustomEvent('browserKeyboardPrompt', {detail: JSON.stringify(message)}))";
const PERMISSIONS: [&str; 5] = ["camera", "microphone", "notifications", "geolocation", "clipboard-read"];
const LONGEST_MESSAGE: usize = 2000;

/// The fields that events about dialogs share; each event sets some of them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct DialogEvent {
    #[serde(rename = "type")]
    kind: String,
    url: String,
    message: String,
    default_prompt: String,
    result: bool,
    frame_id: String,
    request_id: String,
    auth_challenge: Challenge,
    id: String,
    devices: Vec<Device>,
}

#[derive(Default, Deserialize)]
struct Challenge {
    origin: String,
    realm: String,
}

/// What `prompts.js` asks.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompt {
    id: u64,
    kind: String,
    permissions: Vec<String>,
    devices: Vec<Device>,
}

/// Asks a session to tell of its dialogs.
pub(super) fn watch(session: &Session) {
    session.send("Runtime.addBinding", json!({"name": BINDING}));
    let prompts = json!({"source": include_str!("../scripts/prompts.js"), "runImmediately": true});
    session.send("Page.addScriptToEvaluateOnNewDocument", prompts);
    session.send("DeviceAccess.enable", json!({}));
    // Only a request that stops here first has its login reported. Pictures and scripts are spared the delay.
    let patterns = ["Document", "XHR", "Fetch"].map(|kind| json!({"resourceType": kind}));
    session.send("Fetch.enable", json!({"handleAuthRequests": true, "patterns": patterns}));
}

fn origin_of(url: &str) -> String {
    Url::parse(url).map_or_else(|_| "null".into(), |url| url.origin().ascii_serialization())
}

impl State {
    /// Drops the questions of a document that is gone. A script's own dialog has an event for that.
    pub(super) fn forget_dialogs_of(&mut self, frame_id: &str) {
        let frames = &self.frames;
        self.dialogs.retain(|dialog| {
            let gone = dialog.frame_id == frame_id || !frames.contains_key(&dialog.frame_id);
            !gone || matches!(dialog.question, Question::Script { .. })
        });
    }
}

impl Tab {
    pub(super) fn on_dialog_event(&self, session: &Session, event: &Event) -> Option<()> {
        let params = || event.params::<DialogEvent>();
        let session = session.clone();
        match event.method {
            "Fetch.requestPaused" => session.send("Fetch.continueRequest", json!({"requestId": params()?.request_id})),
            "Fetch.authRequired" => {
                let DialogEvent { request_id, frame_id, auth_challenge: Challenge { origin, realm }, .. } = params()?;
                let question =
                    Question::Login { session, request_id, username: String::new(), password: String::new() };
                self.open(Dialog { kind: "auth".into(), origin, message: realm, question, frame_id });
            }
            "DeviceAccess.deviceRequestPrompted" => {
                let DialogEvent { id, devices, .. } = params()?;
                // The event comes again with each device that the scan finds.
                self.state.lock().dialogs.retain(|dialog| !matches!(dialog.question, Question::Bluetooth { .. }));
                self.open(Dialog {
                    kind: "bluetooth".into(),
                    origin: origin_of(&self.url()),
                    message: "choose a device".into(),
                    question: Question::Bluetooth { session, id, devices },
                    frame_id: self.id.clone(),
                });
            }
            "Page.javascriptDialogOpening" => {
                let DialogEvent { kind, url, message, default_prompt, frame_id, .. } = params()?;
                let question = Question::Script { text: (kind == "prompt").then_some(default_prompt) };
                self.open(Dialog { kind, origin: origin_of(&url), message, question, frame_id });
                self.keys.on_dialog_opened(self);
            }
            "Page.javascriptDialogClosed" => {
                self.on_script_dialog_closed(params()?.result);
                self.keys.on_dialog_closed(self);
            }
            _ => return None,
        }
        Some(())
    }

    fn on_script_dialog_closed(&self, accepted: bool) {
        let mut state = self.state.lock();
        let closed = state.dialogs.extract_if(.., |it| matches!(it.question, Question::Script { .. })).last();
        if closed.is_some_and(|dialog| dialog.kind == "beforeunload" && !accepted) {
            state.navigating = None;
            state.frames.values_mut().for_each(|frame| frame.progress = Progress::Idle);
        }
    }

    fn open(&self, mut dialog: Dialog) {
        dialog.message = secrets::clip(&dialog.message, LONGEST_MESSAGE);
        let dialogs = &mut self.state.lock().dialogs;
        // While a script's dialog is open, the page could not hear the answer to any other.
        let place = if matches!(dialog.question, Question::Script { .. }) { 0 } else { dialogs.len() };
        dialogs.insert(place, dialog);
    }

    /// A message from `prompts.js`. It runs among the page's scripts, so nothing in it is taken on trust.
    pub(super) fn on_prompt(&self, session: &str, context_id: i64, payload: &str) -> Option<()> {
        let frame = self.state.lock().frame_of(session, World::Page, context_id)?.clone();
        if payload.is_empty() {
            tokio::spawn(async move { frame.call::<()>(World::Ours, TELL_PAGE, &["echo".into()]).await });
            return None;
        }
        let Prompt { id, kind, mut permissions, devices } = serde_json::from_str(payload).ok()?;
        permissions.retain(|name| PERMISSIONS.contains(&name.as_str()));
        let message = match &*kind {
            "permission" => format!("use {}", permissions.join(" and ")),
            "usb" | "serial" | "hid" if permissions.is_empty() => {
                "choose a device; accept opens the browser's own list".into()
            }
            _ => return None,
        };
        let (origin, frame_id) = (frame.context(World::Page).ok()?.origin.clone(), frame.id.clone());
        self.open(Dialog {
            kind,
            origin,
            message,
            frame_id,
            question: Question::Held { frame, id, permissions, devices },
        });
        Some(())
    }

    /// Types into a text box of the open dialog.
    pub fn fill_dialog(&self, field: &str, text: String) -> Result<()> {
        let mut state = self.state.lock();
        let dialog = state.dialogs.first_mut().ok_or(Error::NoDialog)?;
        match dialog.question.field(field) {
            Some(typed) => *typed = text,
            None => return Err(Error::WrongAnswer(dialog.clone().into())),
        }
        Ok(())
    }

    /// Takes the open dialog off the list, if `answer` is one of its choices.
    pub(super) fn take_dialog(&self, answer: &Answer) -> Result<Dialog> {
        let mut state = self.state.lock();
        let dialog = state.dialogs.first().ok_or(Error::NoDialog)?;
        let fits = match answer {
            Answer::Accept => !matches!(dialog.question, Question::Bluetooth { .. }),
            Answer::Dismiss => true,
            Answer::Device(id) => dialog.question.devices().iter().any(|device| device.id == *id),
            Answer::Field(_) => false,
        };
        if !fits {
            return Err(Error::WrongAnswer(dialog.clone().into()));
        }
        let dialog = dialog.clone();
        match dialog.question {
            Question::Script { .. } => {
                drop(state);
                self.on_script_dialog_closed(*answer == Answer::Accept);
            }
            _ => drop(state.dialogs.remove(0)),
        }
        Ok(dialog)
    }

    /// Gives the answer to whoever is waiting for it.
    pub(super) async fn deliver(&self, Dialog { question, origin, .. }: Dialog, answer: &Answer) -> Result<()> {
        let accept = *answer != Answer::Dismiss;
        let device = if let Answer::Device(id) = answer { Some(id) } else { None };
        match question {
            Question::Script { text } => {
                let params = json!({"accept": accept, "promptText": text.unwrap_or_default()});
                self.session.run("Page.handleJavaScriptDialog", params).await?;
            }
            Question::Login { session, request_id, username, password } => {
                let response = match accept {
                    true => json!({"response": "ProvideCredentials", "username": username, "password": password}),
                    false => json!({"response": "CancelAuth"}),
                };
                let params = json!({"requestId": request_id, "authChallengeResponse": response});
                session.run("Fetch.continueWithAuth", params).await?;
            }
            Question::Bluetooth { session, id, .. } => match device {
                Some(device) => session.run("DeviceAccess.selectPrompt", json!({"id": id, "deviceId": device})).await?,
                None => session.run("DeviceAccess.cancelPrompt", json!({"id": id})).await?,
            },
            Question::Held { frame, id, permissions, .. } => {
                let decided = self.decide(&permissions, &origin, accept).await;
                let mut message = json!({"id": id, "accept": accept});
                if let Some(device) = device {
                    message["device"] = device.as_str().into();
                }
                release(&frame, message)?;
                decided?;
            }
        }
        Ok(())
    }

    /// Overrides permissions for as long as we are connected. The profile's own settings are not touched.
    async fn decide(&self, permissions: &[String], origin: &str, granted: bool) -> Result<()> {
        let (top, setting) = (origin_of(&self.url()), if granted { "granted" } else { "denied" });
        for name in permissions {
            let params =
                json!({"permission": {"name": name}, "setting": setting, "origin": top, "embeddedOrigin": origin});
            self.session.sibling("").run("Browser.setPermission", params).await?;
        }
        Ok(())
    }
}

/// Lets a held call go on. The gesture that allowed it has run out by now, so it gets a new one.
fn release(frame: &Frame, message: Value) -> Result<()> {
    let params = json!({
        "functionDeclaration": TELL_PAGE,
        "uniqueContextId": frame.context_id(World::Ours)?,
        "arguments": [{"value": message}],
        "userGesture": true,
    });
    frame.session.send("Runtime.callFunctionOn", params);
    Ok(())
}
