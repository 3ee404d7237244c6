//! Files that pages download. They gather in the browser's scratch folder, and move to the user's when whole.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::{sync::Notify, time::timeout};

use super::until;
use crate::{
    cdp::{Event, Session},
    store, system,
};

/// The most that the user's folder may hold. Nothing in it is ever deleted, so a download that does not fit fails.
const ROOM: u64 = 4 << 30;
/// A reply waits this long for a download to end. A later reply tells of a slower one.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Downloads {
    root: Session,
    /// `None` in the user's own browser, whose settings stay as they are.
    staging: Option<PathBuf>,
    /// Those whose end no reply has told yet.
    untold: Mutex<Vec<Download>>,
    changed: Notify,
}

struct Download {
    guid: String,
    name: String,
    start_told: bool,
    /// How it ended, in words.
    end: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct DownloadEvent {
    guid: String,
    suggested_filename: String,
    received_bytes: f64,
    state: String,
}

impl Downloads {
    pub fn new(root: Session, staging: Option<PathBuf>) -> Arc<Downloads> {
        Arc::new(Downloads { root, staging, untold: Mutex::default(), changed: Notify::new() })
    }

    /// Has a browser of ours save every download without asking.
    pub fn take_charge(&self) {
        let behaviour = json!({"behavior": "allowAndName", "downloadPath": self.staging, "eventsEnabled": true});
        self.root.send("Browser.setDownloadBehavior", behaviour);
    }

    pub fn on_event(self: &Arc<Self>, event: &Event) -> Option<()> {
        let DownloadEvent { guid, suggested_filename: name, received_bytes, state } = event.params()?;
        match (event.method, &self.staging, &*state) {
            ("Browser.downloadWillBegin", Some(_), _) | ("Page.downloadWillBegin", None, _) => {
                let end = self.staging.is_none().then(|| "goes where the browser's own settings put it".into());
                self.untold.lock().push(Download { guid, name, start_told: false, end });
                self.changed.notify_waiters();
            }
            ("Browser.downloadProgress", Some(staging), "completed") => {
                let name = self.untold.lock().iter().find(|it| it.guid == guid)?.name.clone();
                let (downloads, staged) = (self.clone(), staging.join(&guid));
                tokio::task::spawn_blocking(move || {
                    let kept = keep(&staged, &name);
                    let _ = fs::remove_file(staged);
                    let end = kept.map(|path| format!("is saved as {}", path.display()));
                    downloads.end(&guid, end.unwrap_or_else(|cause| format!("could not be saved: {cause}")));
                });
            }
            ("Browser.downloadProgress", _, "canceled") => self.end(&guid, "failed or was cancelled".into()),
            ("Browser.downloadProgress", ..) if received_bytes > ROOM as f64 => {
                self.root.send("Browser.cancelDownload", json!({"guid": guid}));
                self.end(&guid, format!("was cancelled at {} GB", ROOM >> 30));
            }
            _ => {}
        }
        Some(())
    }

    fn end(&self, guid: &str, how: String) {
        if let Some(download) = self.untold.lock().iter_mut().find(|download| download.guid == guid) {
            download.end.get_or_insert(how);
        }
        self.changed.notify_waiters();
    }

    /// Waits for a download that no reply has mentioned.
    pub async fn begun(&self) {
        until(&self.changed, || self.untold.lock().iter().any(|it| !it.start_told).then_some(())).await;
    }

    /// Gives new downloads a while to end, and returns a sentence for each that has begun or ended since last time.
    pub async fn news(&self) -> Vec<String> {
        let ended = || self.untold.lock().iter().all(|it| it.start_told || it.end.is_some()).then_some(());
        let _ = timeout(PATIENCE, until(&self.changed, ended)).await;
        let mut news = Vec::new();
        self.untold.lock().retain_mut(|Download { name, start_told, end, .. }| {
            let running = (!*start_told).then_some("is under way; a later reply will give its path");
            news.extend(end.as_deref().or(running).map(|state| format!("The download {name:?} {state}")));
            *start_told = true;
            end.is_none()
        });
        news
    }
}

/// Moves a finished download to the user's folder, under a name that no file there has.
fn keep(staged: &Path, suggested: &str) -> io::Result<PathBuf> {
    let folder = store::data_dir()?.join("downloads");
    system::create_private_dir(&folder)?;
    let used: u64 = fs::read_dir(&folder)?.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum();
    if used + fs::metadata(staged)?.len() > ROOM {
        return Err(io::Error::other(format!("{} may hold {} GB; make room there", folder.display(), ROOM >> 30)));
    }
    let name = Path::new(suggested).file_name().and_then(|name| name.to_str()).unwrap_or("download");
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    for copy in 2.. {
        match File::create_new(&path) {
            Err(taken) if taken.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{copy}{extension}"));
            }
            created => {
                created?;
                break;
            }
        }
    }
    // The temporary folder is often on another file system.
    fs::rename(staged, &path).or_else(|_| fs::copy(staged, &path).map(drop))?;
    Ok(path)
}
