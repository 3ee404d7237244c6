//! Relates the browser's clocks to the engine's.

use std::time::{Duration, SystemTime};

use engine::{Engine, Key, Keyboard};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::cdp::{self, Session};

/// Keys take an uneven time to arrive. So a run's are written this early and stamped with their moment, `watch.js` holds
/// the first of each instant until then, and the rest queue up right behind it.
pub(super) const LEAD: Duration = Duration::from_millis(4);
/// Round trips, of which the quickest is believed.
const PROBES: usize = 12;
const PATIENCE: Duration = Duration::from_secs(3);

/// What to add to a page's `performance.now()` to get the engine's time. It is off by under half a round trip.
pub(super) async fn offset_ms<F: Future<Output = Option<f64>>>(
    engine: &Engine,
    page_now: impl Fn() -> F,
) -> Option<f64> {
    let mut probes = Vec::new();
    for _ in 0..PROBES {
        let sent = engine.now();
        let page_ms = page_now().await?;
        let round_trip = engine.now() - sent;
        probes.push((round_trip, (sent + round_trip / 2).as_secs_f64() * 1e3 - page_ms));
    }
    probes.into_iter().min_by_key(|&(round_trip, _)| round_trip).map(|(_, offset_ms)| offset_ms)
}

/// The `timestamp`, in seconds since 1970, that a browser which has just started here takes to mean the engine's zero.
/// A browser reads the wall clock once, when it starts, and goes on from there with its monotonic clock.
pub(super) fn fresh_epoch(engine: &Engine) -> Option<f64> {
    Some(wall_clock()? - engine.now().as_secs_f64())
}

/// Like [`fresh_epoch`], for a browser that may be on another machine, or have slept since it started.
pub(super) async fn measure_epoch(engine: &Engine, root: &Session) -> Option<f64> {
    #[derive(Deserialize)]
    struct Skew {
        seconds: f64,
    }
    // Our extension lets no one into its hidden page, and measures there itself. A browser knows no such call.
    match timeout(PATIENCE, root.call("Extension.getTimestampSkew", json!({}))).await.ok()? {
        Ok(Skew { seconds }) => Some(fresh_epoch(engine)? - seconds),
        Err(_) => probe_epoch(engine, root).await,
    }
}

fn wall_clock() -> Option<f64> {
    SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs_f64())
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Ids {
    target_id: String,
    session_id: String,
}

/// Sends a key to a hidden page of our own, and reads what became of its timestamp.
async fn probe_epoch(engine: &Engine, root: &Session) -> Option<f64> {
    let hidden = json!({"url": "about:blank", "hidden": true, "background": true});
    let Ids { target_id, .. } = timeout(PATIENCE, root.call("Target.createTarget", hidden)).await.ok()?.ok()?;
    let measured = timeout(PATIENCE, async {
        let attach = json!({"targetId": target_id, "flatten": true});
        let page = root.sibling(&root.call::<Ids>("Target.attachToTarget", attach).await.ok()?.session_id);
        evaluate(&page, "var stamp; onkeydown = (event) => (stamp = event.timeStamp); 0").await?;
        let offset_ms = offset_ms(engine, || evaluate(&page, "performance.now()")).await?;
        // A day ahead, since a page reads every time before its own start as zero.
        let timestamp = wall_clock()? + 86_400.0;
        let mut press = Vec::new();
        Keyboard::default().press(Key::SPACE.into(), true, &mut press);
        cdp::keys::dispatch_at(&page, press[0], Some(timestamp)).await.ok()?;
        Some(timestamp - (evaluate(&page, "stamp").await? + offset_ms) / 1e3)
    });
    let measured = measured.await.ok().flatten();
    root.send("Target.closeTarget", json!({"targetId": target_id}));
    measured
}

async fn evaluate(page: &Session, expression: &str) -> Option<f64> {
    #[derive(Deserialize)]
    struct Evaluated {
        result: Number,
    }
    #[derive(Deserialize)]
    struct Number {
        value: f64,
    }
    Some(page.call::<Evaluated>("Runtime.evaluate", json!({"expression": expression})).await.ok()?.result.value)
}
