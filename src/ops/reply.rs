//! What leaves the pipeline.

use std::io;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::Error;
use crate::browser::page::Outcome;

/// What an operation answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub image: Option<Image>,
}

/// A PNG in base64, as the browser gives it and MCP takes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Image(pub String);

/// An error as the caller is told it.
#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure(error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure(error.to_string())
    }
}

impl Reply {
    /// A reply of text.
    pub fn text(text: impl Into<String>) -> Reply {
        Reply { text: text.into(), image: None }
    }

    /// A reply of one JSON value.
    pub fn json(value: &impl Serialize) -> Reply {
        Reply::text(serde_json::to_string(value).expect("replies are plain data"))
    }

    /// Adds a field to a reply of one JSON object that has some already.
    pub fn with_field(mut self, name: &str, value: &impl Serialize) -> Reply {
        self.text.pop();
        self.text = format!("{},\"{name}\":{}}}", self.text, Reply::json(value).text);
        self
    }
}

impl From<Outcome> for Reply {
    fn from(outcome: Outcome) -> Reply {
        Reply::text(outcome.sentences.join("\n"))
    }
}

impl Image {
    /// Wraps the bytes of a PNG.
    pub fn from_png(png: &[u8]) -> Image {
        Image(BASE64_STANDARD.encode(png))
    }

    /// The bytes of the PNG.
    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        BASE64_STANDARD.decode(&self.0).map_err(io::Error::other)
    }
}
