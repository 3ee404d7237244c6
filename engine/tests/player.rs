//! The player on a simulated clock: a short script in, one string of events out.

use std::{collections::BTreeSet, time::Duration};

use engine::*;
use proptest::{prelude::*, test_runner::RngSeed};

fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

/// Parses `0+KeyA 100-KeyA`.
fn events(script: &str) -> Vec<Event> {
    let event = |word: &str| {
        let (at, rest) = word.split_at(word.find(['+', '-']).unwrap());
        let action = if rest.starts_with('+') { Action::Down } else { Action::Up };
        Event { at_ms: at.parse().unwrap(), action, stroke: rest[1..].parse().unwrap() }
    };
    script.split_whitespace().map(event).collect()
}

fn phrase(duration_ms: u32, script: &str) -> Phrase {
    Phrase { duration_ms, events: events(script) }
}

fn playlist(phrases: &[Phrase]) -> Timeline {
    Timeline::playlist(phrases, Shortcuts::Refused).unwrap()
}

/// A player and a page that answers at once, unless it is blocked or the event is one that fails.
#[derive(Default)]
struct Rig {
    player: Player,
    now: Duration,
    origin: Duration,
    received: Vec<(Duration, KeyEvent)>,
    blocked: Option<Vec<u64>>,
    failing: std::ops::Range<u64>,
    sent: u64,
}

impl Rig {
    fn playing(script: &str) -> Rig {
        let events = events(script);
        let duration_ms = events.last().unwrap().at_ms;
        Rig::with(Timeline::music(events, duration_ms, Some(Key::SPACE)).unwrap())
    }

    fn with(timeline: Timeline) -> Rig {
        let mut rig = Rig { origin: ms(5), ..Rig::default() };
        rig.player.start(timeline, false, rig.now).unwrap();
        rig
    }

    fn until(&mut self, at_ms: u64) -> &mut Rig {
        let (end, mut batch) = (self.origin + ms(at_ms), Batch::default());
        loop {
            match self.player.poll(self.now, &mut batch) {
                Step::Write => self.deliver(&batch),
                Step::Sleep(until) if until <= end => self.now = self.now.max(until),
                _ => break,
            }
        }
        self.now = self.now.max(end);
        self
    }

    fn deliver(&mut self, batch: &Batch) {
        self.now = self.now.max(batch.write_at);
        self.player.written(batch, self.now);
        for (serial, &event) in (batch.first_serial..).zip(&batch.events) {
            self.sent += 1;
            if self.failing.contains(&serial) {
                self.player.rejected(serial, "refused", self.now);
                continue;
            }
            self.received.push((self.now, event));
            match &mut self.blocked {
                Some(waiting) => waiting.push(serial),
                None => _ = self.player.answered(serial, self.now),
            }
        }
    }

    fn unblock(&mut self) -> &mut Rig {
        for serial in self.blocked.take().unwrap() {
            self.player.answered(serial, self.now);
        }
        self
    }

    fn control(&mut self, control: Control) -> &mut Rig {
        self.player.control(control, self.now).unwrap();
        self
    }

    fn key_down(&mut self, key: &str, hold_ms: u32, repeat: bool) -> &mut Rig {
        self.player.key_down(key.parse().unwrap(), hold_ms, repeat, self.now).unwrap();
        self
    }

