//! Dialogs that block a page until they are answered.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An open dialog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dialog {
    #[serde(rename(deserialize = "type"))]
    pub kind: String,
    pub url: String,
    pub message: String,
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Dialog { kind, url, message } = self;
        write!(f, "a {kind} dialog from {url} is open: {message:?}; click dialog::accept or dialog::dismiss")
    }
}
