//! Looking at the page and clicking on it by coordinates.

use schemars::JsonSchema;
use serde::Deserialize;

use super::session::status;
use crate::ops::{Access, Call, Error, Image, Operation, Reply, Result, Set};

#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    /// Save the PNG here instead
    path: Option<String>,
}

impl Operation for Screenshot {
    const NAME: &str = "browser_screenshot";
    const ABOUT: &str = "A picture of the page. One pixel is one click coordinate.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Read;

    async fn run(self, call: &Call) -> Result<Reply> {
        let output = self.path.map(|path| call.caller.files.output("path", &path)).transpose()?;
        let tab = call.tab().await?;
        let image = Image(tab.unless_blocked(tab.screenshot()).await?);
        match output {
            Some(output) => Ok(Reply::text(output.write(&image.to_png()?)?.to_string_lossy())),
            None => Ok(Reply { text: String::new(), image: Some(image) }),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Click {
    x: f64,
    y: f64,
}

impl Operation for Click {
    const NAME: &str = "browser_click";
    const ABOUT: &str = "Click a point of the viewport.";
    const SET: Set = Set::Core;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab().await?;
        let viewport = tab.unless_blocked(tab.viewport()).await?;
        for (field, value, end) in [("x", self.x, viewport.width), ("y", self.y, viewport.height)] {
            if !(0.0..end).contains(&value) {
                return Err(Error::field(
                    field,
                    format_args!("{value} is outside the viewport; give 0 to under {end}"),
                ));
            }
        }
        tab.unless_blocked(tab.click_at(self.x, self.y)).await?;
        Ok(status(call))
    }
}
