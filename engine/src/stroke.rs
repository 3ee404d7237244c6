//! A key together with the modifiers it is struck with, written `Shift+KeyT`.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Key, Modifiers};

/// One physical key, struck with modifiers that the engine presses and releases itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Stroke {
    pub key: Key,
    pub modifiers: Modifiers,
}

/// Why a text names no stroke.
#[derive(Debug, thiserror::Error)]
pub enum UnknownStroke {
    #[error("unknown key {text:?}; keys are physical codes, so write {instead}")]
    NotACode { text: String, instead: Stroke },
    #[error("unknown key {0:?}; use a physical code such as KeyA, Digit1, Space, ArrowUp, Comma or Shift+KeyT")]
    Key(String),
    #[error("{0:?} puts a modifier on a modifier; hold each as a key of its own")]
    ModifiedModifier(String),
}

impl Stroke {
    /// The stroke that types this character on a US keyboard.
    pub fn from_char(character: char) -> Option<Stroke> {
        Self::from_value(character.encode_utf8(&mut [0; 4]))
    }

    /// The stroke whose DOM `key` is `value`, such as `a`, `!` or `Enter`.
    pub fn from_value(value: &str) -> Option<Stroke> {
        Key::all()
            .flat_map(|key| [Modifiers::NONE, Modifiers::SHIFT].map(|modifiers| Stroke { key, modifiers }))
            .find(|stroke| stroke.key.value(stroke.modifiers) == value)
    }

    /// Whether the stroke can move focus, reach the clipboard or trigger a shortcut.
    pub fn is_shortcut(self) -> bool {
        self.key.is_shortcut() || self.modifiers.opens_shortcuts()
    }
}

impl From<Key> for Stroke {
    fn from(key: Key) -> Self {
        Stroke { key, modifiers: Modifiers::NONE }
    }
}

impl FromStr for Stroke {
    type Err = UnknownStroke;

    fn from_str(text: &str) -> Result<Self, UnknownStroke> {
        let unknown = || {
            let other_case = || Key::all().find(|key| key.code().eq_ignore_ascii_case(text)).map(Stroke::from);
            match Stroke::from_value(text).or_else(other_case) {
                Some(instead) => UnknownStroke::NotACode { text: text.into(), instead },
                None => UnknownStroke::Key(text.chars().take(40).collect()),
            }
        };
        let mut parts = text.rsplit('+');
        let key = parts.next().and_then(Key::from_code).ok_or_else(unknown)?;
        let modifiers =
            parts.try_fold(Modifiers::NONE, |all, name| Some(all | Modifiers::from_name(name)?)).ok_or_else(unknown)?;
        if modifiers != Modifiers::NONE && key.modifier() != Modifiers::NONE {
            return Err(UnknownStroke::ModifiedModifier(text.into()));
        }
        Ok(Stroke { key, modifiers })
    }
}

impl TryFrom<String> for Stroke {
    type Error = UnknownStroke;

    fn try_from(text: String) -> Result<Self, UnknownStroke> {
        text.parse()
    }
}

impl fmt::Display for Stroke {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for modifier in self.modifiers.keys() {
            write!(f, "{}+", modifier.value(Modifiers::NONE))?;
        }
        self.key.fmt(f)
    }
}

impl Serialize for Stroke {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl JsonSchema for Stroke {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Stroke".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strokes_print_as_they_parse() {
        for text in ["KeyT", "Shift+KeyT", "Control+Digit1", "Shift+Control+F5", "ShiftRight"] {
            assert_eq!(text.parse::<Stroke>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_character_is_answered_with_its_code() {
        for (text, instead) in [("T", "Shift+KeyT"), ("(", "Shift+Digit9"), ("keya", "KeyA"), ("*", "Shift+Digit8")] {
            let message = text.parse::<Stroke>().unwrap_err().to_string();
            assert!(message.ends_with(&format!("write {instead}")), "{message}");
        }
    }
}
