//! Validation: the only way to make something the player accepts.

use crate::{Action, Event, Invalid, Key, Phrase, Problem, Stroke, limits};

/// Whether Control, Alt, Meta, Tab and the function keys may be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcuts {
    Refused,
    Allowed,
}

impl Shortcuts {
    /// Refuses a stroke that this setting forbids.
    pub fn check(self, stroke: Stroke) -> Result<(), Problem> {
        if self == Self::Refused && stroke.is_shortcut() { Err(Problem::Shortcut(stroke)) } else { Ok(()) }
    }
}

/// Events in time order, in which every press has its release and no held key is pressed again.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    events: Vec<Event>,
    duration_ms: u32,
    /// Where each phrase ends; empty unless this is a playlist.
    phrase_ends_ms: Vec<u32>,
    pedal: Option<Key>,
}

impl Timeline {
    /// Events of any length, as an arranger makes them. `pedal` names a key that is pressed without typing.
    pub fn music(events: Vec<Event>, duration_ms: u32, pedal: Option<Key>) -> Result<Self, Invalid> {
        check_events(&events, duration_ms, Shortcuts::Allowed)?;
        Ok(Timeline { events, duration_ms, phrase_ends_ms: Vec::new(), pedal })
    }

    /// Keys that go down together and come up together.
    pub fn chord(keys: &[Stroke], duration_ms: u32, shortcuts: Shortcuts) -> Result<Self, Invalid> {
        check_count("keys", keys.len(), limits::CHORD_KEYS)?;
        check_range("durationMs", duration_ms, 1, limits::HOLD_MS)?;
        for (index, &stroke) in keys.iter().enumerate() {
            let repeated = keys[..index].iter().any(|earlier| earlier.key == stroke.key);
            let checked = if repeated { Err(Problem::Repeated(stroke.key)) } else { shortcuts.check(stroke) };
            checked.map_err(|problem| problem.at(format!("keys[{index}]")))?;
        }
        // Grouping by modifier changes Shift once, not between every two keys.
        let mut keys = keys.to_vec();
        keys.sort_by_key(|stroke| stroke.modifiers);
        let all = |at_ms, action| keys.iter().map(move |&stroke| Event { at_ms, action, stroke });
        Self::music(all(0, Action::Down).chain(all(duration_ms, Action::Up)).collect(), duration_ms, None)
    }

    /// Events that end with the last of them.
    pub fn sequence(events: Vec<Event>, shortcuts: Shortcuts) -> Result<Self, Invalid> {
        check_count("events", events.len(), limits::SEQUENCE_EVENTS)?;
        for (index, event) in events.iter().enumerate().filter(|(_, event)| event.at_ms > limits::SEQUENCE_MS).take(1) {
            check_range(&format!("events[{index}].atMs"), event.at_ms, 0, limits::SEQUENCE_MS)?;
        }
        check_events(&events, limits::SEQUENCE_MS, shortcuts)?;
        let duration_ms = events.last().map_or(0, |event| event.at_ms);
        Ok(Timeline { events, duration_ms, phrase_ends_ms: Vec::new(), pedal: None })
    }

    /// Phrases one after another on one clock.
    pub fn playlist(phrases: &[Phrase], shortcuts: Shortcuts) -> Result<Self, Invalid> {
        check_count("phrases", phrases.len(), limits::PLAYLIST_PHRASES)?;
        let mut playlist = Timeline { events: Vec::new(), duration_ms: 0, phrase_ends_ms: Vec::new(), pedal: None };
        for (index, phrase) in phrases.iter().enumerate() {
            check_phrase(phrase, shortcuts).map_err(|invalid| invalid.within(&format!("phrases[{index}]")))?;
            playlist.push(&phrase.events, phrase.duration_ms, &[phrase.duration_ms]);
        }
        check_queue(phrases.len(), playlist.events.len(), playlist.duration_ms)?;
        Ok(playlist)
    }

