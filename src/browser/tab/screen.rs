//! The tab as pixels: pictures of it, and clicks on it.

use serde::Deserialize;
use serde_json::json;

use super::{Tab, World};
use crate::browser::Result;

/// The part of the page that is in view, in CSS pixels.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Viewport {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    /// Device pixels to one CSS pixel.
    density: f64,
}

impl Tab {
    /// What is in view.
    pub async fn viewport(&self) -> Result<Viewport> {
        let measure =
            "() => ({x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, density: devicePixelRatio})";
        self.main_frame().await?.call(World::Ours, measure, &[]).await
    }

    /// The viewport as a PNG in base64, with one pixel to each click coordinate.
    pub async fn screenshot(&self) -> Result<String> {
        #[derive(Deserialize)]
        struct Picture {
            data: String,
        }
        let Viewport { x, y, width, height, density } = self.viewport().await?;
        let mut params = json!({"format": "png", "optimizeForSpeed": true});
        if density != 1.0 {
            params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1.0 / density});
        }
        Ok(self.session.call::<Picture>("Page.captureScreenshot", params).await?.data)
    }

    /// Moves the mouse to a point of the viewport and clicks.
    pub async fn click_at(&self, x: f64, y: f64) -> Result<()> {
        let mouse = |kind: &str, button: &str| {
            let params = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1});
            self.session.run("Input.dispatchMouseEvent", params)
        };
        tokio::try_join!(mouse("mouseMoved", "none"), mouse("mousePressed", "left"), mouse("mouseReleased", "left"))?;
        Ok(())
    }
}
