//! The Chrome DevTools Protocol: transports move bytes, a connection routes them, sessions make calls.
//!
//! Nothing here knows what a tab or a frame is.

mod connection;
pub mod extension;
pub mod keys;
pub mod pipe;
mod session;
pub mod websocket;

pub use connection::{Connection, Event, Inbox, Listener, Outlet};
pub use session::Session;

/// A full-page screenshot arrives as one message.
pub const LARGEST_MESSAGE: usize = 256 << 20;

/// Why a call got no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the browser refused {method}: {message}")]
    Refused { method: String, message: String },
    #[error("the browser did not answer {0} in time; the page may be busy")]
    Timeout(String),
    #[error("the tab or frame closed or crashed")]
    Detached,
    #[error("the connection to the browser is closed")]
    Closed,
    #[error("the browser's answer to {method} was not understood: {cause}")]
    Malformed { method: String, cause: String },
}
