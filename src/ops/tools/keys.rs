//! Holding keys by hand, and letting go of everything.

use std::time::Duration;

use engine::Stroke;
use schemars::JsonSchema;
use serde::Deserialize;

use super::session::status;
use crate::ops::{Access, Call, Operation, Reply, Result, Set};

const DEFAULT_HOLD_MS: u32 = 5000;
/// The reply waits this long for the page to have the key, so that the next call sees its effect.
const DELIVERY: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyDown {
    key: Stroke,
    /// Releases itself after this; 1-30000 (5000)
    hold_ms: Option<u32>,
    /// Auto-repeat
    #[serde(default)]
    repeat: bool,
}

impl Operation for KeyDown {
    const NAME: &str = "key_down";
    const ABOUT: &str = "Hold a key. Keys are physical codes: KeyA, Digit1, Space, ArrowUp, Comma, Numpad1, Enter, \
                         ShiftLeft; Shift+KeyT is KeyT with Shift.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.caller.shortcuts().check(self.key).map_err(|problem| problem.at("key"))?;
        let turn = call.turn(Access::Free).await?;
        call.take_keyboard().await?;
        let (keys, hold_ms) = (call.host.keys(), self.hold_ms.unwrap_or(DEFAULT_HOLD_MS));
        keys.engine().command(|player, now| player.key_down(self.key, hold_ms, self.repeat, now))?;
        drop(turn);
        keys.delivered(DELIVERY).await;
        Ok(status(call))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct KeyUp {
    key: Stroke,
}

impl Operation for KeyUp {
    const NAME: &str = "key_up";
    const ABOUT: &str = "Release a held key.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.host.keys().engine().command(|player, _| player.key_up(self.key.key))?;
        call.host.keys().delivered(DELIVERY).await;
        Ok(status(call))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SequenceStop {}

impl Operation for SequenceStop {
    const NAME: &str = "sequence_stop";
    const ABOUT: &str = "Stop the run, drop what is queued and release every key. Never blocks.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        call.host.stop().await;
        Ok(status(call))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ReleaseAll {}

impl Operation for ReleaseAll {
    const NAME: &str = "release_all";
    const ABOUT: &str = "The same as sequence_stop.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        SequenceStop {}.run(call).await
    }
}
