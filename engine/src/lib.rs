//! The real-time keyboard engine.

mod event;
mod invalid;
mod key;
pub mod limits;
mod modifiers;
mod stroke;
mod timeline;

pub use event::{Action, Event, Phrase};
pub use invalid::{Invalid, Problem};
pub use key::Key;
pub use modifiers::Modifiers;
pub use stroke::{Stroke, UnknownStroke};
pub use timeline::{Shortcuts, Timeline};
