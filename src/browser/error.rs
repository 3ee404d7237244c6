//! What can go wrong with a browser, in words that name the fix.

use std::io;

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
}
