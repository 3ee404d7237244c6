//! The player: a state machine that is told the time, and says what to write and when.

mod answers;
mod commands;
mod ledger;
mod run;

use std::time::Duration;

pub use commands::{Control, Refusal};
use ledger::{Ledger, Purpose};
use run::Run;

use crate::{Key, KeyEvent, Keyboard, RunState, Status, drift};

/// How long before its deadline a batch is handed out, for the thread to encode it and spin the rest.
pub const LOOK_AHEAD: Duration = Duration::from_micros(250);
/// Silence from the page, or lateness of our own, that holds the clock.
const STALL: Duration = Duration::from_millis(250);
/// A stall that fails the run.
const GIVE_UP: Duration = Duration::from_secs(10);
/// The receiver spends the lead waiting, so dense playing gets less of it.
const LEADS_IN_A_GAP: u32 = 4;
const REPEAT_INTERVAL: Duration = Duration::from_millis(33);

/// Events for one write.
#[derive(Debug, Default)]
pub struct Batch {
    pub events: Vec<KeyEvent>,
    /// The serial of the first event; the rest follow it. Answers quote these.
    pub first_serial: u64,
    /// When the page should have the events.
    pub due: Duration,
    /// When to write them: earlier than `due` by the lead.
    pub write_at: Duration,
    /// Whether this is an instant of a run, not something asked for just now.
    pub planned: bool,
}

/// What the player wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Write the batch at its time, then call [`Player::written`].
    Write,
    /// Poll again at this time, or sooner if anything is asked of the player.
    Sleep(Duration),
    /// Nothing will happen unasked.
    Idle,
}

struct Hold {
    key: Key,
    until: Duration,
    next_repeat: Option<Duration>,
}

impl Hold {
    fn deadline(&self) -> Duration {
        self.next_repeat.map_or(self.until, |repeat| repeat.min(self.until))
    }
}

/// Runs and manual holds over one set of held keys. Times are durations since any fixed moment.
pub struct Player {
    keyboard: Keyboard,
    holds: Vec<Hold>,
    run: Option<Run>,
    ledger: Ledger,
    /// Where the keyboard puts events on their way to `outbox` or a batch.
    scratch: Vec<KeyEvent>,
    /// Events to write at once.
    outbox: Vec<(KeyEvent, Purpose)>,
    lead: Duration,
    last_error: Option<String>,
    unreleased: Vec<Key>,
}

impl Default for Player {
    fn default() -> Self {
        Player {
            keyboard: Keyboard::default(),
            holds: Vec::new(),
            run: None,
            ledger: Ledger::new(),
            scratch: Vec::new(),
            outbox: Vec::new(),
            lead: Duration::ZERO,
            last_error: None,
            unreleased: Vec::new(),
        }
    }
}

impl Player {
    /// Forgets what the last receiver never got. The next holds each instant until it is due, so runs are written up
    /// to `lead` early.
    pub fn change_receiver(&mut self, lead: Duration) {
        self.lead = lead;
        self.unreleased.clear();
    }

    /// Advances to `now`. On [`Step::Write`], `batch` holds the events.
    pub fn poll(&mut self, now: Duration, batch: &mut Batch) -> Step {
        self.advance_holds(now);
        let watch = self.watch_for_stall(now);
        batch.events.clear();
        batch.first_serial = self.ledger.next_serial();
        if !self.outbox.is_empty() {
            (batch.due, batch.write_at, batch.planned) = (now, now, false);
            for index in 0..self.outbox.len() {
                let (event, purpose) = self.outbox[index];
                self.add(event, purpose, batch);
            }
            self.outbox.clear();
            return Step::Write;
        }
        let play = self.advance_run(now, batch);
        if !batch.events.is_empty() {
            return Step::Write;
        }
        self.holds.iter().map(Hold::deadline).chain(watch).chain(play).min().map_or(Step::Idle, Step::Sleep)
    }

    /// Fills `batch` if an instant is at hand, and returns when the run next needs attention.
    fn advance_run(&mut self, now: Duration, batch: &mut Batch) -> Option<Duration> {
        let run = self.run.as_mut()?;
        let due = run.deadline()?;
        if run.is_sent() {
            if now >= due && self.ledger.oldest_due().is_none() {
                run.completed = run.next;
                run.end(RunState::Completed, now);
            }
            return (now < due).then_some(due);
        }
        let lead = self.lead.min(run.gap() / LEADS_IN_A_GAP);
        (batch.due, batch.write_at, batch.planned) = (due, due.saturating_sub(lead), true);
        let wake = batch.write_at.saturating_sub(LOOK_AHEAD);
        if now >= wake {
            run.play_instant(&mut self.keyboard, &mut self.scratch);
            let purpose = Purpose::Planned { through: run.next };
            for index in 0..self.scratch.len() {
                self.add(self.scratch[index], purpose, batch);
            }
            self.scratch.clear();
        }
        Some(wake)
    }

