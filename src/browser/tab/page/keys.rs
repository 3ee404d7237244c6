//! Single key presses and typed text. They need no timing, so they go past the engine.

use std::str::FromStr;

use engine::{Key, KeyEvent, Keyboard, Modifiers, Stroke};
use futures::future::{BoxFuture, try_join_all};
use serde_json::json;

use super::{Outcome, Page};
use crate::{browser::Result, cdp};

/// Presses in flight at once. What is written cannot be recalled, and a stop would wait behind it.
const BATCH: usize = 16;

const OTHER_NAMES: [(&str, &str); 12] = [
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("esc", "Escape"),
    ("return", "Enter"),
    ("del", "Delete"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("plus", "+"),
];

/// One key, down and up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Stroke(Stroke),
    /// A character that a US keyboard lacks, as another layout's key would give it.
    Foreign(char),
}

/// A text that names no key.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is no key; write one such as Enter, Tab, ArrowDown, a or Control+a, and type text with browser_type")]
pub struct UnknownKey(String);

/// A key by its DOM `key` or `code`, in any case unless it is one character.
fn stroke_named(name: &str) -> Option<Stroke> {
    let name = OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map_or(name, |(_, usual)| usual);
    let is_named = |key: &Key| [key.code(), key.value(Modifiers::NONE)].iter().any(|it| it.eq_ignore_ascii_case(name));
    Stroke::from_value(name).or_else(|| Key::all().find(is_named).map(Stroke::from))
}

impl FromStr for Press {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Press, UnknownKey> {
        let unknown = || UnknownKey(text.into());
        let mut characters = text.chars();
        if let (Some(only), None) = (characters.next(), characters.next()) {
            return Ok(only.into());
        }
        // The last character may itself be a plus.
        let start = text.strip_suffix('+').unwrap_or(text).rfind('+').map_or(0, |plus| plus + 1);
        let mut stroke = stroke_named(&text[start..]).ok_or_else(unknown)?;
        let mut held = Modifiers::NONE;
        for name in text[..start].split_terminator('+') {
            held = held
                | stroke_named(name)
                    .map(|it| it.key.modifier())
                    .filter(|it| *it != Modifiers::NONE)
                    .ok_or_else(unknown)?;
        }
        // People write Control+A and mean no Shift.
        if held.opens_shortcuts() && stroke.key.code().starts_with("Key") {
            stroke.modifiers = Modifiers::NONE;
        }
        Ok(Press::Stroke(Stroke { modifiers: stroke.modifiers | held, ..stroke }))
    }
}

impl From<char> for Press {
    fn from(character: char) -> Press {
        let stroke = match character {
            '\n' | '\r' => stroke_named("Enter"),
            '\t' => stroke_named("Tab"),
            _ => Stroke::from_char(character),
        };
        stroke.map_or(Press::Foreign(character), Press::Stroke)
    }
}

impl Press {
    /// Whether this is a shortcut for pasting on any system.
    pub fn pastes(self) -> bool {
        let Press::Stroke(Stroke { key, modifiers }) = self else { return false };
        match key.code() {
            "KeyV" => modifiers.opens_shortcuts(),
            "Insert" => modifiers.contains(Modifiers::SHIFT),
            _ => false,
        }
    }
}

fn events_of(stroke: Stroke) -> Vec<KeyEvent> {
    let (mut keyboard, mut events) = (Keyboard::default(), Vec::new());
    keyboard.press(stroke, false, &mut events);
    keyboard.release_all(&mut events);
    events
}

impl Page {
    /// Sends presses to whatever has the focus.
    pub(super) async fn send_presses(&self, presses: &[Press]) -> Result<()> {
        let session = &self.tab.session;
        for batch in presses.chunks(BATCH) {
            let mut sent = Vec::<BoxFuture<_>>::new();
            for press in batch {
                match *press {
                    Press::Stroke(stroke) => {
                        for event in events_of(stroke) {
                            sent.push(Box::pin(cdp::keys::dispatch(session, event)));
                        }
                    }
                    Press::Foreign(key) => {
                        for params in
                            [json!({"type": "keyDown", "key": key, "text": key}), json!({"type": "keyUp", "key": key})]
                        {
                            sent.push(Box::pin(session.run("Input.dispatchKeyEvent", params)));
                        }
                    }
                }
            }
            try_join_all(sent).await?;
        }
        Ok(())
    }

    /// Presses keys one after another. `did` is the reply's word for that.
    pub async fn press(&self, presses: &[Press], did: String) -> Result<Outcome> {
        self.tab.ready_for_keys().await?;
        let keyed = self.tab.state.lock().key_frame.clone();
        let frame = match self.tab.frames().into_iter().find(|frame| Some(&frame.id) == keyed.as_ref()) {
            Some(frame) => frame,
            None => self.main().await?,
        };
        self.act(&frame, did, self.send_presses(presses)).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_named_as_people_name_them() {
        for (text, stroke) in [
            ("A", "Shift+KeyA"),
            ("ctrl+A", "Control+KeyA"),
            ("Control++", "Shift+Control+Equal"),
            ("shift+tab", "Shift+Tab"),
            ("Space", "Space"),
            ("Esc", "Escape"),
        ] {
            assert_eq!(text.parse::<Press>().unwrap(), Press::Stroke(stroke.parse().unwrap()), "{text}");
        }
        for text in ["", "hello", "a+b", "Control+"] {
            assert!(text.parse::<Press>().is_err(), "{text}");
        }
    }
}
