//! The keys that may be down in the user's own browser, and the threads that may be deferred, kept in a file for the
//! watcher to release if we are killed.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::Path,
};

use engine::{Action, KeyEvent, Keyboard, Modifiers, Stroke};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    browser::Result,
    cdp::{self, Session},
    system::Deferred,
};

#[derive(Default, Serialize, Deserialize)]
struct Record {
    tab_id: String,
    down: Vec<Stroke>,
    deferred: Vec<i32>,
}

struct Writer {
    file: File,
    record: Record,
    /// The batch that is about to be written.
    pending: Vec<KeyEvent>,
}

pub(in crate::browser) struct Journal(Mutex<Writer>);

impl Journal {
    pub fn create(path: &Path) -> io::Result<Journal> {
        Ok(Journal(Mutex::new(Writer { file: File::create(path)?, record: Record::default(), pending: Vec::new() })))
    }

    /// A press is recorded before it is written and a release after, so the record errs only toward "down".
    pub fn before_write(&self, tab_id: &str, events: &[KeyEvent]) {
        let mut writer = self.0.lock();
        tab_id.clone_into(&mut writer.record.tab_id);
        events.clone_into(&mut writer.pending);
        writer.apply(|event| event.action == Action::Down);
    }

    pub fn after_write(&self) {
        let mut writer = self.0.lock();
        if writer.pending.iter().any(|event| event.action == Action::Up) {
            writer.apply(|_| true);
        }
    }

    pub fn note_deferred(&self, threads: &Deferred) {
        let mut writer = self.0.lock();
        writer.record.deferred.clone_from(&threads.0);
        writer.save();
    }

    /// Releases, over a new connection, the keys that a journal left behind says are down.
    pub async fn release(path: &Path, websocket_url: &str) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Attached {
            session_id: String,
        }
        let bytes = fs::read(path)?;
        // A short record is written over a long one, whose tail is left.
        let record = serde_json::Deserializer::from_slice(&bytes).into_iter::<Record>().next();
        let Record { tab_id, down, deferred } = record.and_then(Result::ok).unwrap_or_default();
        drop(Deferred(deferred));
        if down.is_empty() {
            return Ok(());
        }
        let root = Session::root(cdp::websocket::connect(websocket_url).await?);
        let attached: Attached =
            root.call("Target.attachToTarget", json!({"targetId": tab_id, "flatten": true})).await?;
        let session = root.sibling(&attached.session_id);
        let (mut keyboard, mut releases) = (Keyboard::default(), Vec::new());
        down.into_iter().for_each(|stroke| keyboard.press(stroke, false, &mut Vec::new()));
        keyboard.release_all(&mut releases);
        futures::future::try_join_all(releases.into_iter().map(|event| cdp::keys::dispatch(&session, event))).await?;
        Ok(())
    }
}

impl Writer {
    fn apply(&mut self, wanted: impl Fn(&&KeyEvent) -> bool) {
        for &KeyEvent { key, action, modifiers, .. } in self.pending.iter().filter(wanted) {
            self.record.down.retain(|stroke| stroke.key != key);
            if action == Action::Down {
                let modifiers = if key.modifier() == Modifiers::NONE { modifiers } else { Modifiers::NONE };
                self.record.down.push(Stroke { key, modifiers });
            }
        }
        self.save();
    }

    fn save(&mut self) {
        // A full disk must not stop the music.
        let _ = self.file.rewind().and_then(|()| self.file.write_all(&serde_json::to_vec(&self.record)?));
    }
}
