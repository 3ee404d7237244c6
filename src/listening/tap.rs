//! The tap in one document. The page can tamper with it, so nothing that it says is trusted.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hearing::{SAMPLE_RATES, Sound};
use serde::Deserialize;
use serde_json::json;

use super::now_ms;
use crate::{
    browser::{Frame, Keys, Result, World},
    cdp,
};

const HOOK: &str = r#"globalThis[Symbol.for("browser-keyboard.audio")]"#;
const MOST_BLOCKS: usize = 4000;
const MOST_SOURCES: usize = 64;
const MOST_FRAMES: usize = 1 << 14;
const MOST_FRAMES_AT_ONCE: usize = 1 << 22;
/// How old a block can be when it is read.
const AGE_MS: Range<f64> = -1000.0..30_000.0;
const LONGEST_BUFFER_MS: f64 = 200.0;
const LONGEST_OUTPUT_MS: f64 = 2000.0;

/// A running tap, which dropping stops.
pub struct Tap {
    pub id: u64,
    frame: Frame,
    clock_offset_ms: f64,
}

/// What a tap has gathered since it was last read.
pub struct Reading {
    /// When it was asked for.
    pub at_ms: f64,
    /// Each block with the context or element that it came from.
    pub blocks: Vec<(u32, Sound)>,
    /// The sources from which more is coming.
    pub playing: Vec<u32>,
    /// How much sound the browser computes at a time.
    pub buffer_ms: f64,
    /// The browser's estimate of the time from there to the speakers.
    pub output_ms: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawReading {
    blocks: Vec<Block>,
    playing: Vec<u32>,
    buffer_ms: f64,
    output_ms: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    source: u32,
    at_ms: f64,
    rate: u32,
    frames: usize,
    /// Little-endian floats in base64; empty for silence.
    samples: String,
}

impl Tap {
    /// Starts copying a frame's sound.
    pub async fn start(keys: &Keys, frame: Frame) -> Result<Tap> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        if frame.call(World::Page, &format!("() => {HOOK}.late"), &[]).await? {
            adopt_nodes(&frame).await?;
        }
        let clock_offset_ms = keys.clock_offset_ms(&frame).await.ok_or(cdp::Error::Detached)?;
        let tap = Tap { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), frame, clock_offset_ms };
        tap.frame.call::<()>(World::Page, include_str!("../browser/scripts/audio-tap.js"), &[tap.id.into()]).await?;
        Ok(tap)
    }

    /// Takes what has been gathered, leaving out whatever cannot be true.
    pub async fn read(&self, keys: &Keys) -> Result<Reading> {
        let at_ms = now_ms(keys);
        let mut raw: RawReading = self.frame.call(World::Page, &self.if_ours("read"), &[]).await?;
        raw.playing.truncate(MOST_SOURCES);
        let (answered_ms, mut room) = (now_ms(keys), MOST_FRAMES_AT_ONCE);
        let decode = |block: Block| {
            let start_ms = block.at_ms + self.clock_offset_ms;
            let plausible = AGE_MS.contains(&(answered_ms - start_ms))
                && SAMPLE_RATES.contains(&block.rate)
                && (1..=MOST_FRAMES).contains(&block.frames);
            room = room.checked_sub(block.frames).filter(|_| plausible)?;
            let bytes = BASE64_STANDARD.decode(block.samples).ok()?;
            let given = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            let samples = given.chain(std::iter::repeat(0.0)).take(block.frames).collect();
            Some((block.source, Sound { start_ms, sample_rate: block.rate, samples }))
        };
        Ok(Reading {
            at_ms,
            blocks: raw.blocks.into_iter().take(MOST_BLOCKS).filter_map(decode).collect(),
            playing: raw.playing,
            buffer_ms: raw.buffer_ms.clamp(0.0, LONGEST_BUFFER_MS),
            output_ms: raw.output_ms.clamp(0.0, LONGEST_OUTPUT_MS),
        })
    }

    /// A function that calls a method of the page's tap, unless a later tap has taken its place.
    fn if_ours(&self, method: &str) -> String {
        format!("() => {{ const tap = {HOOK}?.tap; if (tap?.id === {}) return tap.{method}() }}", self.id)
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        if let Ok(context) = self.frame.context_id(World::Page) {
            let stop = json!({"functionDeclaration": self.if_ours("stop"), "uniqueContextId": context});
            self.frame.session.send("Runtime.callFunctionOn", stop);
        }
    }
}

/// Searches the heap of a page that was open before we came, for the nodes that the hook never saw.
async fn adopt_nodes(frame: &Frame) -> Result<()> {
    const GROUP: &str = "browser-keyboard.audio";
    #[derive(Deserialize)]
    struct Found {
        #[serde(alias = "objects")]
        result: Object,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Object {
        object_id: String,
    }
    let (session, context) = (&frame.session, frame.context_id(World::Page)?);
    let prototype = json!({"expression": "AudioNode.prototype", "uniqueContextId": context, "objectGroup": GROUP});
    let prototype: Found = session.call("Runtime.evaluate", prototype).await?;
    let query = json!({"prototypeObjectId": prototype.result.object_id, "objectGroup": GROUP});
    let nodes: Found = session.call("Runtime.queryObjects", query).await?;
    let adopt = json!({
        "functionDeclaration": include_str!("../browser/scripts/audio-adopt.js"),
        "uniqueContextId": context,
        "arguments": [{"objectId": nodes.result.object_id}],
    });
    let adopted = session.run("Runtime.callFunctionOn", adopt);
    session.send("Runtime.releaseObjectGroup", json!({"objectGroup": GROUP}));
    Ok(adopted.await?)
}
