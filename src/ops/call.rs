//! What an operation has to work with.

use std::sync::{Arc, atomic::Ordering};

use engine::Player;
use tokio::sync::MutexGuard;

use super::{Access, Caller, Error, Host, Result, Way};
use crate::browser::{Browser, Tab, page::Page};

/// Is told how much of a long call is done, and of what total.
pub type Progress = Arc<dyn Fn(f64, f64) + Send + Sync>;

/// One call in progress. Cancelling a call drops its future.
pub struct Call {
    pub host: Arc<Host>,
    pub caller: Caller,
    pub progress: Progress,
    /// The tab that the call names, by index or id.
    pub(super) target: Option<String>,
    /// The host's count of stops when the call arrived.
    pub(super) stops: u64,
}

impl Call {
    /// The browser. Only a client of the full tools is expected to have opened one first.
    pub async fn browser(&self) -> Result<Arc<Browser>> {
        match self.host.browser() {
            Some(browser) => Ok(browser),
            None if self.caller.way == Way::Tools && self.host.options().attach.is_none() => Err(Error::NoBrowser),
            None => self.host.start().await,
        }
    }

    /// The tab that the call names, or the current one.
    pub async fn tab(&self) -> Result<Arc<Tab>> {
        Ok(self.browser().await?.tab(self.target.as_deref()).await?)
    }

    /// That tab as the page tools see it.
    pub async fn page(&self) -> Result<Page> {
        Ok(self.page_of(self.browser().await?, self.tab().await?))
    }

    /// Any tab as the page tools see it, with secrets kept unless the caller may have them.
    pub fn page_of(&self, browser: Arc<Browser>, tab: Arc<Tab>) -> Page {
        Page::new(browser, tab, !self.caller.reveal_secrets)
    }

    /// Waits for other actions to end, and keeps them and any run from starting until the guard is dropped.
    /// It is refused during a run; `access` says what becomes of keys held by hand.
    pub async fn turn(&self, access: Access) -> Result<MutexGuard<'_, ()>> {
        let check = if access == Access::Act { Player::check_idle } else { Player::check_no_run };
        let engine = self.host.keys().engine();
        // Checking first too keeps a refusal from waiting in line.
        engine.inspect(check)?;
        let turn = self.host.turn.lock().await;
        engine.inspect(check)?;
        if access == Access::Leave && engine.inspect(Player::check_idle).is_err() {
            self.host.stop().await;
        }
        Ok(turn)
    }

    /// Aims the keyboard at the current tab, for a call that holds the turn and is about to press keys.
    pub async fn take_keyboard(&self) -> Result<Arc<Tab>> {
        let tab = self.tab().await?;
        self.host.keys().aim(&tab).await?;
        let mut players = self.host.players.lock();
        if self.host.keys().engine().inspect(Player::check_idle).is_ok() {
            players.clear();
        }
        players.insert(self.caller.process);
        self.check_not_stopped().map(|()| tab)
    }

    /// Refuses if the keyboard has been stopped since the call arrived.
    pub fn check_not_stopped(&self) -> Result<()> {
        if self.host.stops.load(Ordering::Relaxed) == self.stops { Ok(()) } else { Err(Error::Stopped) }
    }
}
