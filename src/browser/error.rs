//! What can go wrong with a browser, in words that name the fix.

use std::io;

use serde::Deserialize;

use super::{Dialog, launch::LaunchError};
use crate::cdp;

/// The result of anything asked of a browser.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a browser, tab or frame could not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Launch(#[from] LaunchError),
    #[error(transparent)]
    Protocol(#[from] cdp::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("no tab is current; call browser_open, or browser_tabs with select")]
    NoCurrentTab,
    #[error("there is no tab {0:?}; browser_tabs lists them")]
    NoSuchTab(String),
    #[error("the tab was closed; call browser_open")]
    TabClosed,
    #[error("the page crashed; call browser_open, or reload it")]
    Crashed,
    #[error("{0}")]
    Dialog(Box<Dialog>),
    #[error("could not load {url}: {cause}")]
    LoadFailed { url: String, cause: String },
    #[error("gave up waiting for {0}; the page may be busy")]
    Timeout(&'static str),
    #[error("the script threw {0}")]
    Script(String),
    #[error("the expression did not finish within {0} ms; raise timeoutMs if it needs longer")]
    SlowScript(u128),
    #[error("while keys are down or a run is on, an expression may only read the page; stop first, or simplify it")]
    SideEffect,
    #[error("this tab's history has no {0} page")]
    EndOfHistory(&'static str),
    #[error("no dialog is open")]
    NoDialog,
    #[error("that is no answer to this dialog; {0}")]
    WrongAnswer(Box<Dialog>),
    #[error("ref {0} is unknown, or from a page that is gone or another tab; take a new snapshot")]
    StaleRef(u64),
    #[error("nothing matches {0:?}; browser_snapshot shows what is there, and browser_wait waits for it")]
    NoMatch(String),
    #[error("no file chooser opened; name a file input, or the button that opens one")]
    NoFileChooser,
    #[error(transparent)]
    Unfit(#[from] Unfit),
}

/// Why an element cannot be used as asked. The page scripts raise these; most carry a description of the element.
#[derive(Debug, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase", tag = "kind", content = "detail")]
pub enum Unfit {
    #[error("the element is no longer in the page; take a new snapshot")]
    Gone,
    #[error("the element, or the row it is in, has changed since the snapshot; take a new snapshot")]
    Changed,
    #[error("{0:?} is neither valid CSS nor XPath")]
    Selector(String),
    #[error("{0} is hidden; open or hover over whatever shows it")]
    Hidden(String),
    #[error("{0} is disabled or read-only")]
    Disabled(String),
    #[error("the element is covered by {0}; close that first")]
    Covered(String),
    #[error("{0} is off screen, clipped, or takes no pointer events")]
    Unreachable(String),
    #[error("{0} takes no text; name a text field or an editable element")]
    NotEditable(String),
    #[error("{0} would not take the focus; a modal may be in the way")]
    Unfocusable(String),
    #[error(
        "that is no value for this {0} input; write as in 2024-12-31, 23:59, \
         2024-12-31T23:59, 2024-12, #ff8800, or a number within its range"
    )]
    Format(String),
    #[error("the page changed the input: the field now holds {0}")]
    Mismatch(String),
    #[error("{0} is no <select>; click it, and then its option")]
    NotSelect(String),
    #[error("{0} takes exactly one")]
    OneValue(String),
    #[error("there is no option {0}")]
    NoOption(String),
    #[error("the element has no attribute {0:?}")]
    NoAttribute(String),
    #[error("the element is marked data-sen-secret, or lies in one that is")]
    Marked,
}