    fn advance_holds(&mut self, now: Duration) {
        while let Some(key) = self.holds.iter().find(|hold| hold.until <= now).map(|hold| hold.key) {
            self.end_hold(key);
        }
        let page_keeps_up = self.ledger.oldest_due().is_none_or(|due| now < due + STALL);
        for hold in self.holds.iter_mut().filter(|hold| hold.deadline() <= now) {
            hold.next_repeat = Some(now + REPEAT_INTERVAL);
            if page_keeps_up {
                self.keyboard.repeat(hold.key, &mut self.scratch);
            }
        }
        self.queue(Purpose::Manual);
    }

    /// Holds the clock for a silent page or a late wake-up, and returns when to look again.
    fn watch_for_stall(&mut self, now: Duration) -> Option<Duration> {
        let run = self.run.as_mut().filter(|run| run.state.is_active())?;
        let oldest = self.ledger.oldest_due();
        let silent = oldest.is_some_and(|due| now >= due + STALL);
        let overslept = run.deadline().is_some_and(|due| now >= due + STALL);
        if run.stalled.is_none() && (silent || overslept) {
            run.re_anchor(now);
            run.stalls += 1;
            run.stalled = silent.then_some(now);
        }
        match run.stalled {
            None => oldest.map(|due| due + STALL),
            Some(since) if now < since + GIVE_UP => Some(since + GIVE_UP),
            Some(_) => {
                self.fail("the page did not answer for 10 s", now);
                None
            }
        }
    }

    fn add(&mut self, event: KeyEvent, purpose: Purpose, batch: &mut Batch) {
        self.ledger.record(event, purpose, batch.due);
        batch.events.push(event);
        let plan = self.run.as_mut().filter(|run| run.state.is_active()).and_then(|run| run.plan.as_mut());
        if let Some(plan) = plan.filter(|plan| plan.len() < drift::CAPTURE_LIMIT) {
            plan.push(drift::Planned { key: event.key, action: event.action, due: batch.due });
        }
    }

    fn queue(&mut self, purpose: Purpose) {
        self.outbox.extend(self.scratch.drain(..).map(|event| (event, purpose)));
    }

    fn end_hold(&mut self, key: Key) {
        self.holds.retain(|hold| hold.key != key);
        self.keyboard.release(key, &mut self.scratch);
        self.keyboard.settle(&mut self.scratch);
        self.queue(Purpose::Manual);
    }

    fn release_everything(&mut self, outcome: RunState, now: Duration) {
        if let Some(run) = self.run.as_mut().filter(|run| run.state.is_active()) {
            run.end(outcome, now);
            run.error = self.last_error.clone().filter(|_| outcome == RunState::Failed);
        }
        self.holds.clear();
        self.keyboard.release_all(&mut self.scratch);
        self.queue(Purpose::Manual);
    }

    /// Fails the run, releases every key, and keeps the cause for the status.
    pub fn fail(&mut self, cause: &str, now: Duration) {
        self.last_error = Some(cause.into());
        self.release_everything(RunState::Failed, now);
    }

    /// The id of the run that owns the keyboard.
    pub fn active_run(&self) -> Option<u64> {
        self.run.as_ref().filter(|run| run.state.is_active()).map(|run| run.id)
    }

    /// Whether a run's clock is meant to be ticking.
    pub fn is_playing(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.state == RunState::Running)
    }

    /// Whether everything asked for so far has been handed out for writing.
    pub fn is_flushed(&self) -> bool {
        self.outbox.is_empty()
    }

    /// Whether the page has answered everything asked for so far.
    pub fn is_delivered(&self) -> bool {
        self.is_flushed() && self.ledger.oldest_due().is_none()
    }

    /// The latest run's events as planned, if it was started with `keep_plan`.
    pub fn plan(&self) -> Option<&[drift::Planned]> {
        self.run.as_ref()?.plan.as_deref()
    }

    /// The held keys and the latest run.
    pub fn status(&self, now: Duration) -> Status {
        Status {
            held_keys: self.keyboard.held().collect(),
            run: self.run.as_ref().map(|run| run.status(now)),
            last_error: self.last_error.clone(),
            unreleased_keys: self.unreleased.iter().map(|&key| key.into()).collect(),
        }
    }
}
