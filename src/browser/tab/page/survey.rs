//! Telling the page scripts what no script can find out: closed shadow roots, click listeners, and which element
//! holds which frame.

use std::collections::{HashMap, HashSet};

use futures::future::{join_all, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    super::remote::{Evaluated, Remote},
    Frame, OBJECTS, Page, World,
};
use crate::{browser::Result, cdp};

const MOUSE_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A node with more listeners than this is the root of a framework, which listens for everything.
const MOST_LISTENERS: usize = 24;
/// Deeper trees are read in parts, since JSON readers limit nesting.
const DEPTH: u32 = 24;
/// A function takes only so many arguments.
const BATCH: usize = 2000;

/// What one document's scripts have been given so far.
#[derive(Debug, Default)]
pub(in crate::browser::tab) struct Notes {
    pub(super) installed: bool,
    /// The object id of the document.
    document: Option<String>,
    /// The backend ids of listening nodes and closed roots.
    nodes: HashSet<i64>,
    frames: HashSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Node {
    backend_node_id: i64,
    child_node_count: usize,
    children: Vec<Node>,
    shadow_roots: Vec<Node>,
    shadow_root_type: String,
}

impl Page {
    /// It is taken from the page's world: listing the page's listeners from ours can crash the renderer.
    async fn document_object(&self, frame: &Frame) -> Result<String> {
        let context = frame.context(World::Page)?;
        if let Some(known) = context.notes.lock().document.clone() {
            return Ok(known);
        }
        let params = json!({"expression": "document", "uniqueContextId": context.unique_id});
        let document = self.call::<Evaluated>(frame, "Runtime.evaluate", params).await?.into_result()?;
        Ok(context.notes.lock().document.insert(document.object_id.ok_or(cdp::Error::Detached)?).clone())
    }

    /// Learns a document's closed shadow roots. Its markup shows whether there are any, and is returned.
    pub(super) async fn survey_roots(&self, frame: &Frame) -> Result<String> {
        #[derive(Deserialize)]
        struct Markup {
            #[serde(rename = "outerHTML")]
            html: Box<serde_json::value::RawValue>,
        }
        let document = self.document_object(frame).await?;
        let params = json!({"objectId": document, "includeShadowDOM": true});
        // It is only searched, so it may as well stay escaped.
        let html: Box<str> = self.call::<Markup>(frame, "DOM.getOuterHTML", params).await?.html.into();
        let closed = html.matches(r#"<template shadowrootmode=\"closed\""#).count();
        if closed > 0 && closed != self.ask::<usize>(frame, "countClosedRoots", json!([])).await? {
            self.teach(frame, "learnRoots", self.closed_roots(frame, document).await?).await?;
        }
        Ok(html.into())
    }

    async fn closed_roots(&self, frame: &Frame, document: String) -> Result<Vec<i64>> {
        #[derive(Deserialize)]
        struct Described {
            node: Node,
        }
        let (mut unread, mut roots) = (vec![json!({"objectId": document})], Vec::new());
        while !unread.is_empty() {
            let parts = unread.drain(..).map(|mut params| {
                (params["depth"], params["pierce"]) = (DEPTH.into(), true.into());
                self.call::<Described>(frame, "DOM.describeNode", params)
            });
            let mut nodes: Vec<_> = try_join_all(parts).await?.into_iter().map(|part| part.node).collect();
            while let Some(node) = nodes.pop() {
                roots.extend((node.shadow_root_type == "closed").then_some(node.backend_node_id));
                if node.children.is_empty() && node.child_node_count > 0 {
                    unread.push(json!({"backendNodeId": node.backend_node_id}));
                }
                nodes.extend(node.children);
                nodes.extend(node.shadow_roots.into_iter().filter(|root| root.shadow_root_type != "user-agent"));
            }
        }
        Ok(roots)
    }

    /// Learns which of a document's nodes listen to the mouse.
    pub(super) async fn survey_listeners(&self, frame: &Frame) -> Result<()> {
        #[derive(Deserialize)]
        struct Listing {
            listeners: Vec<Listener>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listener {
            #[serde(rename = "type")]
            kind: String,
            backend_node_id: Option<i64>,
        }
        let params = json!({"objectId": self.document_object(frame).await?, "depth": -1, "pierce": true});
        let Listing { listeners } = self.call(frame, "DOMDebugger.getEventListeners", params).await?;
        let mut counts = HashMap::<_, usize>::new();
        listeners.iter().for_each(|listener| *counts.entry(listener.backend_node_id).or_default() += 1);
        let clickable = listeners
            .iter()
            .filter(|it| MOUSE_EVENTS.contains(&it.kind.as_str()) && counts[&it.backend_node_id] <= MOST_LISTENERS);
        self.teach(frame, "learnListeners", clickable.filter_map(|it| it.backend_node_id).collect()).await
    }

    /// Learns which element of `parent` holds `child`.
    pub(super) async fn survey_owner(&self, parent: &Frame, child: &Frame) -> Result<()> {
        let notes = &parent.context(World::Ours)?.notes;
        if notes.lock().frames.contains(&child.id) {
            return Ok(());
        }
        let owner: Node = self.call(parent, "DOM.getFrameOwner", json!({"frameId": child.id})).await?;
        let owner = self.resolve(parent, owner.backend_node_id).await?;
        self.ask_with::<()>(parent, "learnFrame", vec![json!({"value": child.id}), owner]).await?;
        notes.lock().frames.insert(child.id.clone());
        Ok(())
    }

    /// Hands a command those of these nodes that the scripts have not had.
    async fn teach(&self, frame: &Frame, command: &str, mut nodes: Vec<i64>) -> Result<()> {
        let notes = &frame.context(World::Ours)?.notes;
        nodes.retain(|node| !notes.lock().nodes.contains(node));
        nodes.sort_unstable();
        nodes.dedup();
        for batch in nodes.chunks(BATCH) {
            // A node may have gone since it was listed.
            let objects = join_all(batch.iter().map(|&node| self.resolve(frame, node))).await;
            self.ask_with::<()>(frame, command, objects.into_iter().flatten().collect()).await?;
            notes.lock().nodes.extend(batch);
        }
        Ok(())
    }

    /// A node as an argument for a call into our world.
    async fn resolve(&self, frame: &Frame, node: i64) -> Result<Value> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Remote,
        }
        let context = frame.context(World::Ours)?.id;
        let params = json!({"backendNodeId": node, "executionContextId": context, "objectGroup": OBJECTS});
        let Resolved { object } = frame.session.call("DOM.resolveNode", params).await?;
        Ok(json!({"objectId": object.object_id.ok_or(cdp::Error::Detached)?}))
    }
}
