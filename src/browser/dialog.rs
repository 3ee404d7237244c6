//! Dialogs that hold a page up until they are answered.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use super::tab::Frame;
use crate::cdp::Session;

/// An open dialog.
#[derive(Clone, Serialize)]
pub struct Dialog {
    /// Such as `confirm`, `auth`, `permission` or `usb`.
    pub kind: String,
    pub origin: String,
    pub message: String,
    #[serde(rename = "choices", serialize_with = "Question::serialize_choices")]
    pub(super) question: Question,
    #[serde(skip)]
    pub(super) frame_id: String,
}

/// Who is waiting for the answer, and what has been typed so far.
#[derive(Clone)]
pub(super) enum Question {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    Script {
        text: Option<String>,
    },
    Login {
        session: Session,
        request_id: String,
        username: String,
        password: String,
    },
    /// A call that `prompts.js` is holding back.
    Held {
        frame: Frame,
        id: u64,
        permissions: Vec<String>,
        devices: Vec<Device>,
    },
    Bluetooth {
        session: Session,
        id: String,
        devices: Vec<Device>,
    },
}

#[derive(Clone, Deserialize)]
pub(super) struct Device {
    pub id: String,
    pub name: String,
}

/// What a `dialog::` selector stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Accept,
    Dismiss,
    Device(String),
    /// `prompt`, `username` or `password`.
    Field(String),
}

impl FromStr for Answer {
    type Err = ();

    fn from_str(selector: &str) -> Result<Answer, ()> {
        let name = selector.strip_prefix("dialog::").ok_or(())?;
        let device = name.strip_prefix("device[id=").and_then(|rest| rest.strip_suffix(']'));
        Ok(match (name, device) {
            ("accept", _) => Answer::Accept,
            ("dismiss", _) => Answer::Dismiss,
            (_, Some(id)) => Answer::Device(id.trim_matches(['"', '\'']).into()),
            (field, None) => Answer::Field(field.into()),
        })
    }
}

impl Question {
    pub fn devices(&self) -> &[Device] {
        match self {
            Question::Held { devices, .. } | Question::Bluetooth { devices, .. } => devices,
            Question::Script { .. } | Question::Login { .. } => &[],
        }
    }

    /// The text box with this name.
    pub fn field(&mut self, name: &str) -> Option<&mut String> {
        match (self, name) {
            (Question::Script { text }, "prompt") => text.as_mut(),
            (Question::Login { username, .. }, "username") => Some(username),
            (Question::Login { password, .. }, "password") => Some(password),
            _ => None,
        }
    }

    fn fields(&self) -> &[&str] {
        match self {
            Question::Script { text: Some(_) } => &["dialog::prompt"],
            Question::Login { .. } => &["dialog::username", "dialog::password"],
            _ => &[],
        }
    }

    fn buttons(&self) -> Vec<String> {
        let devices = self.devices().iter().map(|Device { id, name }| format!("dialog::device[id=\"{id}\"] ({name})"));
        let accept = (!matches!(self, Question::Bluetooth { .. })).then(|| "dialog::accept".into());
        devices.chain(accept).chain(["dialog::dismiss".into()]).collect()
    }

    fn serialize_choices<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.fields().iter().map(|field| field.to_string()).chain(self.buttons()))
    }
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Dialog { kind, origin, message, question, .. } = self;
        write!(f, "a dialog is open: {kind} from {origin}, {message:?}; ")?;
        if !question.fields().is_empty() {
            write!(f, "browser_type on {}, then ", question.fields().join(" and "))?;
        }
        write!(f, "browser_click the selector {}", question.buttons().join(" or "))
    }
}

impl fmt::Debug for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
