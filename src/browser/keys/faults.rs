//! Getting key-ups to a page when something else has happened to it.

use std::{
    panic,
    sync::{Arc, atomic::Ordering},
    thread,
    time::Duration,
};

use super::{Keys, Target};
use crate::browser::{
    Tab,
    tab::{Frame, World},
};
use crate::cdp;

/// We hear of a dialog or a change of focus a little after it happens. Releases sent within this time may be lost.
const HEARSAY: Duration = Duration::from_millis(100);

/// Stops a run when dropped, unless it has ended by then.
pub struct StopOnDrop<'a>(&'a Keys, u64);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        let StopOnDrop(keys, run) = *self;
        keys.engine.command(|player, now| (player.active_run() == Some(run)).then(|| player.stop(now)));
    }
}

impl Keys {
    /// Ties a run to a call, so that cancelling the call stops it.
    pub fn stop_on_drop(&self, run: u64) -> StopOnDrop<'_> {
        StopOnDrop(self, run)
    }

    /// From now on, a panic on any thread fails the run and releases every key.
    pub fn release_on_panic(self: &Arc<Self>) {
        let (keys, report) = (Arc::downgrade(self), panic::take_hook());
        panic::set_hook(Box::new(move |panic| {
            let release = |keys: Arc<Keys>| {
                keys.engine.command(|player, now| player.interrupt("an internal error (a panic)", now))
            };
            // The panicking thread may hold the engine's lock until it has unwound.
            let keys = keys.clone();
            let _ = thread::Builder::new().spawn(move || keys.upgrade().map(release));
            report(panic);
        }));
    }

    /// Fails the run and releases every key, if keys are going to this tab.
    pub(in crate::browser) fn interrupt(&self, tab: &Tab, cause: &str) {
        if self.target.lock().as_ref().is_some_and(|target| target.tab_id == tab.id()) {
            self.engine.command(|player, now| player.interrupt(cause, now));
        }
    }

    pub(in crate::browser) fn on_browser_gone(&self, cause: &str) {
        self.engine.command(|player, now| player.fail(cause, now));
        self.forget_target();
    }

    /// While a dialog is open the browser drops key events, key-ups too, and says that all is well.
    pub(in crate::browser) fn on_dialog_opened(&self, tab: &Tab) {
        if let Some(target) = self.target.lock().as_mut().filter(|target| target.tab_id == tab.id()) {
            target.dropped_since = Some(self.engine.now().saturating_sub(HEARSAY));
        }
        self.interrupt(tab, "a dialog opened");
    }

    pub(in crate::browser) fn on_dialog_closed(&self, tab: &Tab) {
        let mut target = self.target.lock();
        let since = target.as_mut().filter(|target| target.tab_id == tab.id()).and_then(|it| it.dropped_since.take());
        if let Some(since) = since {
            self.engine.command(|player, _| player.release_again(since));
        }
        for release in self.owed.lock().remove(tab.id()).unwrap_or_default() {
            drop(cdp::keys::dispatch(tab.session(), release));
        }
    }

    /// Keeps the key-ups that a dialog dropped in a tab which keys no longer go to.
    pub(super) fn remember_debt(&self, Target { tab_id, dropped_since, .. }: Target) {
        let releases = dropped_since.map(|since| self.engine.inspect(|player| player.releases_since(since)));
        self.owed.lock().extend(releases.map(|releases| (tab_id, releases)));
    }

    /// Keys follow the focus, so the frame that lost it borrows it back for long enough to get its key-ups.
    pub(in crate::browser) fn on_focus_left(self: &Arc<Self>, tab: &Arc<Tab>, frame: Frame) {
        let sink = self.target.lock().as_ref().filter(|it| it.tab_id == tab.id()).map(|it| it.sink.clone());
        let since = self.engine.now().saturating_sub(HEARSAY);
        let endangered =
            self.engine.inspect(|player| player.check_idle().is_err() || !player.releases_since(since).is_empty());
        let Some(sink) = sink.filter(|_| endangered) else { return };
        let Ok(refocusing) = self.refocusing.clone().try_lock_owned() else { return };
        sink.muted.store(true, Ordering::Relaxed);
        self.interrupt(tab, "focus moved to another frame");

        let (keys, tab) = (self.clone(), tab.clone());
        tokio::spawn(async move {
            let run = async |frame: &Frame, function| {
                let _ = tokio::time::timeout(Frame::PATIENCE, frame.call::<()>(World::Ours, function, &[])).await;
            };
            // A frame tells the browser where the focus has gone only after its blur handlers have run.
            run(&frame, "() => {}").await;
            let focused = tab.in_every_frame::<bool>("() => watch.hasFocus()", &[]).await;
            run(&frame, "() => focus()").await;
            sink.muted.store(false, Ordering::Relaxed);
            keys.engine.command(|player, _| player.release_again(since));
            keys.delivered(Frame::PATIENCE).await;
            if let Some((new_frame, _)) = focused.iter().find(|(_, has_focus)| *has_focus) {
                run(new_frame, "() => focus()").await;
            }
            drop(refocusing);
        });
    }
}
