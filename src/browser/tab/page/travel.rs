//! The actions that come from outside the page: loading another, and answering its dialogs.

use tokio::time::timeout;

use super::{
    super::{Loaded, Step},
    Frame, Outcome, Page, State,
    effects::{BEGINNING, LONGEST_URL},
};
use crate::browser::{Answer, Error, Result, secrets};

impl Page {
    /// The main frame as it is, even if it has crashed or is stuck on its way elsewhere.
    fn main_as_it_is(&self) -> Result<Frame> {
        self.tab.state.lock().frames.get(&self.tab.id).cloned().ok_or(Error::TabClosed)
    }

    /// Loads a URL.
    pub async fn navigate(&self, url: &str) -> Result<Outcome> {
        // A dialog that is open already is a refusal; one that the navigation opens is its result.
        self.tab.leave_document().await?;
        let loaded = self.tab.navigate(url).await;
        let now = secrets::clip(&self.tab.url(), LONGEST_URL);
        let (sentence, readable) = match loaded {
            Ok(Loaded::Fully) => (format!("Navigated to {now}"), true),
            Ok(Loaded::Partly) => (format!("Navigated to {now}\nThe page is usable but still loading."), true),
            Ok(Loaded::AsDownload) => return Ok(Outcome { sentences: self.download_instead().await, readable: true }),
            Err(dialog @ Error::Dialog(_)) => (format!("Now {dialog}"), false),
            Err(error) => return Err(error),
        };
        Ok(Outcome { sentences: [sentence].into_iter().chain(self.downloads().await).collect(), readable })
    }

    /// What to say of an address that gave a file.
    pub async fn download_instead(&self) -> Vec<String> {
        let _ = timeout(BEGINNING, self.browser.downloads.begun()).await;
        let said = format!("The address gave a file; the tab stays at {}", secrets::clip(&self.tab.url(), LONGEST_URL));
        [said].into_iter().chain(self.downloads().await).collect()
    }

    /// Goes back or forward, or reloads.
    pub async fn step(&self, step: Step) -> Result<Outcome> {
        let (method, params) = self.tab.call_for(step).await?;
        self.tab.leave_document().await?;
        let before = self.before(&self.main_as_it_is()?);
        let stepped = self.tab.unless_blocked(async {
            self.tab.session.run(method, params).await?;
            let moved = |state: &State| {
                state.navigating.is_some() || (state.document, state.moves) != (before.document, before.moves)
            };
            // A step that moves only a frame inside the page shows in none of these.
            let _ = self.tab.until("the navigation", BEGINNING, |state| moved(state).then_some(())).await;
            Ok(())
        });
        let (stepped, document) = (stepped.await, before.document);
        let did = match step {
            Step::Back => "Went back.",
            Step::Forward => "Went forward.",
            Step::Reload => "Reloaded.",
        };
        let outcome = self.conclude(before, did.into(), stepped).await?;
        let state = self.tab.state.lock();
        if state.unreachable && state.document != document {
            drop(state);
            return Err(Error::LoadFailed { url: self.tab.url(), cause: "the browser shows its error page".into() });
        }
        Ok(outcome)
    }

    /// Answers the open dialog.
    pub async fn answer(&self, answer: &Answer) -> Result<Outcome> {
        let dialog = self.tab.take_dialog(answer)?;
        let did = format!(
            "{} the {} dialog.",
            if *answer == Answer::Dismiss { "Dismissed" } else { "Answered" },
            dialog.kind
        );
        let mut before = self.before(&self.main_as_it_is()?);
        if dialog.kind == "auth" || dialog.kind == "beforeunload" {
            // The navigation that it held up began earlier, and is this action's to wait for.
            before.main_departures = u64::MAX;
        }
        // Other dialogs may be waiting their turn, and must not keep this answer from being given.
        let delivered = self.tab.deliver(dialog, answer).await;
        self.conclude(before, did, delivered).await
    }
}
