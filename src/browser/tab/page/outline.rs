//! The whole page as lines, with each frame's in its place.

use std::borrow::Cow;

use futures::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::json;

use super::{Element, Frame, OBJECTS, Page};
use crate::browser::Result;

/// Where a line is against the viewport, in the order in which a snapshot shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    Within,
    Below,
    Above,
}

/// Some text, or a thing that can be acted on.
pub struct Line {
    pub place: Place,
    pub text: String,
    /// The index of its frame, and its handle there.
    control: Option<(usize, u64)>,
}

/// A page's lines, in the order of its documents.
#[derive(Default)]
pub struct Outline {
    pub title: String,
    pub lines: Vec<Line>,
    frames: Vec<Frame>,
}

/// A few facts about the main document.
#[derive(Debug, Deserialize)]
pub struct Summary {
    pub title: String,
    pub headings: Vec<String>,
    pub links: usize,
    pub buttons: usize,
    pub fields: usize,
}

#[derive(Deserialize)]
struct Document {
    title: String,
    lines: Vec<Row>,
}

/// The place, the text, the id of the frame that goes here, and the handle of the control that the text describes.
#[derive(Deserialize)]
struct Row(Place, String, Option<String>, Option<u64>);

impl Line {
    /// A line that is only text.
    pub fn plain(place: Place, text: String) -> Line {
        Line { place, text, control: None }
    }

    /// The words as a reader sees them: of a control, only its name.
    pub fn prose(&self) -> Cow<'_, str> {
        let name = || serde_json::Deserializer::from_str(self.text.split_once(' ')?.1).into_iter().next()?.ok();
        self.control.map_or(Cow::Borrowed(&self.text), |_| Cow::Owned(name().unwrap_or_default()))
    }
}

impl Outline {
    /// The element that a line stands for, if any.
    pub fn element(&self, line: &Line) -> Option<Element> {
        line.control.map(|(frame, handle)| Element { frame: self.frames[frame].clone(), handle })
    }

    fn insert_frame(&mut self, place: Place, title: &str, inner: Option<Outline>) {
        let Some(Outline { lines, frames, .. }) = inner else {
            return self.lines.push(Line::plain(place, "(a frame that is not answering)".into()));
        };
        self.lines.push(Line::plain(place, format!("(frame) {title}").trim_end().into()));
        self.lines.extend(lines.into_iter().map(|line| Line {
            place: if place == Place::Within { line.place } else { place },
            text: line.text,
            control: line.control.map(|(frame, handle)| (self.frames.len() + frame, handle)),
        }));
        self.lines.push(Line::plain(place, "(end of frame)".into()));
        self.frames.extend(frames);
    }
}

impl Page {
    /// Everything that the page shows.
    pub async fn outline(&self) -> Result<Outline> {
        self.steadily(|| async {
            let frames = self.frames().await?;
            let outline = self.tab.unless_blocked(self.outline_of(&frames[0], &frames)).await;
            for frame in frames.iter().filter(|it| it.parent.is_none() || it.session.id() != self.tab.session.id()) {
                frame.session.send("Runtime.releaseObjectGroup", json!({"objectGroup": OBJECTS}));
            }
            outline
        })
        .await
    }

    fn outline_of<'a>(&'a self, frame: &'a Frame, all: &'a [Frame]) -> BoxFuture<'a, Result<Outline>> {
        Box::pin(async move {
            let children: Vec<_> = all.iter().filter(|child| child.parent.as_ref() == Some(&frame.id)).collect();
            let read = async {
                let owners = join_all(children.iter().map(|child| self.survey_owner(frame, child)));
                let (roots, listeners, _) =
                    tokio::join!(self.survey_roots(frame), self.survey_listeners(frame), owners);
                roots.and(listeners)?;
                self.ask::<Document>(frame, "outline", json!([])).await
            };
            let Document { title, lines } = self.patiently(frame, read).await?;
            let inner = lines
                .iter()
                .filter_map(|row| row.2.as_ref())
                .map(|id| async { self.outline_of(children.iter().find(|child| child.id == *id)?, all).await.ok() });
            let mut inner = join_all(inner.collect::<Vec<_>>()).await.into_iter();

            let mut outline = Outline { title, lines: Vec::new(), frames: vec![frame.clone()] };
            for Row(place, text, child, handle) in lines {
                match child {
                    Some(_) => outline.insert_frame(place, &text, inner.next().flatten()),
                    None => outline.lines.push(Line { place, text, control: handle.map(|handle| (0, handle)) }),
                }
            }
            Ok(outline)
        })
    }

    /// The title, the first headings, and counts.
    pub async fn summary(&self) -> Result<Summary> {
        self.steadily(|| async { self.ask(&self.main().await?, "summary", json!([])).await }).await
    }
}
