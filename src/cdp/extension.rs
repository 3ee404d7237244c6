//! The transport of our extension, which relays the protocol into the user's own browser.
//!
//! The link to the extension outlives any one connection. The extension starts afresh when a connection asks to
//! discover targets, which is the first thing that each does, and lets go of every tab when that is turned off.

use std::{
    fmt, io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use super::{Connection, Inbox, Outlet};

const FAREWELL: &[u8] = b"{\"id\":0,\"method\":\"Target.setDiscoverTargets\",\"params\":{\"discover\":false}}\0";

/// Where the extension is to be found, whenever one is linked.
#[derive(Clone, Default)]
pub struct Relay(Arc<Mutex<Option<Arc<Line>>>>);

/// One link to one extension.
struct Line {
    wire: Mutex<Box<dyn Outlet>>,
    /// Counts connections. Only the latest may write.
    turn: AtomicU64,
    inbox: Mutex<Option<Inbox>>,
}

impl Relay {
    /// Makes later connections write to `wire`, and ends the present one.
    pub fn plug(&self, wire: impl Outlet + 'static) {
        self.unplug();
        *self.0.lock() = Some(Arc::new(Line { wire: Mutex::new(Box::new(wire)), turn: 0.into(), inbox: None.into() }));
    }

    /// Ends the connection, because the extension has gone.
    pub fn unplug(&self) {
        let line = self.0.lock().take();
        drop(line.and_then(|line| line.inbox.lock().take()));
    }

    /// Routes one message from the extension.
    pub fn receive(&self, message: &[u8]) {
        let Some(line) = self.0.lock().clone() else { return };
        if let Some(inbox) = &*line.inbox.lock() {
            inbox.receive(message);
        }
    }

    /// A connection through the extension, in place of any earlier one.
    pub fn connect(&self) -> io::Result<Arc<Connection>> {
        let line = self.0.lock().clone().ok_or(io::ErrorKind::NotConnected)?;
        let turn = line.turn.fetch_add(1, Ordering::SeqCst) + 1;
        let (connection, inbox) = Connection::new(Turn { line: line.clone(), turn })?;
        *line.inbox.lock() = Some(inbox);
        Ok(connection)
    }
}

impl PartialEq for Relay {
    fn eq(&self, other: &Relay) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Relay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Relay")
    }
}

/// One connection's use of a line.
struct Turn {
    line: Arc<Line>,
    turn: u64,
}

impl Outlet for Turn {
    fn send(&mut self, messages: &[u8]) -> io::Result<()> {
        let mut wire = self.line.wire.lock();
        if self.line.turn.load(Ordering::SeqCst) != self.turn {
            return Err(io::ErrorKind::NotConnected.into());
        }
        wire.send(messages)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = self.send(FAREWELL);
    }
}
