//! Key events on the wire. They take ids of their own, so that their replies need no table of pending calls.

use engine::{Action, KeyEvent, Modifiers};
use headless_chrome::protocol::cdp::{
    Input::{DispatchKeyEvent, DispatchKeyEventTypeOption as Kind},
    types::Method,
};

use super::{Error, Session, connection::Outgoing};

/// Ids from here up are key events. The browser wants ids to fit a signed 32-bit integer.
pub const FIRST_KEY_ID: u32 = 1 << 30;

/// Appends one event. `timestamp`, in seconds since 1970, becomes the page's `event.timeStamp`.
pub fn encode(event: KeyEvent, serial: u64, timestamp: Option<f64>, session_id: &str, bytes: &mut Vec<u8>) {
    let id = FIRST_KEY_ID | serial as u32 & (FIRST_KEY_ID - 1);
    Outgoing { id, method: DispatchKeyEvent::NAME, params: command(event, timestamp), session_id }.encode(bytes);
}

/// The serial that an answer's id stands for, given any serial not before it.
pub fn serial_of(id: u32, latest: u64) -> u64 {
    latest.wrapping_sub(latest.wrapping_sub(id.into()) % u64::from(FIRST_KEY_ID))
}

/// Sends one event as an ordinary call, outside the engine.
pub fn dispatch(session: &Session, event: KeyEvent) -> impl Future<Output = Result<(), Error>> + use<> {
    dispatch_at(session, event, None)
}

/// Like [`dispatch`], with a timestamp.
pub fn dispatch_at(
    session: &Session,
    event: KeyEvent,
    timestamp: Option<f64>,
) -> impl Future<Output = Result<(), Error>> + use<> {
    session.run(DispatchKeyEvent::NAME, serde_json::json!(command(event, timestamp)))
}

fn command(event: KeyEvent, timestamp: Option<f64>) -> DispatchKeyEvent {
    let KeyEvent { key, action, modifiers, repeat, silent } = event;
    let text = key.text(modifiers).filter(|_| action == Action::Down && !silent);
    let keypad = key.location() == 3;
    DispatchKeyEvent {
        Type: match (action, text) {
            (Action::Down, Some(_)) => Kind::KeyDown,
            (Action::Down, None) => Kind::RawKeyDown,
            (Action::Up, _) => Kind::KeyUp,
        },
        modifiers: Some(modifiers.bits().into()),
        timestamp,
        text: text.map(Into::into),
        unmodified_text: text.map(Into::into),
        key_identifier: None,
        code: Some(key.code().into()),
        key: Some(key.value(modifiers).into()),
        windows_virtual_key_code: Some(key.key_code().into()),
        // With this field, Control+W would close the tab.
        native_virtual_key_code: None,
        auto_repeat: repeat.then_some(true),
        is_keypad: keypad.then_some(true),
        is_system_key: None,
        location: Some(key.location().into()).filter(|_| !keypad),
        commands: menu_command(event).filter(|_| cfg!(target_os = "macos")).map(|command| vec![command.into()]),
    }
}

/// On macOS these shortcuts belong to the Edit menu, which a key sent to the page never reaches.
fn menu_command(KeyEvent { key, action, modifiers, .. }: KeyEvent) -> Option<&'static str> {
    if action == Action::Up || modifiers - Modifiers::SHIFT != Modifiers::META {
        return None;
    }
    match (key.code(), modifiers.contains(Modifiers::SHIFT)) {
        ("KeyA", false) => Some("selectAll"),
        ("KeyC", false) => Some("copy"),
        ("KeyX", false) => Some("cut"),
        ("KeyV", false) => Some("paste"),
        ("KeyZ", false) => Some("undo"),
        ("KeyZ", true) => Some("redo"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serials_survive_the_wrap_of_ids() {
        let wrap = u64::from(FIRST_KEY_ID);
        assert_eq!(serial_of(FIRST_KEY_ID + 7, 9), 7);
        assert_eq!(serial_of(2 * FIRST_KEY_ID - 1, wrap + 3), wrap - 1);
        assert_eq!(serial_of(FIRST_KEY_ID + 2, wrap + 3), wrap + 2);
    }
}
