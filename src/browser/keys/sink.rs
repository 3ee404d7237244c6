//! The engine's way into a tab.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use engine::{Batch, Sink};

use super::Journal;
use crate::{
    browser::Tab,
    cdp::{self, Session},
};

pub(super) struct TabSink {
    session: Session,
    tab_id: String,
    /// The timestamp that stands for the engine's zero, if that is known.
    epoch: Option<f64>,
    journal: Option<Arc<Journal>>,
    next_serial: Arc<AtomicU64>,
    /// While set, events are dropped, because they would land in the wrong frame.
    pub muted: AtomicBool,
}

impl TabSink {
    pub fn new(tab: &Tab, epoch: Option<f64>, next_serial: Arc<AtomicU64>) -> TabSink {
        TabSink {
            session: tab.session().clone(),
            tab_id: tab.id().into(),
            epoch,
            journal: tab.journal(),
            next_serial,
            muted: false.into(),
        }
    }

    pub fn feeds(&self, tab: &Tab) -> bool {
        self.session.id() == tab.session().id()
    }
}

impl Sink for TabSink {
    fn encode(&self, batch: &Batch, bytes: &mut Vec<u8>) {
        let timestamp = self.epoch.map(|epoch| epoch + batch.due.as_secs_f64());
        for (serial, &event) in (batch.first_serial..).zip(&batch.events) {
            cdp::keys::encode(event, serial, timestamp, self.session.id(), bytes);
        }
        self.next_serial.store(batch.first_serial + batch.events.len() as u64, Ordering::Relaxed);
        if let Some(journal) = &self.journal {
            journal.before_write(&self.tab_id, &batch.events);
        }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        if self.muted.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.session.connection().write_now(bytes)?;
        if let Some(journal) = &self.journal {
            journal.after_write();
        }
        Ok(())
    }
}
