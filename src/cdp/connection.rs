//! Routes replies to their callers and events to the listener.

use std::{
    borrow::Cow,
    collections::HashMap,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, OnceLock, Weak,
        atomic::{AtomicU32, Ordering},
    },
    thread,
};

use parking_lot::Mutex;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::oneshot;

use super::{Error, keys::FIRST_KEY_ID};

/// The writing half of a transport.
pub trait Outlet: Send {
    /// Sends NUL-terminated messages in one write.
    fn send(&mut self, messages: &[u8]) -> io::Result<()>;
}

/// Hears what is not a reply to a call. It runs on the transport's reader, in order, and must not block.
pub trait Listener: Send + Sync {
    /// An event arrived.
    fn event(self: Arc<Self>, event: &Event);
    /// A key event was answered, with an error message if it failed.
    fn key_answered(&self, id: u32, error: Option<&str>);
    /// The transport ended.
    fn closed(&self);
}

/// A notification from the browser.
pub struct Event<'a> {
    /// Empty for the browser's own session.
    pub session: &'a str,
    pub method: &'a str,
    params: &'a RawValue,
}

impl<'a> Event<'a> {
    /// The parameters, if they have the expected shape.
    pub fn params<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.params.get()).ok()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outgoing<'a, P> {
    pub id: u32,
    pub method: &'a str,
    pub params: P,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub session_id: &'a str,
}

impl<P: Serialize> Outgoing<'_, P> {
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        serde_json::to_writer(&mut *bytes, self).expect("parameters are plain data");
        bytes.push(0);
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u32>,
    #[serde(default, borrow)]
    session_id: Cow<'a, str>,
    #[serde(default, borrow)]
    method: Cow<'a, str>,
    #[serde(borrow, alias = "result")]
    params: Option<&'a RawValue>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

type Answer = Result<Box<RawValue>, Error>;

struct Pending {
    session: Arc<str>,
    method: String,
    answer: oneshot::Sender<Answer>,
}

/// One link to one browser, shared by all its sessions.
pub struct Connection {
    outlet: Arc<Mutex<Box<dyn Outlet>>>,
    /// Calls go through a thread, so that a browser that stops reading blocks no task.
    calls: crossbeam_channel::Sender<Vec<u8>>,
    /// `None` once the transport has ended.
    pending: Mutex<Option<HashMap<u32, Pending>>>,
    next_id: AtomicU32,
    listener: OnceLock<Weak<dyn Listener>>,
}

impl Connection {
    /// Makes a connection that writes to `outlet` and reads what the transport puts in the inbox.
    pub fn new(outlet: impl Outlet + 'static) -> io::Result<(Arc<Connection>, Inbox)> {
        let outlet: Arc<Mutex<Box<dyn Outlet>>> = Arc::new(Mutex::new(Box::new(outlet)));
        let (calls, queued) = crossbeam_channel::unbounded::<Vec<u8>>();
        let writer = outlet.clone();
        thread::Builder::new().name("cdp-writer".into()).spawn(move || {
            while let Ok(mut messages) = queued.recv() {
                messages.extend(queued.try_iter().flatten());
                // A transport that cannot write cannot read either, and its reader fails the pending calls.
                let _ = writer.lock().send(&messages);
            }
        })?;
        let pending = Mutex::new(Some(HashMap::new()));
        let connection = Arc::new(Connection { outlet, calls, pending, next_id: 1.into(), listener: OnceLock::new() });
        let inbox = Inbox(Arc::downgrade(&connection));
        Ok((connection, inbox))
    }

    /// Sets the one listener.
    pub fn listen(&self, listener: Weak<dyn Listener>) {
        let _ = self.listener.set(listener);
    }

    /// Writes encoded messages from the calling thread, ahead of any queued call.
    pub fn write_now(&self, messages: &[u8]) -> io::Result<()> {
        self.outlet.lock().send(messages)
    }

    /// Fails the calls of a session that will never answer them.
    pub fn abandon(&self, session: &str) {
        let mut pending = self.pending.lock();
        for (_, call) in pending.iter_mut().flat_map(|calls| calls.extract_if(|_, call| &*call.session == session)) {
            let _ = call.answer.send(Err(Error::Detached));
        }
    }

    /// Queues a call. The receiver fails if the transport ends first.
    pub(super) fn start(&self, session: &Arc<str>, method: &str, params: impl Serialize) -> oneshot::Receiver<Answer> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed) % FIRST_KEY_ID;
        let (answer, receiver) = oneshot::channel();
        let mut message = Vec::new();
        Outgoing { id, method, params, session_id: session }.encode(&mut message);
        if let Some(pending) = self.pending.lock().as_mut() {
            pending.insert(id, Pending { session: session.clone(), method: method.into(), answer });
            let _ = self.calls.send(message);
        }
        receiver
    }

    fn listener(&self) -> Option<Arc<dyn Listener>> {
        self.listener.get()?.upgrade()
    }

    fn route(&self, message: &[u8]) -> Option<()> {
        let message = well_formed(str::from_utf8(message).ok()?);
        let message: Incoming = serde_json::from_str(&message).ok()?;
        let params = message.params.unwrap_or(RawValue::NULL);
        let error = message.error.map(|failure| failure.message);
        match message.id {
            Some(id @ FIRST_KEY_ID..) => self.listener()?.key_answered(id, error.as_deref()),
            Some(id) => {
                let Pending { method, answer, .. } = self.pending.lock().as_mut()?.remove(&id)?;
                let refused = |message| Err(Error::Refused { method, message });
                let _ = answer.send(error.map_or_else(|| Ok(params.to_owned()), refused));
            }
            None => self.listener()?.event(&Event { session: &message.session_id, method: &message.method, params }),
        }
        Some(())
    }
}

/// A script can cut an emoji in two, and half a surrogate pair is no Unicode.
fn well_formed(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..").expect("a valid pattern"));
    if !json.contains(r"\ud") {
        return json.into();
    }
    ESCAPES.replace_all(json, |found: &Captures| found.get(1).map_or("\u{fffd}", |kept| kept.as_str()).to_owned())
}

/// The reading half of a transport hands messages to this. Dropping it closes the connection.
pub struct Inbox(Weak<Connection>);

impl Inbox {
    /// Routes one JSON message.
    pub fn receive(&self, message: &[u8]) {
        if let Some(connection) = self.0.upgrade() {
            // A panic in one handler must not make the browser look dead.
            let _ = catch_unwind(AssertUnwindSafe(|| connection.route(message)));
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let Some(connection) = self.0.upgrade() else { return };
        if let Some(listener) = connection.listener() {
            listener.closed();
        }
        connection.pending.lock().take();
    }
}
