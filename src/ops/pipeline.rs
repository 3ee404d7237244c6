//! The one path of every call: decode, gate, run, capture, redact.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, atomic::Ordering},
};

use engine::Player;
use futures::FutureExt;

use super::{
    Access, Arguments, Call, Caller, Error, Failure, Host, Progress, Reply, Result, Set, Way, capture, catalog,
    tools::{budget, off_the_runtime},
};
use crate::browser::secrets;

impl Host {
    /// Runs the operation called `name`.
    pub async fn call(
        self: &Arc<Self>,
        caller: Caller,
        name: &str,
        arguments: Arguments,
        progress: Progress,
    ) -> Result<Reply, Failure> {
        let stops = self.stops.load(Ordering::Relaxed);
        let mut call = Call { host: self.clone(), caller, progress, target: None, stops };
        let outcome = AssertUnwindSafe(run(&mut call, name, arguments)).catch_unwind().await;
        match outcome.unwrap_or(Err(Error::Panicked)) {
            Ok(Reply { text, image }) => Ok(Reply { text: call.redact(text).await?, image }),
            Err(error) => Err(Failure(secrets::clip(&call.redact(error.to_string()).await?, budget::PAGE))),
        }
    }
}

impl Call {
    /// Takes out what looks like a credential, and passwords in addresses. A tool that cuts or pages its text calls
    /// this first, since a part of a credential would not be recognised here.
    pub(super) async fn redact(&self, text: String) -> Result<String> {
        let text = self.caller.redact(text).await?;
        Ok(match self.host.browser().filter(|_| !self.caller.reveal_secrets) {
            Some(browser) => browser.passwords().hide_in_addresses(text),
            None => text,
        })
    }
}

impl Caller {
    /// Takes out what looks like a credential, unless this caller has turned the guard off.
    pub async fn redact(&self, text: String) -> Result<String> {
        /// Up to this many bytes take less time than handing them to another thread.
        const QUICK: usize = 64 << 10;
        match text.len() {
            _ if self.reveal_secrets => Ok(text),
            ..QUICK => Ok(secrets::redact(text)),
            _ => off_the_runtime(|| secrets::redact(text)).await,
        }
    }
}

async fn run(call: &mut Call, name: &str, arguments: Arguments) -> Result<Reply> {
    let offered =
        catalog::find(name).filter(|entry| entry.set != Set::CommandLine || call.caller.way == Way::CommandLine);
    let entry = offered.ok_or_else(|| Error::UnknownTool(name.into()))?;
    let (operation, target) = entry.decode(arguments)?;
    call.target = target;
    let _turn = match entry.access {
        Access::Read | Access::Free => None,
        Access::Act | Access::Leave => Some(call.turn(entry.access).await?),
    };
    let mut reply = operation.run(call).await?;
    // A capture would keep the page from a run's keys.
    if entry.captured && call.caller.capture && call.host.keys().engine().inspect(Player::check_no_run).is_ok() {
        // The action has happened, so a capture that fails must not make it look as if it had not.
        let report = capture::take(call).await.unwrap_or_else(|error| format!("No capture: {error}"));
        reply.text = format!("{}\n\n{report}", reply.text);
    }
    Ok(reply)
}
