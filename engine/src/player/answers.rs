//! What becomes of the events that were written.

use std::time::Duration;

use super::{Batch, Player, Purpose};
use crate::Action;

impl Player {
    /// Records that the write of `batch` began at `began`.
    pub fn written(&mut self, batch: &Batch, began: Duration) {
        if let Some(run) = self.run.as_mut().filter(|_| batch.planned) {
            run.start_late.record(began.saturating_sub(batch.write_at));
        }
    }

    /// Records that the page took an event. Returns whether the player should be polled before its next deadline.
    pub fn answered(&mut self, serial: u64, now: Duration) -> bool {
        let Some(sent) = self.ledger.remove_through(serial) else { return false };
        self.unreleased.retain(|&key| key != sent.event.key || sent.event.action == Action::Down);
        let Some(run) = self.run.as_mut().filter(|run| run.state.is_active()) else { return false };
        if let Purpose::Planned { through } = sent.purpose {
            run.completed = through.min(run.next);
            run.reply_late.record(now.saturating_sub(sent.due));
        }
        let caught_up = self.ledger.oldest_due().is_none();
        if run.stalled.is_some() {
            run.re_anchor(now);
            run.stalled = (!caught_up).then_some(now);
            return true;
        }
        caught_up && run.is_sent()
    }

    /// Records that an event did not reach the page: the run fails, and every key is released.
    pub fn rejected(&mut self, serial: u64, cause: &str, now: Duration) {
        let Some(sent) = self.ledger.remove(serial) else { return };
        let key = sent.event.key;
        if sent.purpose == Purpose::Rescue {
            if !self.unreleased.contains(&key) {
                self.unreleased.push(key);
            }
            return;
        }
        // One cause rejects many events; the first tells the story.
        if self.check_idle().is_err() || self.last_error.is_none() {
            self.fail(&format!("a key event could not be delivered: {cause}"), now);
        }
        let queued = self.outbox.iter().any(|(event, _)| event.key == key && event.action == Action::Up);
        if sent.event.action == Action::Up && !queued {
            self.outbox.push((sent.event, Purpose::Rescue));
        }
    }

    /// Counts a sleep of the machine that the monotonic clock did not see, and so has already waited out.
    pub fn slept(&mut self) {
        if let Some(run) = self.run.as_mut().filter(|run| run.state.is_active()) {
            run.stalls += 1;
        }
    }
}
