//! What has been sent and not yet answered.

use std::{collections::VecDeque, time::Duration};

use crate::{Action, Key, KeyEvent};

/// Why an event was sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    /// An instant of a run, which completes the timeline's events before index `through`.
    Planned { through: usize },
    /// Asked for just now.
    Manual,
    /// A release that is sent again. If this fails too, the key is reported.
    Rescue,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub serial: u64,
    pub event: KeyEvent,
    pub purpose: Purpose,
    /// When the page should have it.
    pub due: Duration,
}

pub(super) struct Ledger {
    unanswered: VecDeque<Sent>,
    next_serial: u64,
    /// Each key's latest event, and when it was due.
    latest: [Option<(KeyEvent, Duration)>; Key::COUNT],
}

impl Ledger {
    pub fn new() -> Self {
        Ledger { unanswered: VecDeque::new(), next_serial: 0, latest: [None; Key::COUNT] }
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    pub fn record(&mut self, event: KeyEvent, purpose: Purpose, due: Duration) {
        self.unanswered.push_back(Sent { serial: self.next_serial, event, purpose, due });
        self.latest[event.key.index()] = Some((event, due));
        self.next_serial += 1;
    }

    pub fn oldest_due(&self) -> Option<Duration> {
        self.unanswered.front().map(|sent| sent.due)
    }

    fn position(&self, serial: u64) -> Option<usize> {
        self.unanswered.binary_search_by_key(&serial, |sent| sent.serial).ok()
    }

    /// Takes one event out.
    pub fn remove(&mut self, serial: u64) -> Option<Sent> {
        self.unanswered.remove(self.position(serial)?)
    }

    /// Takes an event out with all before it: the page takes events in order, and some replies never come.
    pub fn remove_through(&mut self, serial: u64) -> Option<Sent> {
        self.unanswered.drain(..=self.position(serial)?).next_back()
    }

    /// Stops waiting for anything sent so far.
    pub fn forget(&mut self) {
        self.unanswered.clear();
    }

    /// The releases since `moment` of keys that are still up, modifiers last.
    pub fn releases_since(&self, moment: Duration) -> impl Iterator<Item = KeyEvent> {
        let recent = self.latest.iter().rev().flatten().filter(move |&&(_, due)| due >= moment);
        recent.map(|&(event, _)| event).filter(|event| event.action == Action::Up)
    }
}