    /// Each event as its time, its direction and its DOM `key`.
    fn log(&self) -> String {
        let word = |(at, event): &(Duration, KeyEvent)| {
            let at = (at.saturating_sub(self.origin).as_secs_f64() * 1e3).round();
            let sign = if event.action == Action::Down { '+' } else { '-' };
            format!("{at}{sign}{}", event.key.value(event.modifiers).replace(' ', "Space"))
        };
        self.received.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    fn run(&self) -> RunStatus {
        self.player.status(self.now).run.unwrap()
    }

    fn down_at_page(&self) -> BTreeSet<Key> {
        let mut down = BTreeSet::new();
        for (_, event) in &self.received {
            match event.action {
                Action::Down => down.insert(event.key),
                Action::Up => down.remove(&event.key),
            };
        }
        down
    }
}

#[test]
fn shift_is_down_at_both_ends_of_a_shifted_stroke_and_at_neither_of_a_plain_one() {
    for (script, log) in [
        ("0+Shift+KeyT 9-KeyT", "0+Shift 0+T 9-T 9-Shift"),
        ("0+KeyA 0+Shift+KeyT 9-KeyA 9-KeyT", "0+a 0+Shift 0+T 9-Shift 9-a 9+Shift 9-T 9-Shift"),
        ("0+Shift+KeyT 2+KeyA 4-KeyT 9-KeyA", "0+Shift 0+T 2-Shift 2+a 4+Shift 4-T 4-Shift 9-a"),
        ("0+ShiftLeft 2+Shift+KeyT 3+KeyA 4-KeyT 6-ShiftLeft 9-KeyA", "0+Shift 2+T 3+A 4-T 6-Shift 9-A"),
    ] {
        assert_eq!(Rig::playing(script).until(20).log(), log);
    }
}

#[test]
fn a_playlist_keeps_one_clock_and_its_last_rest() {
    let mut rig = Rig::with(playlist(&[phrase(100, "0+KeyA 100-KeyA"), phrase(50, ""), phrase(80, "0+KeyA 9-KeyA")]));
    assert_eq!(rig.until(229).run().status, RunState::Running);
    rig.player.append(&playlist(&[phrase(20, "0+KeyB 20-KeyB")]), rig.now).unwrap();
    assert_eq!(rig.until(251).log(), "0+a 100-a 150+a 159-a 230+b 250-b");
    assert_eq!((rig.run().status, rig.run().events_completed, rig.run().duration_ms), (RunState::Completed, 6, 250));
}

#[test]
fn append_limits_count_only_what_is_still_queued() {
    let mut rig = Rig::with(playlist(&vec![phrase(100, "0+KeyA 9-KeyA"); 20]));
    let more = playlist(&[phrase(100, "")]);
    assert!(rig.player.append(&more, rig.now).unwrap_err().to_string().contains("21 phrases"));
    rig.until(150);
    assert_eq!(rig.player.append(&more, rig.now), Ok(()));
}

#[test]
fn pause_releases_and_resume_presses_again() {
    let mut rig = Rig::playing("0+Space 0+KeyA 100-KeyA 200-Space");
    rig.until(40).control(Control::Pause).until(1040).control(Control::Resume).until(2000);
    assert_eq!(rig.log(), "0+Space 0+a 40-a 40-Space 1040+Space 1040+a 1100-a 1200-Space");
    assert!(rig.received.iter().all(|(_, e)| e.silent == (e.key == Key::SPACE && e.action == Action::Down)));
}

#[test]
fn seek_presses_what_should_be_down_but_not_what_ends_there() {
    let mut rig = Rig::playing("0+KeyA 100-KeyA 200+KeyB 200+KeyC 300-KeyB 300+KeyB 400-KeyB 400-KeyC");
    rig.until(50).control(Control::Seek { at_ms: 300 }).until(500);
    assert_eq!(rig.log(), "0+a 50-a 50+c 50+b 150-b 150-c");
}

#[test]
fn speed_changes_the_pace_from_here_on() {
    assert_eq!(Rig::playing("0+KeyA 300-KeyA").until(100).control(Control::Speed(2.0)).until(900).log(), "0+a 200-a");
}

#[test]
fn the_lead_takes_at_most_a_quarter_of_the_gap() {
    let mut rig = Rig::playing("10+KeyA 110-KeyA 114+KeyB 200-KeyB");
    rig.player.change_receiver(ms(2));
    assert_eq!(rig.until(300).log(), "8+a 108-a 113+b 198-b");
}

#[test]
fn a_hold_expires_and_only_the_latest_key_repeats() {
    let mut rig = Rig::default();
    rig.key_down("KeyA", 1000, true).until(550).key_down("KeyB", 100, false).until(2000);
    assert_eq!(rig.log(), "0+a 500+a 533+a 550+b 650-b 1000-a");
    assert_eq!(rig.player.poll(rig.now, &mut Batch::default()), Step::Idle);
}

#[test]
fn a_silent_page_holds_the_clock_until_it_answers() {
    let mut rig = Rig::playing("0+KeyA 200-KeyA 400+KeyB 600-KeyB");
    rig.blocked = Some(Vec::new());
    assert_eq!(rig.until(2250).run().status, RunState::Running);
    assert_eq!(rig.unblock().until(3000).log(), "0+a 200-a 2400+b 2600-b");
    assert_eq!((rig.run().status, rig.run().stalls), (RunState::Completed, 1));
}

#[test]
fn a_reply_that_never_came_does_not_stall_the_next_run() {
    let mut rig = Rig { blocked: Some(Vec::new()), ..Rig::default() };
    rig.key_down("KeyA", 10, false).until(20).blocked = None;
    rig.player.start(playlist(&[phrase(1000, "900+KeyB 901-KeyB")]), false, rig.now).unwrap();
    assert_eq!((rig.until(2000).run().status, rig.run().stalls), (RunState::Completed, 0));
}

#[test]
fn ten_silent_seconds_fail_the_run() {
    let mut rig = Rig::playing("0+KeyA 20000-KeyA");
    rig.blocked = Some(Vec::new());
    assert_eq!(rig.until(30_000).log(), "0+a 10250-a");
    assert_eq!(rig.run().error.unwrap(), "the page did not answer for 10 s");
}

#[test]
fn waking_late_holds_the_clock_instead_of_bursting() {
    let mut rig = Rig::playing("0+KeyA 100-KeyA 200+KeyB 300-KeyB");
    rig.until(50).now = rig.origin + ms(5000);
    assert_eq!(rig.until(6000).log(), "0+a 5000-a 5100+b 5200-b");
    assert_eq!(rig.run().stalls, 1);
}

#[test]
fn an_hour_of_playing_neither_drifts_nor_leaves_shift_down() {
    let note =
        |n: u32| events(&format!("{0}+{2} {1}-{2}", n * 125, n * 125 + 99, ["KeyT", "Shift+KeyY"][n as usize % 2]));
    let mut rig = Rig::with(Timeline::music((0..28_800).flat_map(note).collect(), 3_600_000, None).unwrap());
    rig.until(3_600_001);
    assert_eq!(rig.received.last().unwrap().0 - rig.origin, ms(28_799 * 125 + 99));
    assert_eq!((rig.run().status, rig.down_at_page().len()), (RunState::Completed, 0));
}

fn any_timeline() -> impl Strategy<Value = Timeline> {
    let strokes = ["KeyA", "Shift+KeyA", "KeyB", "Shift+KeyC", "Control+KeyD", "ShiftLeft", "ShiftRight", "Space"];
    prop::collection::vec((0..3u32, prop::sample::select(strokes.to_vec())), 1..16).prop_map(|toggles| {
        let (mut events, mut down, mut at_ms) = (Vec::new(), BTreeSet::new(), 0);
        for (gap, stroke) in toggles {
            let stroke: Stroke = stroke.parse().unwrap();
            at_ms += gap * 10;
            let action = if down.remove(&stroke.key) { Action::Up } else { Action::Down };
            down.extend((action == Action::Down).then_some(stroke.key));
            events.push(Event { at_ms, action, stroke });
        }
        events.extend(down.into_iter().map(|key| Event { at_ms, action: Action::Up, stroke: key.into() }));
        Timeline::music(events, at_ms, None).unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Default::default() })]

