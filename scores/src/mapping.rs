//! Which key plays which pitch, as callers write it.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use engine::Stroke;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Pitch;

/// A stroke for each pitch; in JSON, `{"C4": "KeyA"}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Mapping(BTreeMap<Pitch, Stroke>);

impl Mapping {
    /// The pitches, rising, each with its stroke.
    pub fn iter(&self) -> impl Iterator<Item = (Pitch, Stroke)> {
        self.0.iter().map(|(&pitch, &stroke)| (pitch, stroke))
    }

    /// The stroke that plays `pitch`.
    pub fn get(&self, pitch: Pitch) -> Option<Stroke> {
        self.0.get(&pitch).copied()
    }

    /// How many pitches have a key.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether no pitch has a key.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Of several strokes for one pitch, the first is kept.
impl FromIterator<(Pitch, Stroke)> for Mapping {
    fn from_iter<I: IntoIterator<Item = (Pitch, Stroke)>>(pairs: I) -> Mapping {
        let mut strokes = BTreeMap::new();
        for (pitch, stroke) in pairs {
            strokes.entry(pitch).or_insert(stroke);
        }
        Mapping(strokes)
    }
}

/// Written by hand because a derived map would let `Db4` silently replace `C#4`.
impl<'de> Deserialize<'de> for Mapping {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Mapping, D::Error> {
        deserializer.deserialize_map(Entries)
    }
}

struct Entries;

impl<'de> de::Visitor<'de> for Entries {
    type Value = Mapping;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"an object of pitches and keys, such as {"C4": "KeyA"}"#)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Mapping, A::Error> {
        let mut strokes = BTreeMap::new();
        while let Some((pitch, stroke)) = entries.next_entry::<Pitch, Stroke>()? {
            if let Some(other) = strokes.insert(pitch, stroke).filter(|&other| other != stroke) {
                return Err(de::Error::custom(format_args!(
                    "{pitch} has two keys, {other} and {stroke} (enharmonic spellings are one pitch); keep one"
                )));
            }
        }
        Ok(Mapping(strokes))
    }
}

impl JsonSchema for Mapping {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Mapping".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": {"type": "string"}})
    }
}
