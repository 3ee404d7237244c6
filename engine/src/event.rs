//! What callers ask for, before validation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Stroke;

/// Which way a key moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Down,
    Up,
}

/// A stroke going down or up at a planned time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Event {
    pub at_ms: u32,
    #[serde(rename = "type")]
    pub action: Action,
    #[serde(rename = "key")]
    pub stroke: Stroke,
}

/// One part of a playlist: events timed from its own start, and its length with any rest at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Phrase {
    pub duration_ms: u32,
    pub events: Vec<Event>,
}
