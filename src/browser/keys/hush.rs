//! Keeping the browser's own replies from interrupting a chord.
//!
//! Each key that a page takes wakes a chain of threads that carry the reply to us. Linux would run those at once, often
//! on the page's own processor, and the chord's next key would wait for them.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

use super::Keys;
use crate::{browser::Tab, system::Deferred};

/// By kind of process, the threads that carry replies, named as Linux cuts them.
const CARRIERS: [(&str, &[&str]); 2] =
    [("renderer", &["Compositor"]), ("browser", &["Chrome_IOThread", "DevToolsPipeHan", "DevToolsHandler"])];

/// Held while they are deferred, so that the end of one run does not undo the start of the next.
static HUSHING: Mutex<()> = Mutex::const_new(());

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    process_info: Vec<Process>,
}

#[derive(Deserialize)]
struct Process {
    #[serde(rename = "type")]
    kind: String,
    id: u32,
}

impl Keys {
    /// Has those threads wait their turn until `run` ends. On a busy machine that would slow the page tools, so it is
    /// no setting of the whole browser. A browser on another machine has no such threads here.
    pub(super) async fn hush_replies(self: Arc<Self>, tab: Arc<Tab>, run: u64) {
        let _hushing = HUSHING.lock().await;
        let (listing, journal) =
            (tab.session().sibling("").call("SystemInfo.getProcessInfo", json!({})), tab.journal());
        drop(tab);
        let Ok(Listing { process_info }) = listing.await else { return };
        let carriers = |process: &Process| Some((process.id, CARRIERS.iter().find(|it| it.0 == process.kind)?.1));
        let deferred = Deferred::threads(process_info.iter().filter_map(carriers));
        journal.inspect(|journal| journal.note_deferred(&deferred));
        self.ended(run).await;
    }
}
