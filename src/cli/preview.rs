//! `preview`: the dry run of a score.

use std::{fmt::Write, process::ExitCode};

use clap::{Arg, ArgMatches, Command};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Outcome, Settings, flags, terminal, tools};
use crate::ops::{Failure, Output, Reply};

pub const NAME: &str = "preview";
const PICTURE: &str = "picture";

pub fn command() -> Command {
    Command::new(NAME).about("Say how a score would be played, without starting a browser").defer(|command| {
        let own = ["score", "path", "text", "offset", "limit", PICTURE];
        command
            .arg(file().required(true))
            .arg(picture("Write a piano roll to this PNG file"))
            .args(flags::of(flags::entry("score_preview"), &own))
    })
}

/// The score to read.
pub fn file() -> Arg {
    let help = "A MIDI, MusicXML, ABC, letter sheet or JSON file, or the name of a bundled piece";
    flags::value("path", &json!({"type": "string"})).value_name("FILE").help(help)
}

/// The flag that names a file for the reply's picture.
pub fn picture(help: &'static str) -> Arg {
    Arg::new(PICTURE).long(PICTURE).value_name("OUT").help(help)
}

/// The file that [`picture`] names, if it was given.
pub fn picture_file(matches: &ArgMatches) -> Result<Option<Output>, Failure> {
    matches.get_one::<String>(PICTURE).map(|path| tools::output("--picture", path)).transpose()
}

/// Writes the reply's picture to that file.
pub fn save_picture(file: Option<Output>, reply: &Reply) -> Result<(), Failure> {
    match (file, &reply.image) {
        (Some(file), Some(image)) => _ = file.write(&image.to_png()?)?,
        (Some(_), None) => eprintln!("Note: no picture was written, since there is nothing to draw."),
        (None, _) => {}
    }
    Ok(())
}

pub async fn run(settings: &Settings, matches: &ArgMatches) -> Outcome {
    let mut arguments = flags::arguments(matches);
    let picture = picture_file(matches)?;
    arguments.insert(PICTURE.into(), picture.is_some().into());
    if !settings.json && !arguments.contains_key("changes") {
        arguments.insert("limit".into(), 0.into());
    }
    let reply = settings.browserless()?.call("score_preview", arguments.into()).await?;
    save_picture(picture, &reply)?;
    if settings.json {
        terminal::print(&reply.text)?;
    } else {
        terminal::print(&serde_json::from_str::<Summary>(&reply.text).map_err(std::io::Error::from)?.describe())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What `score_preview` says of a piece.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    title: Option<String>,
    duration_ms: u32,
    events_total: usize,
    report: Report,
    #[serde(default)]
    changes: Vec<Change>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    notes_read: usize,
    notes_played: usize,
    transposed_by: i32,
    #[serde(default)]
    percussion_left_out: usize,
    /// How many notes had each kind of change.
    #[serde(flatten)]
    counts: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    at_ms: u32,
    kind: String,
    pitch: String,
    detail: String,
}

impl Summary {
    pub fn describe(&self) -> String {
        let Report { notes_read, notes_played, transposed_by, percussion_left_out, counts } = &self.report;
        let mut text = self.title.as_ref().map_or_else(String::new, |title| format!("{title}\n"));
        let length = terminal::clock(self.duration_ms);
        let _ =
            writeln!(text, "{length}, {notes_played} of {notes_read} notes played, {} key events", self.events_total);
        let counted = counts.iter().filter(|&(_, count)| count != 0).map(|(kind, count)| format!("{count} {kind}"));
        let transposed = (*transposed_by != 0).then(|| format!("transposed by {transposed_by:+}"));
        let drums = (*percussion_left_out > 0).then(|| format!("{percussion_left_out} drum hits left out"));
        let changes: Vec<_> = transposed.into_iter().chain(counted).chain(drums).collect();
        if !changes.is_empty() {
            let _ = writeln!(text, "Arranged: {}", changes.join(", "));
        }
        for Change { at_ms, kind, pitch, detail } in &self.changes {
            let _ = writeln!(text, "{}.{:03}  {pitch:4} {kind:10} {detail}", terminal::clock(*at_ms), at_ms % 1000);
        }
        text
    }
}
