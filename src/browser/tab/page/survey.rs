//! Telling the page scripts what no script can find out: closed shadow roots, click listeners, and which element
//! holds which frame.

use std::collections::{HashMap, HashSet};

use futures::future::{join_all, try_join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    super::remote::{Evaluated, Remote},
    Frame, OBJECTS, Page, World, install,
};
use crate::{browser::Result, cdp};

const MOUSE_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// A node with more listeners than this is the root of a framework, which listens for everything.
const MOST_LISTENERS: usize = 24;
/// Deeper trees are read in parts, since JSON readers limit nesting.
const DEPTH: u32 = 24;
/// Up to this many nodes are quicker to fetch one by one than to pick from a list.
const FEW: usize = 200;
/// Bytes of markup.
const SMALL: usize = 20_000;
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
    /// Whether its markup was short when last seen.
    pub(super) small: bool,
}

impl Notes {
    /// Rises with each thing that the scripts are taught.
    pub(super) fn learnt(&self) -> usize {
        self.nodes.len() + self.frames.len()
    }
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
        frame.context(World::Ours)?.notes.lock().small = html.len() < SMALL;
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

    /// The nodes of a document that listen to the mouse, and that its scripts have yet to learn of.
    pub(super) async fn new_listeners(&self, frame: &Frame) -> Result<HashSet<i64>> {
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
        let known = &frame.context(World::Ours)?.notes.lock().nodes;
        Ok(clickable.filter_map(|it| it.backend_node_id).filter(|node| !known.contains(node)).collect())
    }

    /// Teaches the scripts those of these listening nodes that an outline of `enough` characters comes across.
    pub(super) async fn teach_listeners(
        &self,
        frame: &Frame,
        nodes: HashSet<i64>,
        enough: Option<usize>,
    ) -> Result<()> {
        #[derive(Deserialize)]
        struct Serialized<T> {
            #[serde(alias = "result")]
            value: T,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Candidates {
            object_id: String,
            deep_serialized_value: Serialized<Vec<Serialized<Node>>>,
        }
        if enough.is_none() || nodes.len() <= FEW {
            return self.teach(frame, "learnListeners", nodes.into_iter().collect()).await;
        }
        install(frame)?;
        let params = json!({
            "functionDeclaration": "(enough) => invoke.candidates(enough)",
            "uniqueContextId": frame.context_id(World::Ours)?,
            "arguments": [{"value": enough}],
            "objectGroup": OBJECTS,
            "serializationOptions": {"serialization": "deep", "maxDepth": 1},
        });
        let candidates = self.call::<Serialized<Candidates>>(frame, "Runtime.callFunctionOn", params).await?.value;
        let ids = candidates.deep_serialized_value.value.into_iter().map(|node| node.value.backend_node_id);
        let chosen: Vec<_> = ids.enumerate().filter(|(_, id)| nodes.contains(id)).map(|(at, _)| at).collect();
        let arguments = vec![json!({"objectId": candidates.object_id}), json!({"value": chosen})];
        self.ask_with(frame, "learnCandidates", arguments).await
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
