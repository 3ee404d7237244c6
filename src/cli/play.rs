//! `play`: a score in a window, with a progress bar and a timing report.

mod transport;

use std::{fmt::Write, process::ExitCode, time::Duration};

use clap::{ArgMatches, Command};
use engine::{RunState, RunStatus, drift::Figures};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde_json::{Value, json};
use transport::{Intent, Transport};

use super::{Outcome, Settings, ask, flags, preview, terminal};
use crate::{
    gateway::Gateway,
    ops::{Arguments, Failure},
    system,
};

pub const NAME: &str = "play";
const REDRAW: Duration = Duration::from_millis(200);
/// The last chord rings for this long before the window closes.
const RING_OUT: Duration = Duration::from_millis(800);
/// What a shell expects of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub fn command() -> Command {
    Command::new(NAME).about("Play a score in a window; with no FILE, a bundled piece").defer(|command| {
        let url = flags::value("url", &json!({"type": "string"})).long("url").value_name("URL");
        command
            .arg(preview::file().default_value(scores::pieces::DEFAULT))
            .arg(url.help("The instrument's page; default the built-in piano"))
            .arg(preview::picture("Write a drift plot to this PNG file"))
            .args(flags::of(flags::entry("score_start"), &["score", "path", "text", "captureTiming", "wait"]))
            .after_help(transport::KEYS)
    })
}

pub async fn run(settings: &Settings, matches: &ArgMatches) -> Outcome {
    let terminated = system::termination()?;
    let gateway = settings.staying()?;
    let outcome = tokio::select! {
        outcome = perform(&gateway, settings, matches) => outcome,
        () = terminated => Ok(INTERRUPTED.into()),
    };
    gateway.leave().await;
    outcome
}

#[derive(Deserialize)]
struct Opened {
    note: Option<String>,
}

#[derive(Deserialize)]
struct Timing {
    mismatch: Option<String>,
    #[serde(flatten)]
    figures: Figures,
}

async fn perform(gateway: &Gateway, settings: &Settings, matches: &ArgMatches) -> Outcome {
    let mut arguments = flags::arguments(matches);
    let url = arguments.remove("url");
    // A bad score is refused before any window opens.
    let summary: preview::Summary = ask(gateway, "score_preview", preview_of(&arguments)).await?;
    if !settings.json {
        terminal::print(&summary.describe())?;
    }
    if let Opened { note: Some(note) } = ask(gateway, "browser_open", json!({"url": url})).await? {
        eprintln!("Note: {note}.");
    }
    arguments.insert("captureTiming".into(), true.into());
    gateway.call("score_start", arguments.into()).await?;
    let run = follow(gateway).await?;

    let reply = gateway.call("timing_read", json!({"limit": 0, "picture": preview::wants_picture(matches)})).await?;
    preview::save_picture(matches, &reply)?;
    let timing: Value = serde_json::from_str(&reply.text).map_err(std::io::Error::from)?;
    let described = || Timing::deserialize(&timing).map(|timing| describe(&run, &timing)).map_err(std::io::Error::from);
    terminal::print(&if settings.json { json!({"run": run, "timing": timing}).to_string() } else { described()? })?;
    match run.status {
        RunState::Failed => Err(Failure(run.error.unwrap_or_default())),
        RunState::Stopped => Ok(INTERRUPTED.into()),
        _ => {
            tokio::time::sleep(RING_OUT).await;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// The arguments of `score_start` that `score_preview` shares, asking for the summary alone.
fn preview_of(arguments: &Arguments) -> Value {
    let fields = flags::entry("score_preview").fields();
    let shared = fields.filter_map(|(name, _)| Some((name.clone(), arguments.get(name)?.clone())));
    shared.chain([("limit".into(), 0.into())]).collect()
}

/// Shows the run's progress and obeys the terminal's keys until the run ends.
async fn follow(gateway: &Gateway) -> Result<RunStatus, Failure> {
    let style = ProgressStyle::with_template("{prefix} {wide_bar:.cyan/blue} {msg}").expect("the template is constant");
    let bar = ProgressBar::no_length().with_style(style);
    let mut transport = Transport::open();
    loop {
        let status: engine::Status = ask(gateway, "browser_status", Value::Null).await?;
        let run = status.run.ok_or_else(|| Failure("the browser was stopped".into()))?;
        if !run.status.is_active() {
            bar.finish_and_clear();
            return Ok(run);
        }
        bar.set_length(run.duration_ms.into());
        bar.set_position(run.position_ms.into());
        bar.set_prefix(format!("{} / {}", terminal::clock(run.position_ms), terminal::clock(run.duration_ms)));
        bar.set_message(if run.status == RunState::Paused { "paused".into() } else { format!("{:.2}x ", run.speed) });
        // The run may end under a key, and the next look at the status will say so.
        let _ = match tokio::time::timeout(REDRAW, transport.next(&run)).await {
            Ok(Intent::Control(control)) => gateway.call("sequence_control", control).await,
            Ok(Intent::Stop) => gateway.call("sequence_stop", Value::Null).await,
            Err(_) => continue,
        };
    }
}

fn describe(run: &RunStatus, Timing { mismatch, figures }: &Timing) -> String {
    let RunStatus { events_completed, events_total, elapsed_ms, stalls, .. } = run;
    let mut text = format!(
        "Played {events_completed} of {events_total} events in {:.1} s, with {stalls} stalls.\n",
        elapsed_ms / 1e3
    );
    let rows = [
        (
            "late at the write",
            Some(run.dispatch_start_late_ms.p50),
            Some(run.dispatch_start_late_ms.p95),
            Some(run.max_dispatch_start_late_ms),
        ),
        (
            "chord spread at the page",
            figures.chord_spread_p50_ms,
            figures.chord_spread_p95_ms,
            figures.max_chord_spread_ms,
        ),
        ("jitter at the page", figures.jitter_p50_ms, figures.jitter_p95_ms, None),
        ("error at the page", figures.median_absolute_error_ms, None, figures.max_absolute_error_ms),
    ];
    let _ = writeln!(text, "{:26}{:>8}{:>8}{:>8}", "Timing (ms)", "p50", "p95", "max");
    for (label, p50, p95, max) in rows.into_iter().filter(|(_, p50, ..)| p50.is_some()) {
        let [p50, p95, max] = [p50, p95, max].map(|figure| figure.map_or("-".into(), |ms| format!("{ms:.3}")));
        let _ = writeln!(text, "  {label:24}{p50:>8}{p95:>8}{max:>8}");
    }
    if let Some(mismatch) = mismatch {
        let _ = writeln!(text, "No figures from the page ({mismatch}).");
    }
    text
}
