//! Typing, choosing, pressing keys and giving files.

use schemars::JsonSchema;
use serde::Deserialize;

use super::element::Named;
use crate::{
    browser::{Answer, page},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

#[derive(Deserialize, JsonSchema)]
pub struct Type {
    #[serde(flatten)]
    named: Named,
    text: String,
    /// Then press Enter
    #[serde(default)]
    submit: bool,
}

impl Operation for Type {
    const NAME: &str = "browser_type";
    const ABOUT: &str = "Replace a field's content, and check that it took. No element: send keys to the focus.";
    const SET: Set = Set::Browser;
    // A dialog must be answerable while another call holds the turn.
    const ACCESS: Access = Access::Free;
    const CAPTURED: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        match self.named.in_dialog() {
            Some(Answer::Field(field)) => page.tab().fill_dialog(&field, self.text)?,
            Some(_) => return Err(Error::field("selector", "that is a button of the dialog; use browser_click")),
            None => {
                let _turn = call.turn(Access::Act).await?;
                if let Some(element) = self.named.find_any(&page).await? {
                    return Ok(page.fill(&element, &self.text, self.submit).await?.into());
                }
                let text = self.text.replace("\r\n", "\n");
                let presses: Vec<_> = text.chars().chain(self.submit.then_some('\n')).map(page::Press::from).collect();
                return Ok(page.press(&presses, format!("Pressed {} keys.", presses.len())).await?.into());
            }
        }
        if self.submit {
            return Ok(page.answer(&Answer::Accept).await?.into());
        }
        Ok(Reply::text("Typed into the dialog; dialog::accept sends it."))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Select {
    #[serde(flatten)]
    named: Named,
    values: Vec<String>,
}

impl Operation for Select {
    const NAME: &str = "browser_select";
    const ABOUT: &str = "Choose options of a <select> by value or label.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;
    const CAPTURED: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        Ok(page.choose(&self.named.find(&page).await?, &self.values).await?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Press {
    key: String,
}

impl Operation for Press {
    const NAME: &str = "browser_press";
    const ABOUT: &str = "Press and release a key: Enter, a, Control+a.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let press: page::Press = self.key.parse().map_err(|problem| Error::field("key", problem))?;
        if press.pastes() && !call.caller.allow_shortcuts {
            return Err(Error::Paste("pasting"));
        }
        Ok(call.page().await?.press(&[press], format!("Pressed {}.", self.key)).await?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    #[serde(flatten)]
    named: Named,
    paths: Vec<String>,
}

impl Operation for Upload {
    const NAME: &str = "browser_upload";
    const ABOUT: &str = "Give files to a file input, or to the button that asks for them.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let files = self.paths.iter().map(|path| call.caller.files.input("paths", path)).collect::<Result<Vec<_>>>()?;
        if files.is_empty() {
            return Err(Error::field("paths", "name at least one file"));
        }
        let page = call.page().await?;
        Ok(page.upload(&self.named.find(&page).await?, &files).await?.into())
    }
}