    #[test]
    fn whichever_dispatch_fails_each_press_is_released_or_reported(timeline in any_timeline(), stop_ms in 0..400u64) {
        let play = |failing| {
            let mut rig = Rig { failing, ..Rig::with(timeline.clone()) };
            rig.until(stop_ms);
            rig.player.stop(rig.now);
            rig.until(1000);
            rig
        };
        for first in 0..=play(0..0).sent {
            // One event fails; a few in a row; or the link is gone for good.
            for count in [1, 3, 1000] {
                let rig = play(first..first + count);
                let status = rig.player.status(rig.now);
                prop_assert!(status.held_keys.is_empty());
                prop_assert!(rig.down_at_page().iter().all(|&key| count > 1 && status.unreleased_keys.contains(&key.into())), "{}", rig.log());
            }
        }
    }

    #[test]
    fn transport_never_repeats_a_press_or_a_release(timeline in any_timeline(), moves in prop::collection::vec((0..3u8, 0..200u32), 0..6)) {
        let mut rig = Rig::with(timeline);
        for (step, (kind, at_ms)) in (1..).zip(moves) {
            rig.until(step * 15);
            let control = [Control::Pause, Control::Resume, Control::Seek { at_ms }][usize::from(kind)];
            let _refused_past_the_end = rig.player.control(control, rig.now);
        }
        rig.until(1000).player.stop(ms(1005));
        rig.until(1001);
        for key in Key::all() {
            let actions: Vec<_> = rig.received.iter().filter(|(_, e)| e.key == key).map(|(_, e)| e.action).collect();
            prop_assert!(actions.chunks(2).all(|pair| pair == [Action::Down, Action::Up]), "{}", rig.log());
        }
    }
}
