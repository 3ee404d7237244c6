//! Text fields, lists and file inputs.

use std::path::PathBuf;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::{super::remote::Evaluated, Button, Element, OBJECTS, Outcome, Page, Press, Spot, World};
use crate::browser::{Error, Result, Unfit};

#[derive(Deserialize)]
struct Typing {
    what: String,
    /// False if the value has been set instead.
    insert: bool,
    password: bool,
}

impl Page {
    /// Replaces a field's content, checks that it took, and with `submit` presses Enter.
    pub async fn fill(&self, Element { frame, handle }: &Element, text: &str, submit: bool) -> Result<Outcome> {
        self.tab.ready_for_keys().await?;
        let mut did = "Typed into the field.".to_owned();
        let fill = async {
            let Typing { what, insert, password } = self.ask(frame, "beginTyping", json!([handle, text])).await?;
            if password {
                self.browser.passwords.note(text);
            }
            if insert {
                // On the frame's own session, since the browser hears of a change of focus only later.
                self.call::<IgnoredAny>(frame, "Input.insertText", json!({"text": text})).await?;
            }
            match self.ask(frame, "checkTyped", json!([handle, text])).await {
                // The page took the text and moved on, as a field for a one-time code does.
                Err(Error::Unfit(Unfit::Gone) | Error::Protocol(_)) if !submit => {}
                checked => checked?,
            }
            did = format!("Typed into {what}{}.", if submit { " and pressed Enter" } else { "" });
            if submit {
                self.send_presses(&[Press::from('\n')]).await?;
            }
            Ok(())
        };
        let mut outcome = self.act(frame, String::new(), fill).await?;
        outcome.sentences[0] = did;
        Ok(outcome)
    }

    /// Chooses options of a `<select>` by value or label.
    pub async fn choose(&self, Element { frame, handle }: &Element, values: &[String]) -> Result<Outcome> {
        let mut what = "the option".to_owned();
        let choose = async { self.ask(frame, "choose", json!([handle, values])).await.map(|named| what = named) };
        let mut outcome = self.act(frame, String::new(), choose).await?;
        outcome.sentences[0] = format!("Selected {what}.");
        Ok(outcome)
    }

    /// Gives files to a file input, or to the chooser that a click on the element opens.
    pub async fn upload(&self, element: &Element, files: &[PathBuf]) -> Result<Outcome> {
        let Element { frame, handle } = element;
        let (session, mut params) = match self.ask(frame, "fileInput", json!([handle, files.len()])).await? {
            Some::<u64>(input) => {
                let params = json!({
                    "functionDeclaration": "(handle) => invoke.elementOf(handle)",
                    "uniqueContextId": frame.context_id(World::Ours)?,
                    "arguments": [{"value": input}],
                    "objectGroup": OBJECTS,
                });
                let input = self.call::<Evaluated>(frame, "Runtime.callFunctionOn", params).await?.into_result()?;
                (frame.session.clone(), json!({"objectId": input.object_id}))
            }
            None => {
                self.click(&Spot::Element(element.clone()), Button::Left, 1).await?;
                let (session, node) = self.tab.state.lock().file_chooser.take().ok_or(Error::NoFileChooser)?;
                (session, json!({"backendNodeId": node}))
            }
        };
        params["files"] = files.iter().map(|file| file.to_string_lossy()).collect();
        let upload = async { Ok(session.run("DOM.setFileInputFiles", params).await?) };
        self.act(frame, format!("Gave the page {} file(s).", files.len()), upload).await
    }
}
