//! Reading and arranging a 100,000-note MIDI file, against mido only reading it. `PYTHON` must have mido.

#[path = "../tests/scores/python.rs"]
mod python;
#[path = "../tests/scores/smf.rs"]
mod smf;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use scores::{Options, Source, compile};

const NOTES: usize = 100_000;
const RUNS: usize = 5;

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

fn write(notes: usize) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("dense-{notes}.mid"));
    fs::write(&path, smf::dense(notes)).unwrap();
    path
}

/// From the file on disk to the timeline.
fn our_seconds(path: &Path) -> f64 {
    let run = |_| {
        let start = Instant::now();
        let bytes = fs::read(path).unwrap();
        let performance = compile(Source::File { name: "dense.mid", bytes: &bytes }, None, &Options::default());
        assert!(performance.unwrap().report.notes_played > 0);
        start.elapsed().as_secs_f64()
    };
    median((0..RUNS).map(run).collect())
}

/// Of this whole process, so the making of the file counts too.
fn peak_memory() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().to_owned())
}

fn main() {
    let (small, large) = (write(NOTES / 10), write(NOTES));
    let (tenth, ours) = (our_seconds(&small), our_seconds(&large));
    let mido = median(python::ask("mido-seconds", &vec![large; RUNS]));
    println!("{NOTES} notes, median of {RUNS} runs");
    println!("read and arranged: {:.1} ms, {:.1} times a tenth of the notes", ours * 1e3, ours / tenth);
    println!("read by mido:      {:.1} ms, {:.1} times as long", mido * 1e3, mido / ours);
    println!("peak memory:       {}", peak_memory().as_deref().unwrap_or("not measured on this system"));
}
