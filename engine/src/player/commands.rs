//! What callers ask of the player.

use std::time::Duration;

use super::{Hold, Player, Purpose, Run};
use crate::{Invalid, Key, KeyEvent, Problem, RunState, Stroke, Timeline, limits, timeline::check_range};

/// Time for the thread to wake, so that a run's first instant is as punctual as the rest.
const COUNT_IN: Duration = Duration::from_millis(5);
const REPEAT_DELAY: Duration = Duration::from_millis(500);

/// A change to the run in progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Pause,
    Resume,
    Seek { at_ms: u32 },
    Speed(f64),
}

/// A request that the player's present state rules out. Nothing was pressed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("run {0} is in progress; wait for it or call sequence_stop")]
    Running(u64),
    #[error("{0} is held by hand; call key_up or release_all first")]
    Held(Stroke),
    #[error("no run is in progress; start one first")]
    NoRun,
    #[error("no playlist is running; call playlist_start")]
    NoPlaylist,
    #[error("speed: {0} is outside 0.1-10; give a value in that range")]
    Speed(f64),
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl Player {
    /// Refuses while a run owns the keyboard or a key is held by hand.
    pub fn check_idle(&self) -> Result<(), Refusal> {
        self.check_no_run()?;
        self.keyboard.held().next().map_or(Ok(()), |stroke| Err(Refusal::Held(stroke)))
    }

    /// Refuses while a run owns the keyboard.
    pub fn check_no_run(&self) -> Result<(), Refusal> {
        self.active_run().map_or(Ok(()), |id| Err(Refusal::Running(id)))
    }

    /// Starts a run and returns its id. `keep_plan` records every event for [`Player::plan`].
    pub fn start(&mut self, timeline: Timeline, keep_plan: bool, now: Duration) -> Result<u64, Refusal> {
        self.check_idle()?;
        self.last_error = None;
        // Some replies never come, and an old one must not pass for a stall of this run.
        self.ledger.forget();
        let id = self.run.as_ref().map_or(0, |run| run.id) + 1;
        self.run = Some(Run::new(id, timeline, now + COUNT_IN, keep_plan));
        Ok(id)
    }

    /// Adds a playlist to the end of the one being played.
    pub fn append(&mut self, more: &Timeline, now: Duration) -> Result<(), Refusal> {
        let run = self.run.as_mut().filter(|run| run.state.is_active() && run.timeline.is_playlist());
        let run = run.ok_or(Refusal::NoPlaylist)?;
        Ok(run.timeline.append(more, run.next, run.position_ms(now) as u32)?)
    }

    /// Pauses, resumes, moves or re-paces the run.
    pub fn control(&mut self, control: Control, now: Duration) -> Result<(), Refusal> {
        let run = self.run.as_mut().filter(|run| run.state.is_active()).ok_or(Refusal::NoRun)?;
        let (keyboard, out) = (&mut self.keyboard, &mut self.scratch);
        match (control, run.state) {
            (Control::Speed(speed), _) if !limits::SPEED.contains(&speed) => return Err(Refusal::Speed(speed)),
            (Control::Speed(speed), _) => run.set_speed(speed, now),
            (Control::Pause, _) => {
                run.re_anchor(now);
                run.state = RunState::Paused;
                keyboard.release_all(out);
            }
            (Control::Resume, RunState::Running) => {}
            (Control::Resume, _) => {
                run.re_anchor(now);
                run.state = RunState::Running;
                run.press_sounding(keyboard, out);
            }
            (Control::Seek { at_ms }, state) => {
                check_range("atMs", at_ms, 0, run.timeline.duration_ms())?;
                run.seek(at_ms, now);
                keyboard.release_all(out);
                if state == RunState::Running {
                    run.press_sounding(keyboard, out);
                }
            }
        }
        self.queue(Purpose::Manual);
        Ok(())
    }

    /// Presses a key by hand; it releases itself after `hold_ms`.
    pub fn key_down(&mut self, stroke: Stroke, hold_ms: u32, repeat: bool, now: Duration) -> Result<(), Refusal> {
        check_range("holdMs", hold_ms, 1, limits::HOLD_MS)?;
        self.check_no_run()?;
        if self.holds.iter().any(|hold| hold.key == stroke.key) {
            return Err(Problem::AlreadyDown(stroke.key).at("key").into());
        }
        self.last_error = None;
        // A new press ends the auto-repeat of earlier ones for good.
        self.holds.iter_mut().for_each(|hold| hold.next_repeat = None);
        self.holds.push(Hold {
            key: stroke.key,
            until: now + Duration::from_millis(hold_ms.into()),
            next_repeat: repeat.then_some(now + REPEAT_DELAY),
        });
        self.keyboard.press(stroke, false, &mut self.scratch);
        self.queue(Purpose::Manual);
        Ok(())
    }

    /// Releases a key held by hand, if it is.
    pub fn key_up(&mut self, key: Key) -> Result<(), Refusal> {
        self.check_no_run()?;
        self.end_hold(key);
        Ok(())
    }

    /// Stops the run and releases every key.
    pub fn stop(&mut self, now: Duration) {
        self.release_everything(RunState::Stopped, now);
    }

    /// Like [`Player::fail`], but does nothing unless there is a run or a hold to cut short.
    pub fn interrupt(&mut self, cause: &str, now: Duration) {
        if self.check_idle().is_err() {
            self.fail(cause, now);
        }
    }

    /// What [`Player::release_again`] would send.
    pub fn releases_since(&self, since: Duration) -> Vec<KeyEvent> {
        self.ledger.releases_since(since).collect()
    }

    /// Sends again every release since `since`, for a page that dropped them or got them in the wrong frame.
    pub fn release_again(&mut self, since: Duration) {
        self.scratch.extend(self.ledger.releases_since(since));
        self.queue(Purpose::Rescue);
    }
}
