//! The one path of every call: decode, gate, run.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, atomic::Ordering},
};

use futures::FutureExt;

use super::{Access, Arguments, Call, Caller, Error, Failure, Host, Progress, Reply, Result, Set, Way, catalog};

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
        outcome.unwrap_or(Err(Error::Panicked)).map_err(|error| Failure(error.to_string()))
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
    operation.run(call).await
}
