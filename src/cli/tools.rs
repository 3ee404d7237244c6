//! Every operation as a command of its own name.

use std::{collections::BTreeSet, process::ExitCode};

use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};

use super::{Outcome, Settings, flags, shorthand, terminal};
use crate::ops::{Arguments, Failure, Files, Output, Reply, catalog};

const PICTURE_FILE: &str = "output";

pub fn commands() -> impl Iterator<Item = Command> {
    catalog::all().iter().filter(|entry| shorthand::find(entry.name).is_none()).map(|entry| {
        let short = entry.name.strip_prefix("browser_").filter(|short| shorthand::find(short).is_none());
        let aliases = [entry.name].into_iter().chain(short).flat_map(|name| [name.into(), name.replace('_', "-")]);
        let aliases: BTreeSet<String> = aliases.filter(|alias| alias != entry.name).collect();
        // Only the command that is run pays for its schema.
        Command::new(entry.name).about(entry.about).aliases(aliases).defer(|command| {
            let entry = flags::entry(command.get_name());
            let draws = entry.fields().any(|(name, _)| name == "picture");
            let file = Arg::new(PICTURE_FILE).long(PICTURE_FILE).value_name("FILE");
            command.args(flags::of(entry, &[])).args(draws.then(|| file.help("Where to write the picture")))
        })
    })
}

pub async fn run(settings: &Settings, name: &str, matches: &ArgMatches) -> Outcome {
    let file = matches.try_get_one::<String>(PICTURE_FILE);
    let output = file.as_ref().ok().copied().flatten().map(|path| output("--output", path)).transpose()?;
    let reply = call(settings, name, flags::arguments(matches)).await?;
    match (&reply.image, output) {
        (None, _) => {}
        (Some(image), Some(output)) => _ = output.write(&image.to_png()?)?,
        (Some(_), None) => {
            let flag = if file.is_ok() { "--output" } else { "--path" };
            return Err(Failure(format!("the reply has a picture; name a file for it with {flag}")));
        }
    }
    print(settings, &reply.text)
}

/// A file that a command will write. Ask first, so that a bad path is refused before any work is done.
pub fn output(argument: &'static str, path: &str) -> Result<Output, Failure> {
    Ok(Files::unconfined()?.output(argument, path)?)
}

/// Runs an operation on the shared browser.
pub async fn call(settings: &Settings, name: &str, arguments: Arguments) -> Result<Reply, Failure> {
    settings.passing()?.call(name, arguments.into()).await
}

/// Prints a reply bare, or with `--json` as JSON if it is not that already.
pub fn print(settings: &Settings, text: &str) -> Outcome {
    let is_json = || serde_json::from_str::<Value>(text).is_ok();
    terminal::print(&if settings.json && !is_json() { json!({"text": text}).to_string() } else { text.into() })?;
    Ok(ExitCode::SUCCESS)
}
