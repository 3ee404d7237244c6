//! The terminal's keys while a score plays.

use std::{
    io::{self, IsTerminal},
    thread,
};

use crossterm::{
    event::{self, KeyCode, KeyEvent, KeyModifiers},
    terminal,
};
use engine::{RunState, RunStatus, limits::SPEED};
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub const KEYS: &str = "Space pauses, Left and Right seek, Up and Down change speed, q stops.";
const SEEK_MS: u32 = 5000;
const SPEED_STEP: f64 = 0.1;

/// What a key asks for.
pub enum Intent {
    /// The arguments of `sequence_control`.
    Control(Value),
    Stop,
}

/// Keeps the terminal raw while it lives. Without a terminal it never yields a key.
pub struct Transport(Option<mpsc::UnboundedReceiver<KeyEvent>>);

impl Transport {
    pub fn open() -> Transport {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Transport(None);
        }
        eprintln!("{KEYS}");
        let (pressed, keys) = mpsc::unbounded_channel();
        Transport(terminal::enable_raw_mode().ok().map(|()| {
            thread::spawn(move || {
                let events = std::iter::from_fn(|| event::read().ok());
                events.filter_map(|event| event.as_key_press_event()).try_for_each(|key| pressed.send(key))
            });
            keys
        }))
    }

    /// Waits for a key that means something.
    pub async fn next(&mut self, run: &RunStatus) -> Intent {
        while let Some(keys) = &mut self.0
            && let Some(key) = keys.recv().await
        {
            if let Some(intent) = intent(key, run) {
                return intent;
            }
        }
        std::future::pending().await
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

fn intent(key: KeyEvent, run: &RunStatus) -> Option<Intent> {
    let seek = |at_ms: u32| json!({"action": "seek", "atMs": at_ms.min(run.duration_ms)});
    let speed = |speed: f64| json!({"action": "speed", "speed": speed.clamp(*SPEED.start(), *SPEED.end())});
    Some(Intent::Control(match key.code {
        KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Some(Intent::Stop),
        KeyCode::Char('q') | KeyCode::Esc => return Some(Intent::Stop),
        KeyCode::Char(' ') => json!({"action": if run.status == RunState::Paused { "resume" } else { "pause" }}),
        KeyCode::Left => seek(run.position_ms.saturating_sub(SEEK_MS)),
        KeyCode::Right => seek(run.position_ms + SEEK_MS),
        KeyCode::Up | KeyCode::Char('+') => speed(run.speed + SPEED_STEP),
        KeyCode::Down | KeyCode::Char('-') => speed(run.speed - SPEED_STEP),
        _ => return None,
    }))
}
