//! Reaching a background process, and starting it if it is not there.

use std::{
    io,
    process::{self, Command, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use futures::FutureExt;
use tokio::time::{sleep, timeout};

use super::{
    background::{self, Orders},
    socket::{Address, Line, Request, Response},
};
use crate::{
    browser::launch::{Desktop, Options},
    ops::{Arguments, Caller, Failure, Progress, Reply},
    system,
};

const STARTUP: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(2);

pub struct Client {
    address: Address,
    options: Options,
    /// The connection that keeps the browser open. A visitor has no place for one.
    membership: Option<tokio::sync::Mutex<Option<Line>>>,
}

impl Client {
    /// A client for whom the browser stays open.
    pub fn member(options: Options) -> io::Result<Client> {
        Ok(Client { membership: Some(Default::default()), ..Client::visitor(options)? })
    }

    /// A client that passes through. A browser that it starts stays open until it is stopped.
    pub fn visitor(options: Options) -> io::Result<Client> {
        Ok(Client { address: Address::of(options.profile.as_ref())?, options, membership: None })
    }

    pub async fn call(
        &self,
        caller: Caller,
        name: &str,
        arguments: Arguments,
        progress: Progress,
    ) -> Result<Reply, Failure> {
        self.join().await?;
        let request = Request::Call { caller, attach: self.options.attach.clone(), name: name.into(), arguments };
        ask(&mut self.connect().await?, &request, progress).await
    }

    pub async fn start(&self) -> Result<Reply, Failure> {
        let request = Request::Start { attach: self.options.attach.clone() };
        ask(&mut self.connect().await?, &request, Arc::new(|_, _| ())).await
    }

    pub async fn stop(&self) -> Result<Reply, Failure> {
        let Ok(mut line) = self.address.connect().await else { return Ok(Reply::default()) };
        ask(&mut line, &Request::Stop, Arc::new(|_, _| ())).await
    }

    pub async fn is_running(&self) -> bool {
        self.address.connect().await.is_ok()
    }

    pub async fn leave(&self) {
        if let Some(membership) = &self.membership {
            membership.lock().await.take();
        }
    }

    /// Joins on first use, and again if the background process has been stopped since.
    async fn join(&self) -> Result<(), Failure> {
        let Some(membership) = &self.membership else { return Ok(()) };
        let mut membership = membership.lock().await;
        if membership.as_mut().is_none_or(|line| line.stirred().now_or_never().is_some()) {
            let mut line = self.connect().await?;
            ask(&mut line, &Request::Join { process: process::id() }, Arc::new(|_, _| ())).await?;
            *membership = Some(line);
        }
        Ok(())
    }

    async fn connect(&self) -> io::Result<Line> {
        if let Ok(line) = self.address.connect().await {
            return Ok(line);
        }
        let mut failure = self.spawn()?;
        let connected = async {
            loop {
                match (self.address.connect().await, failure.try_recv()) {
                    (Ok(line), _) => return Ok(line),
                    (Err(_), Ok(printed)) if !printed.is_empty() => return Err(io::Error::other(printed)),
                    (Err(_), _) => sleep(RETRY).await,
                }
            }
        };
        timeout(STARTUP, connected).await.map_err(|_| io::Error::other("the background process did not start"))?
    }

    /// Starts the background process. The receiver gets what it printed, once it has ended.
    fn spawn(&self) -> io::Result<tokio::sync::oneshot::Receiver<String>> {
        let mut command = Command::new(system::own_executable()?);
        // It will soon have no ancestors to learn the desktop from.
        command.arg(background::COMMAND).envs(Desktop::find().variables());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = system::in_own_group(&mut command).spawn()?;
        // An attach URL can hold a secret, so the options stay off the command line.
        let orders = Orders { options: self.options.clone(), until_stopped: self.membership.is_none() };
        serde_json::to_writer(child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?, &orders)?;
        let (report, reported) = tokio::sync::oneshot::channel();
        thread::spawn(move || {
            child.wait_with_output().map(|output| report.send(String::from_utf8_lossy(&output.stderr).into()))
        });
        Ok(reported)
    }
}

async fn ask(line: &mut Line, request: &Request, progress: Progress) -> Result<Reply, Failure> {
    line.send(request).await?;
    loop {
        match line.receive().await? {
            Response::Progress(done, total) => progress(done, total),
            Response::Done(outcome) => return outcome,
        }
    }
}
