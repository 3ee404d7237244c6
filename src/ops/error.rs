//! Why an operation was refused, or failed.

use std::{fmt::Display, io};

use crate::{browser, cdp, listening::learning};

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or a failure. Its message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{field}: {problem}")]
    Field { field: String, problem: String },
    #[error("there is no tool {0:?}")]
    UnknownTool(String),
    #[error("no browser is open; call browser_open")]
    NoBrowser,
    #[error("the browser was attached to, so it is not ours to restart")]
    NotOurs,
    #[error("the keyboard was stopped while this call was being prepared; nothing was pressed")]
    Stopped,
    #[error("an internal error ended this call, and every key was released; please report it")]
    Panicked,
    #[error(
        "{0} is refused, because the page shows a credential or has an element marked data-sen-secret; \
         browser_snapshot leaves those out"
    )]
    Exposed(&'static str),
    #[error("eval is refused while an element is marked data-sen-secret; browser_extract reads the rest of the page")]
    Marked,
    #[error("{0} would hand the user's clipboard to the page; start the server with --allow-shortcuts")]
    Paste(&'static str),
    #[error("{what} did not appear within {ms} ms")]
    NeverAppeared { what: String, ms: u128 },
    #[error(transparent)]
    Browser(#[from] browser::Error),
    #[error(transparent)]
    Keyboard(#[from] engine::Refusal),
    #[error(transparent)]
    Invalid(#[from] engine::Invalid),
    #[error(transparent)]
    Score(#[from] scores::Error),
    #[error(transparent)]
    Learning(#[from] learning::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// A problem with one argument.
    pub fn field(field: &str, problem: impl Display) -> Error {
        Error::Field { field: field.into(), problem: problem.to_string() }
    }
}

impl From<cdp::Error> for Error {
    fn from(error: cdp::Error) -> Error {
        Error::Browser(error.into())
    }
}
