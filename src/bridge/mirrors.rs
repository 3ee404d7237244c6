//! Serving another server, which found the port taken: it is told what is offered, and its calls run here.

use std::{collections::HashMap, sync::Arc};

use serde_json::json;
use tokio::task::{AbortHandle, JoinSet};

use super::{
    Bridge,
    message::Message,
    offer::Flags,
    peer::{Peer, Reader},
};
use crate::ops::{Arguments, Caller, Progress};

impl Bridge {
    /// The whole life of one mirror.
    pub(super) async fn serve_mirror(self: Arc<Self>, peer: Arc<Peer>, mut reader: Reader) {
        let mut tasks = JoinSet::new();
        tasks.spawn(self.clone().keep_informed(peer.clone()));
        let mut calls: HashMap<String, AbortHandle> = HashMap::new();
        let mut process = None;
        while let Some(message) = reader.next_message().await {
            while tasks.try_join_next().is_some() {}
            calls.retain(|_, call| !call.is_finished());
            match message {
                Message::Call { id, name, arguments, caller } => {
                    process = caller.as_ref().map(|caller| caller.process).or(process);
                    let caller = caller.unwrap_or_else(|| self.caller.clone());
                    let call = self.clone().answer(peer.clone(), id.clone(), caller, name, arguments);
                    calls.insert(id, tasks.spawn(call));
                }
                Message::Cancel { id } => calls.remove(&id).iter().for_each(AbortHandle::abort),
                _ => {}
            }
        }
        tasks.shutdown().await;
        if let Some(process) = process {
            self.host.forget(process).await;
        }
    }

    async fn keep_informed(self: Arc<Self>, peer: Arc<Peer>) {
        let mut offers = self.offer.subscribe();
        // Until the extension has spoken a mirror hears nothing, so that its first listing waits as ours does.
        let _ = offers.wait_for(Option::is_some).await;
        offers.mark_changed();
        while offers.changed().await.is_ok() {
            let flags = offers.borrow_and_update().as_ref().map_or_else(Flags::default, |offer| offer.flags.clone());
            peer.send(&Message::Flags { flags }).await;
        }
    }

    async fn answer(self: Arc<Self>, peer: Arc<Peer>, id: String, caller: Caller, name: String, arguments: Arguments) {
        let (reported_to, reported_id) = (peer.clone(), id.clone());
        let progress: Progress =
            Arc::new(move |done, total| reported_to.post(Message::Progress { id: reported_id.clone(), done, total }));
        let result = self.call(caller, &name, arguments, progress).await;
        peer.post(Message::Result { id, result: json!(result) });
    }
}
