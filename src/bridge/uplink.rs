//! The link towards the browser: to the extension itself, or to the server that has it.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::{
    sync::oneshot,
    time::{Instant, MissedTickBehavior, interval_at},
};

use super::{
    Bridge, Offer, ToolResult,
    message::{Message, Role},
    peer::{Incoming, Peer, Reader},
};
use crate::ops::{Arguments, Caller, Progress};

/// Traffic this often also keeps an extension's service worker from idling.
const PING_EVERY: Duration = Duration::from_secs(25);
/// An extension that is silent through this many pings is taken for dead.
const MOST_UNANSWERED: u8 = 3;

struct Pending {
    answer: oneshot::Sender<ToolResult>,
    progress: Progress,
}

pub(super) struct Uplink {
    pub peer: Arc<Peer>,
    /// What the calling end registered as: with `Mirror` that is us, and the peer is the owner of the port.
    pub role: Role,
    pending: Mutex<HashMap<String, Pending>>,
    next_id: AtomicU64,
}

impl Uplink {
    pub fn new(peer: Arc<Peer>, role: Role) -> Arc<Uplink> {
        Arc::new(Uplink { peer, role, pending: Mutex::default(), next_id: 1.into() })
    }

    /// Has the peer run a tool. Dropping the future cancels the call.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Arguments, progress: Progress) -> ToolResult {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed).to_string();
        let (answer, answered) = oneshot::channel();
        self.pending.lock().insert(id.clone(), Pending { answer, progress });
        let _cancel = CancelOnDrop(self, id.clone());
        let caller = (self.role == Role::Mirror).then(|| caller.clone());
        self.peer.post(Message::Call { id, name: name.into(), arguments, caller });
        let answered = self.peer.ended.run_until_cancelled(answered).await.and_then(Result::ok);
        answered.unwrap_or_else(|| ToolResult::error("the link to the extension dropped before the tool answered"))
    }
}

struct CancelOnDrop<'a>(&'a Uplink, String);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let CancelOnDrop(uplink, id) = self;
        if uplink.pending.lock().remove(id).is_some() && uplink.role == Role::Mirror {
            uplink.peer.post(Message::Cancel { id: id.clone() });
        }
    }
}

impl Bridge {
    /// Takes in what an uplink sends, until it ends or another takes its place.
    pub(super) async fn follow(&self, uplink: &Arc<Uplink>, mut reader: Reader) {
        let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut unanswered = 0;
        while unanswered <= MOST_UNANSWERED {
            let next = async {
                match uplink.role {
                    Role::Extension => reader.next().await,
                    Role::Mirror => reader.next_message().await.map(Incoming::Message),
                }
            };
            tokio::select! {
                incoming = next => {
                    let Some(incoming) = incoming.filter(|_| self.is_current(uplink)) else { break };
                    unanswered = 0;
                    self.take_in(uplink, incoming).await;
                }
                _ = pings.tick(), if uplink.role == Role::Extension => {
                    unanswered += 1;
                    uplink.peer.post(Message::Ping);
                }
            }
        }
        if self.is_current(uplink) {
            self.link(None);
        }
    }

    async fn take_in(&self, uplink: &Uplink, incoming: Incoming) {
        match incoming {
            Incoming::Streamed(cdp) => self.relay.receive(&cdp),
            Incoming::Message(Message::Flags { flags }) => self.accept(Offer::of(flags)).await,
            Incoming::Message(Message::Result { id, result }) => {
                let result = ToolResult::deserialize(result)
                    .unwrap_or_else(|_| ToolResult::error("the extension's result was not text and images"));
                if let Some(call) = uplink.pending.lock().remove(&id) {
                    let _ = call.answer.send(result);
                }
            }
            Incoming::Message(Message::Progress { id, done, total }) => {
                if let Some(call) = uplink.pending.lock().get(&id) {
                    (call.progress)(done, total);
                }
            }
            Incoming::Message(Message::Ping) => uplink.peer.post(Message::Pong),
            Incoming::Message(_) => {}
        }
    }
}
