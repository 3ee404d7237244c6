//! Inline scores: played exactly, or refused.

use scores::{Options, Performance, Source, compile};
use serde_json::{Value, json};

use crate::support::*;

fn play(score: Value, json: Value) -> Result<Performance, String> {
    let score = serde_json::from_value(score).map_err(|error| error.to_string())?;
    let options = serde_json::from_value(json).map_err(|error| error.to_string())?;
    compile(Source::Inline(score), None, &options).map_err(|error| error.to_string())
}

fn note(pitch: &str, beat: f64, duration: f64) -> Value {
    json!({"pitch": pitch, "beat": beat, "duration": duration})
}

fn score(notes: &[Value]) -> Value {
    json!({"bpm": 120, "notes": notes})
}

fn with(field: &str, value: Value) -> Value {
    let mut score = score(&[note("C4", 0.0, 1.0)]);
    score[field] = value;
    score
}

#[test]
fn starts_and_ends_are_each_rounded_and_releases_come_first() {
    let notes = [note("C4", 1.0, 1.0), note("C4", 0.0, 1.0), note("C#4", 2.0, 1.0)];
    let performance = play(json!({"bpm": 90, "notes": notes}), json!({})).unwrap();
    assert_eq!(keys(&performance), "0vKeyT 667^KeyT 667vKeyT 1333^KeyT 1333vShift+KeyT 2000^Shift+KeyT");
    assert_eq!((performance.timeline.duration_ms(), performance.arranged), (2000, false));
}

#[test]
fn the_octave_shift_comes_before_the_scores_own_mapping() {
    let score = json!({"bpm": 120, "octaveShift": -1, "mapping": {"Db3": "KeyA"}, "notes": [note("C#4", 0.0, 1.0)]});
    assert_eq!(keys(&play(score, json!({})).unwrap()), "0vKeyA 500^KeyA");
}

#[test]
fn a_tempo_change_acts_within_a_note() {
    let score = with("tempos", json!([{"beat": 0.5, "bpm": 60}]));
    assert_eq!(notes(&play(score, json!({})).unwrap()), "C4@0+750");
}

#[test]
fn speed_and_transpose_need_no_arranger() {
    let performance = play(with("bpm", json!(120)), json!({"speed": 2, "transpose": "+2"})).unwrap();
    assert_eq!(keys(&performance), "0vKeyY 250^KeyY");
}

#[test]
fn each_refusal_names_the_field_the_index_and_the_fix() {
    let c4 = note("C4", 0.0, 1.0);
    let many: Vec<_> = (0..4097).map(|index| note("C4", f64::from(index) / 8.0, 0.125)).collect();
    for (score, expected) in [
        (with("bpm", json!(19)), "bpm: 19 is outside 20 to 400; give"),
        (with("bpm", json!(401)), "bpm: 401 is outside"),
        (with("octaveShift", json!(5)), "octaveShift: 5 is outside -4 to 4"),
        (with("tempos", json!([{"beat": 1, "bpm": 0}])), "tempos[0].bpm: 0 is outside"),
        (with("tempos", json!([{"beat": -1, "bpm": 60}])), "tempos[0].beat: -1 is before the start"),
        (with("mapping", json!({"C#4": "KeyA", "Db4": "KeyB"})), "C#4 has two keys, KeyA and KeyB"),
        (with("mapping", json!({})), "mapping: is empty"),
        (with("mapping", json!({"D4": "KeyA"})), "notes[0].pitch: C4 is unmapped (the layout has only D4); add it"),
        (with("volume", json!(1)), "unknown field `volume`"),
        (score(&[]), "notes: is empty"),
        (score(&[note("H4", 0.0, 1.0)]), "\"H4\" is not a pitch; write C0 to B8"),
        (score(&[c4.clone(), note("C1", 0.0, 1.0)]), "notes[1].pitch: C1 is unmapped"),
        (
            score(&[note("C#4", 0.5, 1.0), c4]),
            "notes[0]: C#4 overlaps notes[1] (C4) on the physical key KeyT at 250 ms",
        ),
        (score(&[note("C4", -1.0, 1.0)]), "notes[0].beat: -1 is before the start"),
        (score(&[note("C4", 0.0, 0.0)]), "notes[0].duration: 0 is not above 0"),
        (score(&[note("C4", 0.0, 0.0009)]), "notes[0].duration: rounds to zero"),
        (score(&[note("C4", 0.0, 60.002)]), "notes[0].duration: holds for 30001 ms, over the limit of 30 s"),
        (score(&[note("C4", 1200.0, 0.002)]), "notes[0].beat: ends at 600001 ms, past the limit of 10 min"),
        (score(&[note("C4", 1e308, 1e308)]), "lasts over 4 hours"),
        (score(&many), "notes: has 4097 notes, over the limit of 4096"),
    ] {
        assert_says(&play(score, json!({})).map(|performance| performance.report).unwrap_err(), expected);
    }
    assert_eq!(play(score(&many[..4096]), json!({})).unwrap().report.notes_played, 4096);
    assert_eq!(play(score(&[note("C4", 1140.0, 60.0)]), json!({})).unwrap().timeline.duration_ms(), 600_000);
}

#[test]
fn bad_options_are_refused() {
    for (json, expected) in [
        (json!({"transpose": 49}), "transpose: 49 is outside -48 to 48"),
        (json!({"transpose": 1.5}), "a whole number of semitones or \"auto\""),
        (json!({"speed": 0}), "speed: 0 is outside 0.1 to 10"),
        (json!({"bpm": 1000}), "bpm: 1000 is outside"),
        (json!({"minGapMs": 1001}), "minGapMs: 1001 is outside 0 to 1000"),
        (json!({"startMs": 5, "endMs": 5}), "endMs: 5 is not after the start"),
        (json!({"startMs": 500}), "startMs: 500 is not before the end"),
        (json!({"tracks": []}), "tracks: is empty"),
        (json!({"minHoldMs": 40}), "minHoldMs: changes notes, but this score is played as written; set arrange: true"),
    ] {
        assert_says(&play(with("bpm", json!(120)), json).unwrap_err(), expected);
    }
}

#[test]
fn results_can_cross_threads() {
    let result = std::thread::spawn(|| read_with("a.txt", "t", json!({}))).join().unwrap();
    assert_eq!(pitches(&result.unwrap()), "C4");
}

#[test]
fn options_can_be_flattened_into_a_tools_arguments() {
    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {
        path: String,
        #[serde(flatten)]
        options: Options,
    }
    let parse = serde_json::from_str::<Arguments>;
    let Arguments { path, options: flattened } = parse(r#"{"path": "a", "transpose": -2, "speed": 2}"#).unwrap();
    assert_eq!((path.as_str(), flattened), ("a", options(json!({"transpose": "-2", "speed": 2.0}))));
    assert_says(&parse(r#"{"path": "a", "sped": 2}"#).unwrap_err().to_string(), "unknown field `sped`");
}
