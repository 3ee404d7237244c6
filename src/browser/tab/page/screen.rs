//! The tab as pixels: its size, and pictures of it.

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;

use super::{Element, Page, Point, World};
use crate::browser::{Result, launch::VIEWPORT};

/// Graphics hardware draws nothing larger, so a longer page is cut here.
const LONGEST_SIDE: f64 = 16384.0;

/// The device that a tab pretends to be on.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    /// Zero for the display's own.
    pub device_scale_factor: f64,
    pub mobile: bool,
}

impl Default for Screen {
    fn default() -> Screen {
        Screen { width: VIEWPORT.0, height: VIEWPORT.1, device_scale_factor: 0.0, mobile: false }
    }
}

/// The part of the page that is in view, in CSS pixels.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Viewport {
    x: f64,
    y: f64,
    pub width: f64,
    pub height: f64,
    /// Device pixels to one CSS pixel.
    pub density: f64,
    /// Not 1 where a phone would shrink the page to fit.
    zoom: f64,
    /// The width and height of the whole page.
    page: (f64, f64),
}

/// What a picture is of.
pub enum Area {
    View,
    WholePage,
    Element(Element),
}

#[derive(Deserialize)]
struct File {
    data: String,
}

impl Page {
    /// What is in view.
    pub async fn viewport(&self) -> Result<Viewport> {
        let measure = "() => ({x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, \
            density: devicePixelRatio, zoom: visualViewport.scale, \
            page: [document.scrollingElement?.scrollWidth ?? 0, document.scrollingElement?.scrollHeight ?? 0]})";
        self.tab.unless_blocked(self.main().await?.call(World::Ours, measure, &[])).await
    }

    /// Changes the device. With none, the tab goes back to how it began.
    pub async fn resize(&self, screen: Option<Screen>) -> Result<()> {
        let main = self.main().await?;
        match screen.or((!self.tab.borrowed).then(Screen::default)) {
            Some(screen) => self.call::<IgnoredAny>(&main, "Emulation.setDeviceMetricsOverride", json!(screen)).await?,
            None => self.call(&main, "Emulation.clearDeviceMetricsOverride", json!({})).await?,
        };
        Ok(())
    }

    /// A PNG in base64, with one pixel to each CSS pixel. The caller must check [`Page::exposure`].
    pub async fn screenshot(&self, area: &Area) -> Result<String> {
        let corners = match area {
            Area::Element(Element { frame, handle }) => {
                let [start, end]: [Point; 2] = self.ask(frame, "corners", json!([handle])).await?;
                Some((self.lift(frame, start, false).await?, self.lift(frame, end, false).await?))
            }
            Area::View | Area::WholePage => None,
        };
        let view = self.viewport().await?;
        let (x, y, width, height) = match (area, corners) {
            (_, Some((start, end))) => (view.x + start.x, view.y + start.y, end.x - start.x, end.y - start.y),
            (Area::WholePage, _) => (0.0, 0.0, view.page.0.max(view.width), view.page.1.max(view.height)),
            _ => (view.x, view.y, view.width, view.height),
        };
        let beyond = x < view.x || y < view.y || x + width > view.x + view.width || y + height > view.y + view.height;
        let mut params = json!({"format": "png", "optimizeForSpeed": true, "captureBeyondViewport": beyond});
        if beyond || corners.is_some() || view.density != 1.0 || view.zoom != 1.0 {
            let [width, height] = [width, height].map(|side| side.round().clamp(1.0, LONGEST_SIDE));
            params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1.0 / view.density});
        }
        Ok(self.call::<File>(&self.main().await?, "Page.captureScreenshot", params).await?.data)
    }

    /// The page as printed, a PDF in base64. The caller must check [`Page::exposure`].
    pub async fn pdf(&self) -> Result<String> {
        // Tagging makes a long PDF slower still.
        let params = json!({"printBackground": true, "generateTaggedPDF": false});
        Ok(self.call::<File>(&self.main().await?, "Page.printToPDF", params).await?.data)
    }
}