    /// Adds another playlist to the end. The limits count only what lies past `played` events and `position_ms`.
    pub(crate) fn append(&mut self, more: &Timeline, played: usize, position_ms: u32) -> Result<(), Invalid> {
        check_queue(
            self.phrase_ends_ms.iter().filter(|&&end| end > position_ms).count() + more.phrase_ends_ms.len(),
            self.events.len() - played + more.events.len(),
            self.duration_ms.saturating_sub(position_ms) + more.duration_ms,
        )?;
        self.push(&more.events, more.duration_ms, &more.phrase_ends_ms);
        Ok(())
    }

    fn push(&mut self, events: &[Event], duration_ms: u32, phrase_ends_ms: &[u32]) {
        let start = self.duration_ms;
        self.events.extend(events.iter().map(|&event| Event { at_ms: start + event.at_ms, ..event }));
        self.phrase_ends_ms.extend(phrase_ends_ms.iter().map(|end| start + end));
        self.duration_ms += duration_ms;
    }

    /// The events, in the order they are played.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The planned length, a final rest included.
    pub fn duration_ms(&self) -> u32 {
        self.duration_ms
    }

    /// The key that works the sustain pedal, if the music uses one.
    pub fn pedal(&self) -> Option<Key> {
        self.pedal
    }

    /// Whether phrases can be added while it plays.
    pub fn is_playlist(&self) -> bool {
        !self.phrase_ends_ms.is_empty()
    }
}

pub(crate) fn check_range(field: &str, found: u32, min: u32, max: u32) -> Result<(), Invalid> {
    if (min..=max).contains(&found) { Ok(()) } else { Err(Problem::OutOfRange { found, min, max }.at(field)) }
}

fn check_count(field: &str, found: usize, max: usize) -> Result<(), Invalid> {
    if (1..=max).contains(&found) { Ok(()) } else { Err(Problem::Count { found, max }.at(field)) }
}

fn check_phrase(phrase: &Phrase, shortcuts: Shortcuts) -> Result<(), Invalid> {
    check_range("durationMs", phrase.duration_ms, 1, limits::SEQUENCE_MS)?;
    // A phrase with no events is a rest.
    check_count("events", phrase.events.len().max(1), limits::SEQUENCE_EVENTS)?;
    check_events(&phrase.events, phrase.duration_ms, shortcuts)
}

fn check_queue(phrases: usize, events: usize, duration_ms: u32) -> Result<(), Invalid> {
    let totals = [
        (phrases as u64, limits::PLAYLIST_PHRASES as u64, "phrases"),
        (events as u64, limits::PLAYLIST_EVENTS as u64, "events"),
        (duration_ms.into(), limits::PLAYLIST_MS.into(), "ms"),
    ];
    match totals.into_iter().find(|(found, max, _)| found > max) {
        Some((found, max, unit)) => Err(Problem::QueueFull { found, max, unit }.at("phrases")),
        None => Ok(()),
    }
}

fn check_events(events: &[Event], duration_ms: u32, shortcuts: Shortcuts) -> Result<(), Invalid> {
    let mut pressed_by = [None; Key::COUNT];
    let mut previous_ms = 0;
    for (index, &Event { at_ms, action, stroke }) in events.iter().enumerate() {
        let refuse = |field, problem: Problem| problem.at(format!("events[{index}].{field}"));
        if at_ms < previous_ms {
            return Err(refuse("atMs", Problem::OutOfOrder { at_ms, previous_ms }));
        }
        if at_ms > duration_ms {
            return Err(refuse("atMs", Problem::AfterEnd { at_ms, duration_ms }));
        }
        shortcuts.check(stroke).map_err(|problem| refuse("key", problem))?;
        let slot = &mut pressed_by[stroke.key.index()];
        *slot = match (action, *slot) {
            (Action::Down, None) => Some(index),
            (Action::Up, Some(_)) => None,
            (Action::Down, Some(_)) => return Err(refuse("key", Problem::AlreadyDown(stroke.key))),
            (Action::Up, None) => return Err(refuse("key", Problem::NotDown(stroke.key))),
        };
        previous_ms = at_ms;
    }
    match pressed_by.into_iter().flatten().min() {
        Some(index) => Err(Problem::NeverReleased(events[index].stroke.key).at(format!("events[{index}].key"))),
        None => Ok(()),
    }
}
