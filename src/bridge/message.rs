//! What crosses the bridge as JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::offer::Flags;
use crate::ops::{self, Arguments, Caller, Failure, Image, Reply};

/// One message, in either direction.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub(super) enum Message {
    #[serde(rename = "hello")]
    Hello {
        nonce: String,
        #[serde(flatten)]
        sender: Sender,
    },
    #[serde(rename = "hello/proof")]
    Proof { proof: String, nonce: String },
    #[serde(rename = "register")]
    Register {
        proof: String,
        #[serde(default)]
        role: Role,
        #[serde(flatten)]
        sender: Sender,
    },
    #[serde(rename = "register/ok")]
    Registered { bridge_port: u16, max_payload_bytes: Option<usize> },
    #[serde(rename = "register/error")]
    Refused { error: String },
    #[serde(rename = "feature-flags/set")]
    Flags { flags: Flags },
    #[serde(rename = "tool/call")]
    Call {
        id: String,
        name: String,
        #[serde(default)]
        arguments: Arguments,
        /// A mirror's own settings, for a tool that the owner runs.
        #[serde(skip_serializing_if = "Option::is_none")]
        caller: Option<Caller>,
    },
    #[serde(rename = "tool/progress")]
    Progress { id: String, done: f64, total: f64 },
    #[serde(rename = "tool/cancel")]
    Cancel { id: String },
    /// The result is decoded apart, so that a malformed one fails its call and not the link.
    #[serde(rename = "tool/result")]
    Result {
        id: String,
        #[serde(default)]
        result: Value,
    },
    #[serde(rename = "ping")]
    Ping,
    #[serde(rename = "pong")]
    Pong,
    #[serde(other)]
    Unknown,
}

/// The program at one end. Nothing is decided by it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Sender {
    client: String,
    version: String,
}

impl Sender {
    pub fn us() -> Sender {
        Sender { client: env!("CARGO_PKG_NAME").into(), version: env!("CARGO_PKG_VERSION").into() }
    }
}

/// What a peer registers as.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    #[default]
    Extension,
    /// Another server, which found the port taken.
    Mirror,
}

/// What a tool answered.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub content: Vec<Block>,
    #[serde(default)]
    pub is_error: bool,
}

/// A part of a result. There are no other kinds, so none can carry text past redaction.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Text { text: String },
    Image { data: String, mime_type: String },
}

impl ToolResult {
    /// A tool error.
    pub fn error(text: impl Into<String>) -> ToolResult {
        ToolResult { content: vec![Block::Text { text: text.into() }], is_error: true }
    }

    /// Passes the text through the redaction that our own replies get.
    pub(super) async fn redacted(mut self, caller: &Caller) -> ops::Result<ToolResult> {
        for block in &mut self.content {
            if let Block::Text { text } = block {
                *text = caller.redact(std::mem::take(text)).await?;
            }
        }
        Ok(self)
    }
}

impl From<Result<Reply, Failure>> for ToolResult {
    fn from(outcome: Result<Reply, Failure>) -> ToolResult {
        let Reply { text, image } = match outcome {
            Ok(reply) => reply,
            Err(Failure(message)) => return ToolResult::error(message),
        };
        let text = (image.is_none() || !text.is_empty()).then_some(Block::Text { text });
        let image = image.map(|Image(data)| Block::Image { data, mime_type: "image/png".into() });
        ToolResult { content: text.into_iter().chain(image).collect(), is_error: false }
    }
}

impl From<ToolResult> for Result<Reply, Failure> {
    fn from(result: ToolResult) -> Result<Reply, Failure> {
        let mut reply = Reply::default();
        for block in result.content {
            match block {
                Block::Text { text } => reply.text += &text,
                Block::Image { data, .. } => reply.image = Some(Image(data)),
            }
        }
        if result.is_error { Err(Failure(reply.text)) } else { Ok(reply) }
    }
}
