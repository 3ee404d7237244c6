//! Dragging, both for pages that follow the mouse and for those that use HTML drag and drop.

use std::time::Duration;

use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Button, Frame, Outcome, Page, Point, Spot, TOOL_PATIENCE,
    mouse::{Aim, Intercepting},
};
use crate::{browser::Result, cdp::Session};

/// Pages start a drag only after a few moves, and take a drop only after two over its target.
const STEPS: u32 = 5;
/// A move of this many pixels is no longer a click.
const THRESHOLD: f64 = 5.0;
const END_PATIENCE: Duration = Duration::from_secs(1);
const HELD: Option<(Button, u8)> = Some((Button::Left, 1));

/// Lets go of the button where it was pressed, if the drag fails or is cancelled before it can do so itself.
struct Pressed<'a>(Option<&'a Session>, Point);

impl Drop for Pressed<'_> {
    fn drop(&mut self) {
        let Pressed(Some(session), Point { x, y }) = *self else { return };
        session.send("Input.dispatchMouseEvent", json!({"type": "mouseReleased", "x": x, "y": y, "button": "left"}));
    }
}

impl Page {
    /// Presses at one spot, moves, and lets go at another.
    pub async fn drag(&self, from: &Spot, to: &Spot) -> Result<Outcome> {
        let (frame, target) = (self.frame_at(from).await?, self.aim_once(to, "drop").await?.what);
        let Aim { point: start, what } = self.aim(from, "hover").await?;
        // Left to itself, the browser may hand an HTML drag to the system, which follows only the real mouse.
        let _no_system_drag = Intercepting::with(&self.tab.session, "Input.setInterceptDrags");
        let drag = async {
            let mut pressed = Pressed(Some(&self.tab.session), start);
            let (mut at, cargo) = self.pick_up(&frame, start).await?;
            let carried = self.carry(&mut at, to, cargo.as_ref()).await;
            pressed.0 = None;
            let let_go = match &cargo {
                Some(cargo) => self.drag_event(if carried.is_ok() { "drop" } else { "dragCancel" }, at, cargo).await,
                None => self.mouse("mouseReleased", at, HELD).await,
            };
            if cargo.is_some() {
                // The end reaches the page later, and would undo the next press. A source that is gone hears none.
                let _ = timeout(END_PATIENCE, self.ask::<()>(&frame, "awaitDragEnd", json!([]))).await;
            }
            carried.and(let_go)
        };
        self.act(&frame, format!("Dragged {what} to {target}."), drag).await
    }

    /// Presses and moves a little. Returns where the mouse is, and the data of the HTML drag if one began.
    async fn pick_up(&self, frame: &Frame, start: Point) -> Result<(Point, Option<Value>)> {
        self.tab.state.lock().cargo = None;
        self.ask::<()>(frame, "watchForDrag", json!([])).await?;
        let at = Point { x: start.x + THRESHOLD, y: start.y + THRESHOLD };
        let events = [("mouseMoved", start, None), ("mousePressed", start, HELD), ("mouseMoved", at, HELD)];
        try_join_all(events.map(|(kind, at, held)| self.mouse(kind, at, held))).await?;
        if !self.ask::<bool>(frame, "hasDragBegun", json!([])).await? {
            return Ok((at, None));
        }
        let cargo = self.tab.until("the drag to begin", TOOL_PATIENCE, |state| state.cargo.clone()).await?;
        self.drag_event("dragEnter", at, &cargo).await?;
        Ok((at, Some(cargo)))
    }

    async fn carry(&self, at: &mut Point, to: &Spot, cargo: Option<&Value>) -> Result<()> {
        let end = self.aim_once(to, "drop").await?.point;
        for left in (1..=STEPS).rev().chain([1]).map(f64::from) {
            *at = Point { x: at.x + (end.x - at.x) / left, y: at.y + (end.y - at.y) / left };
            match cargo {
                Some(cargo) => self.drag_event("dragOver", *at, cargo).await?,
                None => self.mouse("mouseMoved", *at, HELD).await?,
            }
        }
        Ok(())
    }

    async fn drag_event(&self, kind: &str, at: Point, cargo: &Value) -> Result<()> {
        let params = json!({"type": kind, "x": at.x, "y": at.y, "data": cargo});
        Ok(self.tab.session.run("Input.dispatchDragEvent", params).await?)
    }
}
