//! One timeline being played: its clock, its place and its figures.

use std::time::Duration;

use hdrhistogram::Histogram;

use crate::{Action, Event, KeyEvent, Keyboard, Lateness, RunState, RunStatus, Stroke, Timeline, drift};

pub(super) struct Run {
    pub id: u64,
    pub timeline: Timeline,
    pub state: RunState,
    /// The first event not yet sent.
    pub next: usize,
    pub completed: usize,
    pub stalls: u32,
    /// When the page last showed life, while the clock is held for it.
    pub stalled: Option<Duration>,
    pub error: Option<String>,
    /// Every event as it was planned, kept only for a captured run.
    pub plan: Option<Vec<drift::Planned>>,
    pub start_late: Samples,
    pub reply_late: Samples,
    /// The plan stood at `anchor_ms` at the moment `anchor`. Deadlines derive from this pair, so errors never add up.
    anchor: Duration,
    anchor_ms: f64,
    speed: f64,
    started: Duration,
    ended: Option<Duration>,
}

impl Run {
    pub fn new(id: u64, timeline: Timeline, start: Duration, keep_plan: bool) -> Run {
        Run {
            id,
            timeline,
            state: RunState::Running,
            next: 0,
            completed: 0,
            stalls: 0,
            stalled: None,
            error: None,
            plan: keep_plan.then(Vec::new),
            start_late: Samples::new(),
            reply_late: Samples::new(),
            anchor: start,
            anchor_ms: 0.0,
            speed: 1.0,
            started: start,
            ended: None,
        }
    }

    fn is_ticking(&self) -> bool {
        self.state == RunState::Running && self.stalled.is_none()
    }

    fn upcoming_ms(&self) -> u32 {
        self.timeline.events().get(self.next).map_or(self.timeline.duration_ms(), |event| event.at_ms)
    }

    pub fn is_sent(&self) -> bool {
        self.next == self.timeline.events().len()
    }

    /// When the next instant is planned, or the end once all is sent. `None` while the clock stands.
    pub fn deadline(&self) -> Option<Duration> {
        let ahead_ms = (f64::from(self.upcoming_ms()) - self.anchor_ms).max(0.0) / self.speed;
        self.is_ticking().then(|| self.anchor + Duration::from_secs_f64(ahead_ms / 1e3))
    }

    /// The time from the previous instant to the next.
    pub fn gap(&self) -> Duration {
        let previous = self.next.checked_sub(1).map(|index| self.timeline.events()[index].at_ms);
        previous.map_or(Duration::MAX, |at_ms| {
            Duration::from_millis((self.upcoming_ms() - at_ms).into()).div_f64(self.speed)
        })
    }

    /// The place in the plan, which never passes an event that has not been sent.
    pub fn position_ms(&self, now: Duration) -> f64 {
        let ticked = if self.is_ticking() { now.saturating_sub(self.anchor) } else { Duration::ZERO };
        (self.anchor_ms + ticked.as_secs_f64() * 1e3 * self.speed).min(self.upcoming_ms().into())
    }

    /// Pins the present place to `now`. Called before the clock stops, starts or changes pace.
    pub fn re_anchor(&mut self, now: Duration) {
        self.anchor_ms = self.position_ms(now);
        self.anchor = now;
    }

    pub fn set_speed(&mut self, speed: f64, now: Duration) {
        self.re_anchor(now);
        self.speed = speed;
    }

    pub fn seek(&mut self, at_ms: u32, now: Duration) {
        self.next = self.timeline.events().partition_point(|event| event.at_ms < at_ms);
        self.completed = self.next;
        (self.anchor, self.anchor_ms) = (now, at_ms.into());
    }

    pub fn end(&mut self, state: RunState, now: Duration) {
        self.re_anchor(now);
        (self.state, self.ended) = (state, Some(now));
    }

    /// Plays every event of the next instant.
    pub fn play_instant(&mut self, keyboard: &mut Keyboard, out: &mut Vec<KeyEvent>) {
        let at_ms = self.upcoming_ms();
        while let Some(&event) = self.timeline.events().get(self.next).filter(|event| event.at_ms == at_ms) {
            match event.action {
                Action::Down => self.press(event.stroke, keyboard, out),
                Action::Up => keyboard.release(event.stroke.key, out),
            }
            self.next += 1;
        }
        keyboard.settle(out);
    }

    /// Presses what the plan has down at the present place, leaving out keys that come up right here.
    pub fn press_sounding(&self, keyboard: &mut Keyboard, out: &mut Vec<KeyEvent>) {
        let (past, future) = self.timeline.events().split_at(self.next);
        let here = |event: &&Event| f64::from(event.at_ms) <= self.anchor_ms;
        let ending = future.iter().take_while(here).filter(|event| event.action == Action::Up);
        let mut down = Vec::new();
        for event in past.iter().chain(ending) {
            match event.action {
                Action::Down => down.push(event.stroke),
                Action::Up => down.retain(|stroke| stroke.key != event.stroke.key),
            }
        }
        for stroke in down {
            self.press(stroke, keyboard, out);
        }
    }

    fn press(&self, stroke: Stroke, keyboard: &mut Keyboard, out: &mut Vec<KeyEvent>) {
        keyboard.press(stroke, self.timeline.pedal() == Some(stroke.key), out);
    }

    pub fn status(&self, now: Duration) -> RunStatus {
        RunStatus {
            id: self.id,
            status: self.state,
            events_total: self.timeline.events().len(),
            events_completed: self.completed,
            duration_ms: self.timeline.duration_ms(),
            position_ms: self.position_ms(now).round() as u32,
            elapsed_ms: self.ended.unwrap_or(now).saturating_sub(self.started).as_micros() as f64 / 1e3,
            speed: self.speed,
            max_dispatch_start_late_ms: self.start_late.max_ms(),
            max_late_ms: self.reply_late.max_ms(),
            dispatch_start_late_ms: self.start_late.percentiles(),
            late_ms: self.reply_late.percentiles(),
            stalls: self.stalls,
            error: self.error.clone(),
        }
    }
}

/// Durations in microseconds, in memory that does not grow with the run.
pub(super) struct Samples(Histogram<u32>);

impl Samples {
    fn new() -> Self {
        Samples(Histogram::new_with_max(60_000_000, 2).expect("the bounds are constant and valid"))
    }

    pub fn record(&mut self, sample: Duration) {
        self.0.saturating_record(sample.as_micros() as u64);
    }

    fn max_ms(&self) -> f64 {
        self.0.max() as f64 / 1e3
    }

    fn percentiles(&self) -> Lateness {
        let [p50, p95, p99] = [0.5, 0.95, 0.99].map(|share| self.0.value_at_quantile(share) as f64 / 1e3);
        Lateness { p50, p95, p99 }
    }
}
