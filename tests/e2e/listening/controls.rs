//! Keys that shift the pitch or sustain.

use super::*;

const DOWN: &str = "organ.shifter((shift) => Math.max(shift - 12, -24))";
const UP: &str = "organ.shifter((shift) => Math.min(shift + 12, 24))";

/// Learns an organ with these keys, on which Enter reports the shift.
fn learn_organ(keys: &str, setup: &str, tried: &str) -> (Value, String) {
    let report = "Enter: (down) => down && report(`left at ${organ.shift}`)";
    let (server, site) = open_organ(&format!("organ.keys = {{{keys}, {report}}}; {setup}"));
    let learnt = learn(&server, tried);
    server.tap("Enter");
    (learnt, site.log())
}

#[test]
fn octave_keys_are_noticed_and_undone() {
    let keys = format!("KeyA: 60, KeyS: {DOWN}, KeyD: 64, KeyF: {UP}, KeyG: 67");
    let (learnt, log) = learn_organ(&keys, "", "KeyA KeyS KeyD KeyF KeyG");
    assert_eq!(learnt["mapping"], json!({"C4": "KeyA", "E4": "KeyD", "G4": "KeyG"}));
    assert_eq!(learnt["shifts"], json!({"KeyS": -12, "KeyF": 12}));
    assert_eq!(log, "left at 0");
}

#[test]
fn a_shift_before_the_first_note_is_allowed_for() {
    let toggle = "organ.shifter((shift) => 12 - shift)";
    let (down, up) = ("organ.shifter((shift) => shift - 1)", "organ.shifter((shift) => shift + 1)");
    for keys in [format!("KeyA: {toggle}, KeyS: 62"), format!("KeyA: {down}, KeyS: 62, KeyD: {up}")] {
        let (learnt, log) = learn_organ(&keys, "", "KeyA KeyS KeyD");
        assert_eq!((&learnt["mapping"], &*log), (&json!({"D4": "KeyS"}), "left at 0"), "{learnt}");
    }
}

#[test]
fn a_key_at_the_end_of_its_range_still_leads_back() {
    let keys = format!("KeyA: 84, KeyS: {DOWN}, KeyD: {UP}, KeyF: 86");
    let (learnt, log) = learn_organ(&keys, "organ.shift = -24", "KeyA KeyS KeyD KeyF");
    assert_eq!(learnt["mapping"], json!({"C4": "KeyA", "D4": "KeyF"}));
    assert_eq!(learnt["shifts"], json!({"KeyS": -12, "KeyD": 12}));
    assert_eq!(log, "left at -24");
}

#[test]
fn with_no_way_back_later_keys_are_uncertain() {
    let (learnt, log) = learn_organ("KeyA: 60, KeyS: organ.shifter(() => 12), KeyD: 64", "", "KeyA KeyS KeyD");
    assert_eq!((&learnt["mapping"], &learnt["uncertain"]), (&json!({"C4": "KeyA"}), &json!(["KeyD"])));
    assert_eq!((&learnt["leftShiftedBy"], &*log), (&json!(12), "left at 12"));
}

#[test]
fn a_pedal_and_a_sustain_switch_are_told_apart() {
    let keys = "KeyA: 60, KeyS: (down) => down && organ.sustain((organ.latched = !organ.latched)), KeyD: 64,
        KeyF: (down) => organ.sustain(down)";
    let (learnt, _) = learn_organ(keys, "", "KeyA KeyS KeyD KeyF");
    assert_eq!(learnt["mapping"], json!({"C4": "KeyA", "E4": "KeyD"}));
    assert_eq!((&learnt["sustainSwitches"], &learnt["pedal"]), (&json!(["KeyS"]), &json!("KeyF")), "{learnt}");
    assert_eq!(learnt["leftSustained"], Value::Null);
}
