//! Every operation as a command of its own name.

use std::{collections::BTreeSet, fs, path::PathBuf, process::ExitCode};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::{Value, json};

use super::{Outcome, Settings, flags, shorthand, terminal};
use crate::ops::{Arguments, Failure, Reply, catalog};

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
            let file =
                Arg::new(PICTURE_FILE).long(PICTURE_FILE).value_name("FILE").value_parser(value_parser!(PathBuf));
            command.args(flags::of(entry, &[])).args(draws.then(|| file.help("Where to write the picture")))
        })
    })
}

pub async fn run(settings: &Settings, name: &str, matches: &ArgMatches) -> Outcome {
    let reply = call(settings, name, flags::arguments(matches)).await?;
    match (&reply.image, matches.try_get_one::<PathBuf>(PICTURE_FILE)) {
        (None, _) => {}
        (Some(image), Ok(Some(file))) => fs::write(file, image.to_png()?)?,
        (Some(_), Ok(None)) => return Err(Failure("the reply has a picture; name a file for it with --output".into())),
        (Some(_), Err(_)) => return Err(Failure("the reply is a picture; name a file for it with --path".into())),
    }
    print(settings, &reply.text)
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
