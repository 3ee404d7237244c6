//! Tone.js instruments with shuffled keys, and Praat's pitch tracker on a recording.

use std::{env, fs, process::Command};

use engine::{Modifiers, Stroke};
use scores::Pitch;

use super::{sources::sample, *};

/// C2 to C7 in a scattered order, on keys with and without Shift.
fn shuffled(seed: usize) -> Vec<(Stroke, u8)> {
    let plain = "abcdefghijklmnopqrstuvwxyz1234567890".chars().filter_map(Stroke::from_char);
    let strokes = plain.clone().chain(plain.map(|stroke| Stroke { modifiers: Modifiers::SHIFT, ..stroke }));
    let mut pitches: Vec<u8> = (36..=96).collect();
    let mut state = seed;
    let mut draw = || {
        state = (state * 1103 + 12_345) % 65_537;
        (!pitches.is_empty()).then(|| pitches.swap_remove(state % pitches.len()))
    };
    strokes.map_while(|stroke| Some((stroke, draw()?))).collect()
}

/// Serves a page on which these keys play `instrument`, a JavaScript expression.
fn serve(site: &Site, keys: &[(Stroke, u8)], instrument: &str) -> String {
    site.script("/tone.js", fs::read(in_repository("node_modules/tone/build/Tone.js")).expect("run npm ci"));
    let keys: Value = keys.iter().map(|(stroke, midi)| (stroke.to_string(), json!(midi))).collect();
    let script = format!(
        "Tone.getContext().clockSource = 'timeout';
        const [keys, instrument] = [{keys}, {instrument}];
        const play = (method) => ({{code, shiftKey}}) => {{
            const midi = keys[(shiftKey ? 'Shift+' : '') + code];
            if (midi && Tone.start() && instrument.loaded !== false) instrument[method](Tone.Midi(midi).toNote());
        }};
        [onkeydown, onkeyup] = [play('triggerAttack'), play('triggerRelease')]"
    );
    site.page("/", &format!("<script src=/tone.js></script><script>{script}</script>"))
}

fn synth(wave: &str, release_s: f64) -> String {
    format!(
        "new Tone.PolySynth(Tone.Synth, {{volume: -12, oscillator: {{type: '{wave}'}}, envelope: {{release: {release_s}}}}})"
    )
}

#[track_caller]
fn expect_every_key(site: &Site, seed: usize, instrument: &str) {
    let keys = shuffled(seed);
    let tried: Vec<_> = keys.iter().map(|(stroke, _)| stroke.to_string()).chain(["Comma".into()]).collect();
    let arguments = ["--url", &serve(site, &keys, instrument), "--keys", &tried.join(","), "--shift=false"];
    let learnt = learn_at_shell(&Home::new(), &arguments);
    let mapping: scores::Mapping = keys.iter().map(|&(key, midi)| (Pitch::from_midi(midi).unwrap(), key)).collect();
    assert_eq!(mapping.len(), 61);
    assert_eq!((&learnt["mapping"], &learnt["silent"]), (&json!(mapping), &json!(["Comma"])), "{}", learnt["doubts"]);
}

#[test]
#[ignore = "needs npm ci"]
fn a_sine_synth() {
    expect_every_key(&Site::start(), 1, &(synth("sine", 0.1) + ".toDestination()"));
}

#[test]
#[ignore = "needs npm ci"]
fn a_square_synth() {
    expect_every_key(&Site::start(), 2, &(synth("square", 0.1) + ".toDestination()"));
}

#[test]
#[ignore = "needs npm ci"]
fn a_sawtooth_synth() {
    expect_every_key(&Site::start(), 3, &(synth("sawtooth", 1.0) + ".toDestination()"));
}

#[test]
#[ignore = "needs npm ci"]
fn a_synth_with_a_long_release_in_a_hall() {
    let hall = ".connect(new Tone.Reverb({decay: 3, wet: 0.5}).toDestination())";
    expect_every_key(&Site::start(), 4, &(synth("triangle", 2.0) + hall));
}

#[test]
#[ignore = "needs npm ci"]
fn a_sampler() {
    let site = Site::start();
    let serve_sample = |midi: u8| (midi.to_string(), site.file(&format!("/{midi}.wav"), "audio/wav", sample(midi)));
    let urls: Value = (36..=96).step_by(6).map(serve_sample).collect();
    expect_every_key(&site, 5, &format!("new Tone.Sampler({{urls: {urls}, release: 0.5}}).toDestination()"));
}

#[test]
#[ignore = "needs npm ci, and tests/requirements.txt for PYTHON"]
fn a_melody_played_by_ear_is_found_in_its_recording() {
    const MELODY: [u8; 12] = [60, 63, 67, 72, 70, 66, 65, 58, 49, 55, 61, 78];
    let (home, site) = (Home::new(), Site::start());
    // A quarter note of 96 ticks lasts half a second.
    let notes = MELODY.iter().flat_map(|&midi| [16, 0x90, midi, 100, 64, 0x80, midi, 0]);
    let track: Vec<u8> = notes.chain([0, 0xff, 0x2f, 0]).collect();
    let header = b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk";
    home.write("work/melody.mid", [&header[..], &(track.len() as u32).to_be_bytes(), &track].concat());
    let url = serve(&site, &shuffled(6), &(synth("sawtooth", 0.05) + ".toDestination()"));
    home.run(&["play", "melody.mid", "--url", &url, "--layout", "auto", "--record", "melody.wav"]);

    let mut tracker = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()));
    let found = tracker.arg(in_repository("tests/e2e/listening/melody.py")).arg(home.path("work/melody.wav")).output();
    let found = found.expect("PYTHON names no program");
    assert!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));
    assert_eq!(serde_json::from_slice::<Vec<u8>>(&found.stdout).unwrap(), MELODY);
}
