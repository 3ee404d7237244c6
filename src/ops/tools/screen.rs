//! Pictures of the page, and the size of its viewport.

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{element::Named, off_the_runtime};
use crate::{
    browser::{
        self,
        page::{Area, Page, Screen},
    },
    ops::{Access, Call, Error, Image, Operation, Reply, Result, Set, files::Output},
};

const LONGEST_SIDE: u32 = 8192;

/// Takes a picture, and gives it up if the page holds a secret before or after.
async fn unless_exposed(
    page: &Page,
    what: &'static str,
    picture: impl Future<Output = browser::Result<String>>,
) -> Result<String> {
    let check = || async { if page.exposure().await?.forbids_pictures() { Err(Error::Exposed(what)) } else { Ok(()) } };
    check().await?;
    let picture = picture.await?;
    check().await.map(|()| picture)
}

/// Writes a file that the browser gave in base64, and replies with its path.
async fn save(output: Output, base64: String) -> Result<Reply> {
    let write = move || output.write(&BASE64_STANDARD.decode(base64).map_err(std::io::Error::other)?);
    Ok(Reply::text(off_the_runtime(write).await??.to_string_lossy()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    #[serde(default)]
    full_page: bool,
    #[serde(flatten)]
    named: Named,
    /// Save the PNG here instead
    path: Option<String>,
}

impl Operation for Screenshot {
    const NAME: &str = "browser_screenshot";
    const ABOUT: &str = "A picture of the page or an element. One pixel is one click coordinate.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Read;
    const ON_TAB: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let output = self.path.map(|path| call.caller.files.output("path", &path)).transpose()?;
        let page = call.page().await?;
        let area = match (self.named.find_any(&page).await?, self.full_page) {
            (Some(_), true) => return Err(Error::field("fullPage", "give it or an element, not both")),
            (Some(element), false) => Area::Element(element),
            (None, true) => Area::WholePage,
            (None, false) => Area::View,
        };
        // Scrolling to the element must not come between another call's aim and its click.
        let _turn = if let Area::Element(_) = area { Some(call.host.turn.lock().await) } else { None };
        let picture = unless_exposed(&page, "a screenshot", page.screenshot(&area)).await?;
        match output {
            Some(output) => save(output, picture).await,
            None => Ok(Reply { text: String::new(), image: Some(Image(picture)) }),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Pdf {
    path: String,
}

impl Operation for Pdf {
    const NAME: &str = "browser_pdf";
    const ABOUT: &str = "Save the page as a PDF.";
    const SET: Set = Set::Browser;
    // Printing stops the page for as long as it takes.
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (output, page) = (call.caller.files.output("path", &self.path)?, call.page().await?);
        save(output, unless_exposed(&page, "a PDF", page.pdf()).await?).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    width: Option<u32>,
    height: Option<u32>,
    device_scale_factor: Option<f64>,
    mobile: Option<bool>,
    #[serde(default)]
    reset: bool,
}

impl Operation for Viewport {
    const NAME: &str = "browser_viewport";
    const ABOUT: &str = "Get, set or reset the viewport's size.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Free;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (page, screen) = (call.page().await?, self.screen()?);
        if self.reset || screen.is_some() {
            let _turn = call.turn(Access::Act).await?;
            page.resize(screen).await?;
        }
        let view = page.viewport().await?;
        Ok(Reply::json(
            &json!({"width": view.width as u32, "height": view.height as u32, "deviceScaleFactor": view.density}),
        ))
    }
}

impl Viewport {
    fn screen(&self) -> Result<Option<Screen>> {
        if let Viewport { width: None, height: None, device_scale_factor: None, mobile: None, .. } = self {
            return Ok(None);
        }
        let side = |field, length: Option<u32>| {
            let fitting = length.filter(|length| (1..=LONGEST_SIDE).contains(length));
            fitting.ok_or_else(|| Error::field(field, format_args!("give 1 to {LONGEST_SIDE}")))
        };
        if self.reset {
            return Err(Error::field("reset", "give it or a size, not both"));
        }
        if self.device_scale_factor.is_some_and(|factor| !(0.5..=4.0).contains(&factor)) {
            return Err(Error::field("deviceScaleFactor", "give 0.5 to 4"));
        }
        Ok(Some(Screen {
            width: side("width", self.width)?,
            height: side("height", self.height)?,
            device_scale_factor: self.device_scale_factor.unwrap_or_default(),
            mobile: self.mobile.unwrap_or_default(),
        }))
    }
}
