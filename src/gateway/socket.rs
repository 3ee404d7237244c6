//! The local socket of a background process, and the lines of JSON that cross it. Each connection is one request.

use std::{io, path::PathBuf};

use interprocess::local_socket::{
    self, ListenerOptions,
    tokio::{Listener, Stream, prelude::*},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    browser::launch::Attach,
    ops::{Arguments, Caller, Failure, Reply},
    store::{self, Name},
    system,
};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Closing the connection cancels the call. `attach` is the browser that the caller means, if it names one.
    Call {
        caller: Caller,
        attach: Option<Attach>,
        name: String,
        arguments: Arguments,
    },
    /// The browser stays open for this process until the connection closes.
    Join {
        process: u32,
    },
    /// Start the browser, and keep it until `Stop`.
    Start {
        attach: Option<Attach>,
    },
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    Progress(f64, f64),
    Done(Result<Reply, Failure>),
}

/// Where the background process of a profile listens: in a folder that only the user can enter.
pub struct Address(PathBuf);

impl Address {
    pub fn of(profile: Option<&Name>) -> io::Result<Address> {
        // No profile's name has a plus in it.
        let name = profile.map_or("+".into(), Name::to_string);
        Ok(Address(store::data_dir()?.join("run").join(name)))
    }

    /// Makes the folder, and opens the file whose lock says who owns the address.
    pub fn open_lock(&self) -> io::Result<std::fs::File> {
        self.0.parent().map_or(Ok(()), system::create_private_dir)?;
        std::fs::File::create(self.0.with_extension("lock"))
    }

    fn name(&self) -> io::Result<local_socket::Name<'_>> {
        cfg_select! {
            unix => self.0.as_path().to_fs_name::<local_socket::GenericFilePath>(),
            // A named pipe can by default be written only by its owner and by administrators.
            _ => self.0.to_string_lossy().replace('\\', "/").to_ns_name::<local_socket::GenericNamespaced>(),
        }
    }

    /// Listens, replacing a stale socket. The caller holds the lock.
    pub fn listen(&self) -> io::Result<Listener> {
        ListenerOptions::new().name(self.name()?).try_overwrite(true).create_tokio()
    }

    pub async fn connect(&self) -> io::Result<Line> {
        Stream::connect(self.name()?).await.map(Line::new)
    }
}

/// One connection.
pub struct Line(BufReader<Stream>);

impl Line {
    pub fn new(stream: Stream) -> Line {
        Line(BufReader::new(stream))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(message)?;
        bytes.push(b'\n');
        self.0.write_all(&bytes).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut bytes = Vec::new();
        if self.0.read_until(b'\n', &mut bytes).await? == 0 {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the background process ended"));
        }
        Ok(serde_json::from_slice(&bytes)?)
    }

    /// Waits for the other end to say anything more, or to close.
    pub async fn stirred(&mut self) {
        let _ = self.0.fill_buf().await;
    }
}
