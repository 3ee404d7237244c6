//! Learning an instrument by ear, and saving its layout.

use std::{io, path::PathBuf};

use engine::{Key, Stroke};
use schemars::JsonSchema;
use scores::Layout;
use serde::Deserialize;

use crate::{
    listening::{
        Ear,
        learning::{self, Lesson},
    },
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
    store,
};

#[derive(Deserialize, JsonSchema)]
pub struct Learn {
    /// Default: letters, digits, punctuation
    keys: Option<Vec<Stroke>>,
    /// Also with Shift (true)
    shift: Option<bool>,
    /// Save as this layout
    name: Option<String>,
}

impl Operation for Learn {
    const NAME: &str = "instrument_learn";
    const ABOUT: &str = "Press each key and listen, to find the page's mapping. Takes 30 s or more.";
    const SET: Set = Set::Keyboard;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let file = self.name.as_deref().map(layout_file).transpose()?;
        self.keys.as_deref().map(|keys| check_keys(call, keys)).transpose()?;
        let lesson = Lesson::new(self.keys, self.shift.unwrap_or(true));

        let turn = call.turn(Access::Act).await?;
        let (tab, keys) = (call.take_keyboard().await?, call.host.keys());
        call.host.end_take().await;
        let ear = Ear::open(keys, &tab, learning::POLL).await?;
        let rest = keys.prepare(&tab, learning::rest(), false).await;
        call.check_not_stopped()?;
        let run = keys.start(rest)?;
        drop(turn);
        let mut learnt = lesson.learn(ear, tab, run, &*call.progress).await.map_err(io::Error::other)?;

        if let Some(file) = file {
            let layout = learnt.layout().map_err(|why| Error::field("name", why))?;
            store::stage(&file, layout.to_json().as_bytes())?.persist(&file).map_err(io::Error::from)?;
            learnt.saved = Some(file.display().to_string());
        }
        Ok(Reply::json(&learnt))
    }
}

fn layout_file(name: &str) -> Result<PathBuf> {
    if Layout::preset(name).is_some() || name == learning::AUTO {
        return Err(Error::field("name", format_args!("{name:?} is built in; choose another name")));
    }
    Ok(store::layout_file(&name.parse().map_err(|not_a_name| Error::field("name", not_a_name))?)?)
}

fn check_keys(call: &Call, keys: &[Stroke]) -> Result<()> {
    const MOST: usize = 2 * Key::COUNT;
    if !(1..=MOST).contains(&keys.len()) {
        return Err(Error::field("keys", format_args!("give 1-{MOST} keys, or leave it out for the usual ones")));
    }
    for (index, &stroke) in keys.iter().enumerate() {
        call.caller.shortcuts().check(stroke).map_err(|problem| problem.at(format!("keys[{index}]")))?;
    }
    Ok(())
}
