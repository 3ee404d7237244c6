//! Reading the timing capture.

use engine::drift::{self, Figures, Receipt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{off_the_runtime, page_of};
use crate::{
    browser::Timing,
    listening::Report,
    ops::{Access, Call, Image, Operation, Reply, Result, Set},
};

const DEFAULT_PAGE: usize = 512;

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    offset: Option<usize>,
    /// Events to list (512)
    limit: Option<usize>,
    /// Add a drift plot
    #[serde(default)]
    picture: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TimingReply {
    run_id: Option<u64>,
    enabled: bool,
    matched: bool,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    mismatch: Option<String>,
    #[serde(flatten)]
    sound: Report,
    events_received: usize,
    events: Vec<Receipt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

impl Operation for Read {
    const NAME: &str = "timing_read";
    const ABOUT: &str =
        "Drift, jitter and chord spread of the latest run with captureTiming, and its keys as the page got them.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let timing = call.host.keys().timing().await;
        let run = call.host.keys().engine().status().run;
        let run_id = run.as_ref().map(|run| run.id);
        let ended = run.filter(|run| !run.status.is_active()).map(|run| run.id);
        let take = call.host.take.lock().clone().filter(|take| Some(take.run) == ended);
        let sound = if let Some(take) = take { take.report().await } else { Report::default() };
        off_the_runtime(move || {
            let enabled = timing.is_some();
            let Timing { plan, receipts, mismatch } = &*timing.unwrap_or_default();
            let matched = enabled && mismatch.is_none();
            let (page, next_offset) = page_of(receipts, self.offset, self.limit.unwrap_or(DEFAULT_PAGE));
            let relative =
                |it: &Receipt| Receipt { at_ms: drift::round_to_microsecond(it.at_ms - receipts[0].at_ms), ..*it };
            let reply = TimingReply {
                run_id,
                enabled,
                matched,
                figures: if matched { drift::figures(plan, receipts) } else { Figures::default() },
                mismatch: if enabled { mismatch.clone() } else { Some("start a run with captureTiming first".into()) },
                sound,
                events_received: receipts.len(),
                events: page.iter().map(relative).collect(),
                next_offset,
            };
            Reply { image: (self.picture && matched).then(|| plot(plan, receipts)), ..Reply::json(&reply) }
        })
        .await
    }
}

fn plot(plan: &[drift::Planned], receipts: &[Receipt]) -> Image {
    let times = plan.iter().map(|event| event.due_ms() - plan[0].due_ms());
    Image::from_png(&scores::drift_plot(&times.zip(drift::errors(plan, receipts)).collect::<Vec<_>>()))
}
