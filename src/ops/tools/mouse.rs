//! Clicking, hovering, dragging and scrolling.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    element::{Aimed, Named, point_in_view, word},
    session::status,
    snapshot::report,
};
use crate::{
    browser::page::{Button, Direction, Locator, Spot},
    ops::{Access, Call, Error, Operation, Reply, Result, Set},
};

#[derive(Deserialize, JsonSchema)]
pub struct Click {
    #[serde(flatten)]
    at: Aimed,
    button: Option<Button>,
    /// 1-3
    count: Option<u8>,
    /// (true, but not with x,y)
    then_snapshot: Option<bool>,
}

impl Operation for Click {
    const NAME: &str = "browser_click";
    const ABOUT: &str =
        "Click an element, or x,y in the viewport. Selectors dialog::accept and dialog::dismiss answer a dialog.";
    const SET: Set = Set::Core;
    // A dialog must be answerable while another call holds the turn.
    const ACCESS: Access = Access::Free;
    const ON_TAB: bool = true;
    const CAPTURED: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (page, snapshot) = (call.page().await?, self.then_snapshot.unwrap_or(true));
        if let Some(answer) = self.at.named.in_dialog() {
            return report(call, &page, page.answer(&answer).await?, snapshot).await;
        }
        let (button, count) = (self.button.unwrap_or_default(), self.count.unwrap_or(1));
        if !(1..=3).contains(&count) {
            return Err(Error::field("count", "give 1 to 3"));
        }
        if button == Button::Middle && !call.caller.allow_shortcuts {
            return Err(Error::Paste("the middle button, which pastes on Linux,"));
        }
        let _turn = call.turn(Access::Act).await?;
        let spot = self.at.spot(&page).await?;
        let outcome = page.click(&spot, button, count).await?;
        match (&spot, self.then_snapshot, &outcome.sentences[1..]) {
            // The status is the current tab's.
            (Spot::Point(_), None, _) if call.target.is_some() => Ok(outcome.into()),
            (Spot::Point(_), None, []) => Ok(status(call)),
            (Spot::Point(_), None, caused) => Ok(status(call).with_field("caused", &caused)),
            _ => report(call, &page, outcome, snapshot).await,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Hover {
    #[serde(flatten)]
    at: Aimed,
}

impl Operation for Hover {
    const NAME: &str = "browser_hover";
    const ABOUT: &str = "Move the mouse to an element, or to x,y.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        Ok(page.hover(&self.at.spot(&page).await?).await?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drag {
    #[serde(flatten)]
    from: Aimed,
    /// A ref or a selector
    #[serde(default, deserialize_with = "word")]
    to: Option<String>,
    to_x: Option<f64>,
    to_y: Option<f64>,
}

impl Operation for Drag {
    const NAME: &str = "browser_drag";
    const ABOUT: &str = "Drag from an element or point to another.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        let to = match (self.to, self.to_x, self.to_y) {
            (Some(to), None, None) => {
                Spot::Element(page.find(&to.parse().map_or(Locator::Selector(to), Locator::Ref)).await?)
            }
            (None, Some(x), Some(y)) => point_in_view(&page, ("toX", x), ("toY", y)).await?,
            _ => return Err(Error::field("to", "give either to, or both toX and toY")),
        };
        Ok(page.drag(&self.from.spot(&page).await?, &to).await?.into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    #[serde(flatten)]
    named: Named,
    direction: Option<Direction>,
    pixels: Option<u32>,
}

impl Operation for Scroll {
    const NAME: &str = "browser_scroll";
    const ABOUT: &str = "Scroll the page or an element's pane. No direction: bring the element into view.";
    const SET: Set = Set::Browser;
    const ACCESS: Access = Access::Act;

    async fn run(self, call: &Call) -> Result<Reply> {
        let page = call.page().await?;
        let element = self.named.find_any(&page).await?;
        let direction = self.direction.or((element.is_none() || self.pixels.is_some()).then_some(Direction::Down));
        Ok(page.scroll(element, direction, self.pixels).await?.into())
    }
}
