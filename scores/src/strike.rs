//! Key presses with a length, and the order of their events within an instant.

use std::cmp::Reverse;

use engine::{Action, Event, Modifiers, Stroke};

use crate::Pitch;

/// A key held from one millisecond to a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Press {
    pub stroke: Stroke,
    pub down_ms: u32,
    pub up_ms: u32,
}

/// The press that plays a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strike {
    /// Index of the source note.
    pub note: usize,
    /// The pitch that sounds.
    pub pitch: Pitch,
    pub press: Press,
}

impl Strike {
    pub fn is_shifted(&self) -> bool {
        self.press.stroke.modifiers.contains(Modifiers::SHIFT)
    }
}

/// Within an instant: plain releases, modified releases, modifier keys, modified presses, plain presses.
/// So Shift changes at most twice, and a mixed chord leaves it up.
pub(crate) fn events(presses: impl Iterator<Item = Press>) -> Vec<Event> {
    let mut events = Vec::with_capacity(2 * presses.size_hint().0);
    for Press { stroke, down_ms, up_ms } in presses {
        events.push(Event { at_ms: down_ms, action: Action::Down, stroke });
        events.push(Event { at_ms: up_ms, action: Action::Up, stroke });
    }
    events.sort_by_key(|&Event { at_ms, action, stroke }| {
        let modifiers = stroke.modifiers.bits() | (stroke.key.modifier().bits() << 4);
        match action {
            Action::Up => (at_ms, false, modifiers, Reverse(0)),
            Action::Down => (at_ms, true, 0, Reverse(modifiers)),
        }
    });
    events
}
