//! The background process, which owns the browser of the command line or of a named profile.

use std::{fs::TryLockError, io, sync::Arc, time::Duration};

use interprocess::local_socket::tokio::prelude::*;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};

use super::{
    client::Client,
    socket::{Address, Line, Request, Response},
};
use crate::{
    browser::launch::{Attach, Options},
    ops::{Failure, Host, Reply},
    system,
};

/// The hidden command that runs [`serve`].
pub const COMMAND: &str = "background";
/// How long to wait for the server that started us to join.
const FIRST_MEMBER: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(10);

/// Starts the browser for these options, and keeps it open until [`stop`].
pub async fn start(options: Options) -> Result<Reply, Failure> {
    Client::visitor(options)?.start().await
}

/// Closes the browser for these options, if there is one.
pub async fn stop(options: Options) -> Result<Reply, Failure> {
    Client::visitor(options)?.stop().await
}

/// Whether there is a background process for these options.
pub async fn is_running(options: Options) -> io::Result<bool> {
    Ok(Client::visitor(options)?.is_running().await)
}

/// What the process is told on its standard input.
#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub options: Options,
    pub until_stopped: bool,
}

/// The reasons to stay.
#[derive(Clone, Copy)]
struct Demand {
    until_stopped: bool,
    /// `None` until the first has joined.
    members: Option<usize>,
}

struct Background {
    host: Arc<Host>,
    demand: watch::Sender<Demand>,
    /// Whoever asks for a stop is answered once it is done.
    stop: mpsc::Sender<Line>,
}

/// The background process's whole life.
pub async fn serve() -> io::Result<()> {
    let terminated = system::termination()?;
    let Orders { options, until_stopped } = serde_json::from_reader(io::stdin().lock())?;
    let address = Address::of(options.profile.as_ref())?;
    let lock = address.open_lock()?;
    // The lock's holder is either a rival that will serve our client, or a predecessor that is about to go.
    while let Err(refusal) = lock.try_lock() {
        match refusal {
            TryLockError::Error(error) => return Err(error),
            TryLockError::WouldBlock if address.connect().await.is_ok() => return Ok(()),
            TryLockError::WouldBlock => sleep(RETRY).await,
        }
    }
    let listener = address.listen()?;
    let (stop, mut stop_asked) = mpsc::channel(1);
    let (demand, mut demand_changed) = watch::channel(Demand { until_stopped, members: None });
    let background = Arc::new(Background { host: Host::new(options)?, demand, stop });

    let accepting = async {
        loop {
            match listener.accept().await {
                Ok(stream) => _ = tokio::spawn(background.clone().answer(Line::new(stream))),
                // Running out of descriptors passes, and is no reason to close the browser.
                Err(_) => sleep(RETRY).await,
            }
        }
    };
    let never_joined = async {
        sleep(FIRST_MEMBER).await;
        background.demand.send_modify(|demand| _ = demand.members.get_or_insert(0));
        std::future::pending().await
    };
    let stopper = tokio::select! {
        () = accepting => None,
        () = never_joined => None,
        () = terminated => None,
        _ = demand_changed.wait_for(|demand| !demand.until_stopped && demand.members == Some(0)) => None,
        stopper = stop_asked.recv() => stopper,
    };
    drop(listener);
    background.host.close().await;
    match stopper {
        Some(mut line) => line.send(&Response::Done(Ok(Reply::default()))).await,
        None => Ok(()),
    }
}

impl Background {
    async fn answer(self: Arc<Self>, mut line: Line) -> io::Result<()> {
        let outcome = match line.receive().await? {
            Request::Stop => return self.stop.send(line).await.map_err(io::Error::other),
            Request::Join { process } => return self.keep_open_for(process, line).await,
            Request::Call { attach, .. } | Request::Start { attach } if self.is_other_than(attach.as_ref()) => {
                Err(Failure(
                    "the browser in use is not the one that --attach names; run `browser-keyboard stop` first".into(),
                ))
            }
            Request::Start { .. } => {
                self.demand.send_modify(|demand| demand.until_stopped = true);
                self.host.start().await.map(|_| Reply::default()).map_err(Failure::from)
            }
            Request::Call { caller, name, arguments, .. } => {
                let (report, mut reports) = mpsc::unbounded_channel();
                let progress = Arc::new(move |done, total| _ = report.send(Response::Progress(done, total)));
                let mut call = std::pin::pin!(self.host.call(caller, &name, arguments, progress));
                loop {
                    tokio::select! {
                        outcome = &mut call => break outcome,
                        Some(progress) = reports.recv() => line.send(&progress).await?,
                        () = line.stirred() => return Ok(()),
                    }
                }
            }
        };
        line.send(&Response::Done(outcome)).await
    }

    fn is_other_than(&self, attach: Option<&Attach>) -> bool {
        attach.is_some() && attach != self.host.options().attach.as_ref()
    }

    async fn keep_open_for(&self, process: u32, mut line: Line) -> io::Result<()> {
        self.demand.send_modify(|demand| *demand.members.get_or_insert(0) += 1);
        let welcomed = line.send(&Response::Done(Ok(Reply::default()))).await;
        line.stirred().await;
        self.host.forget(process).await;
        self.demand.send_modify(|demand| demand.members = demand.members.map(|members| members - 1));
        welcomed
    }
}
