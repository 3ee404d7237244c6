//! The real-time keyboard engine: it plays validated key events on time and never leaves a key down.
//!
//! It knows nothing of browsers, protocols or async runtimes. Events leave through a [`Sink`], and whoever reads the
//! answers reports them to the [`Player`].
//!
//! - [`Timeline`] is validated input.
//! - [`Player`] decides what to send and when. It does no I/O and is told the time.
//! - [`Engine`] runs a player on a thread of its own.
//! - [`drift`] compares what was planned with what a page received.

pub mod drift;
mod event;
mod invalid;
mod key;
mod keyboard;
pub mod limits;
mod modifiers;
mod player;
mod scheduler;
mod status;
mod stroke;
mod timeline;

pub use event::{Action, Event, Phrase};
pub use invalid::{Invalid, Problem};
pub use key::Key;
pub use keyboard::{KeyEvent, Keyboard};
pub use modifiers::Modifiers;
pub use player::{Batch, Control, LOOK_AHEAD, Player, Refusal, Step};
pub use scheduler::{Engine, Sink};
pub use status::{Lateness, RunState, RunStatus, Status};
pub use stroke::{Stroke, UnknownStroke};
pub use timeline::{Shortcuts, Timeline};
