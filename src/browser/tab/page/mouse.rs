//! The mouse: clicking, hovering, dragging and scrolling.

use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::{Element, Frame, Outcome, Page, TOOL_PATIENCE};
use crate::{
    browser::{Error, Result},
    cdp::Session,
};

/// A point of a viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Where the mouse is to go.
pub enum Spot {
    Element(Element),
    Point(Point),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Deserialize)]
pub(super) struct Aim {
    pub point: Point,
    pub what: String,
}

/// Keeps something of the system's from opening until it is dropped, since no tool could work or close that.
pub(super) struct Intercepting<'a>(&'a Session, &'static str);

impl<'a> Intercepting<'a> {
    pub fn with(session: &'a Session, method: &'static str) -> Intercepting<'a> {
        session.send(method, json!({"enabled": true}));
        Intercepting(session, method)
    }
}

impl Drop for Intercepting<'_> {
    fn drop(&mut self) {
        self.0.send(self.1, json!({"enabled": false}));
    }
}

impl Page {
    /// Sends one mouse event at once. `held` is the button that it is about, and how many clicks in a row.
    pub(super) fn mouse(
        &self,
        kind: &str,
        at: Point,
        held: Option<(Button, u8)>,
    ) -> impl Future<Output = Result<()>> + use<> {
        let mut params = json!({"type": kind, "x": at.x, "y": at.y});
        if let Some((button, count)) = held {
            let buttons = if kind == "mouseReleased" { 0 } else { 1 << button as u8 };
            (params["button"], params["buttons"], params["clickCount"]) = (json!(button), buttons.into(), count.into());
        }
        let sent = self.tab.session.run("Input.dispatchMouseEvent", params);
        async { Ok(sent.await?) }
    }

    pub(super) async fn frame_at(&self, spot: &Spot) -> Result<Frame> {
        match spot {
            Spot::Element(element) => Ok(element.frame.clone()),
            Spot::Point(_) => self.main().await,
        }
    }

    /// Turns a point of a frame into one of the tab. With `reachable`, nothing may cover it on the way.
    pub(super) async fn lift(&self, frame: &Frame, mut point: Point, reachable: bool) -> Result<Point> {
        let mut child = frame.clone();
        while let Some(parent) = self.parent_of(&child) {
            self.survey_owner(&parent, &child).await?;
            if reachable {
                self.survey_roots(&parent).await?;
            }
            point = self.ask(&parent, "liftPoint", json!([child.id, point, reachable])).await?;
            child = parent;
        }
        Ok(point)
    }

    pub(super) async fn aim_once(&self, spot: &Spot, purpose: &str) -> Result<Aim> {
        match spot {
            Spot::Point(point) => Ok(Aim { point: *point, what: format!("{}, {}", point.x, point.y) }),
            Spot::Element(Element { frame, handle }) => {
                let Aim { point, what } = self.ask(frame, "aim", json!([handle, purpose])).await?;
                Ok(Aim { point: self.lift(frame, point, true).await?, what })
            }
        }
    }

    /// Brings a spot into view, and gives a point at which the mouse will reach it.
    pub(super) async fn aim(&self, spot: &Spot, purpose: &str) -> Result<Aim> {
        let Spot::Element(Element { frame, handle }) = spot else { return self.aim_once(spot, purpose).await };
        if self.tab.frames().iter().all(|frame| frame.session.id() == self.tab.session.id()) {
            return self.aim_once(spot, purpose).await;
        }
        // The browser picks the process for a mouse event by the latest picture, which a scroll has yet to reach.
        let arrive = async {
            loop {
                let aim = self.aim_once(spot, purpose).await?;
                self.tab.unless_blocked(self.mouse("mouseMoved", aim.point, None)).await?;
                if self.ask(frame, "isHovered", json!([handle])).await? {
                    return Ok(aim);
                }
            }
        };
        timeout(TOOL_PATIENCE, arrive).await.map_err(|_| Error::Timeout("the mouse to reach the element"))?
    }

    /// Moves the mouse to a spot and clicks `count` times.
    pub async fn click(&self, spot: &Spot, button: Button, count: u8) -> Result<Outcome> {
        let frame = self.frame_at(spot).await?;
        let _no_chooser = Intercepting::with(&frame.session, "Page.setInterceptFileChooserDialog");
        let Aim { point, what } = self.aim(spot, "click").await?;
        let click = async {
            let mut events = vec![self.mouse("mouseMoved", point, None)];
            for nth in 1..=count {
                events
                    .extend(["mousePressed", "mouseReleased"].map(|kind| self.mouse(kind, point, Some((button, nth)))));
            }
            try_join_all(events).await.map(drop)
        };
        self.act(&frame, format!("Clicked {what}."), click).await
    }

    /// Moves the mouse to a spot.
    pub async fn hover(&self, spot: &Spot) -> Result<Outcome> {
        let Aim { point, what } = self.aim(spot, "hover").await?;
        let hover = async { self.mouse("mouseMoved", point, None).await };
        self.act(&self.frame_at(spot).await?, format!("The mouse is over {what}."), hover).await
    }

    /// Scrolls the pane around an element, or the page. With no direction it brings the element into view.
    pub async fn scroll(
        &self,
        element: Option<Element>,
        direction: Option<Direction>,
        pixels: Option<u32>,
    ) -> Result<Outcome> {
        let (frame, handle) = match element {
            Some(Element { frame, handle }) => (frame, Some(handle)),
            None => (self.main().await?, None),
        };
        let (at, end): (f64, f64) = self.ask(&frame, "scroll", json!([handle, direction, pixels])).await?;
        self.act(&frame, format!("Scrolled to {at} of {end} px."), async { Ok(()) }).await
    }
}
