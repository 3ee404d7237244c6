//! Keeps a tab's state in step with its events, and tells the keyboard of those that endanger a held key.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{
    BINDING, Frame, State, Tab, WORLD, World, dialogs,
    frame::{Context, Progress},
};
use crate::cdp::{Event, Session};

/// The fields that events about frames share; each event sets some of them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    url: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    loader_id: String,
    backend_node_id: Option<i64>,
    data: Option<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: FrameInfo,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
    #[serde(default, rename = "type")]
    navigation_kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameInfo {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    #[serde(default)]
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
struct ContextCreated {
    context: ContextInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextInfo {
    #[serde(flatten)]
    ids: Context,
    name: String,
    aux_data: ContextOwner,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextOwner {
    frame_id: String,
    is_default: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ContextEvent {
    execution_context_id: i64,
    execution_context_unique_id: Option<String>,
    name: String,
    payload: String,
}

impl State {
    pub(super) fn frame_mut(&mut self, id: &str, session: &Session) -> &mut Frame {
        self.frames.entry(id.into()).or_insert_with(|| Frame::new(id, session.clone()))
    }

    /// Whether frame `id` is `ancestor` or lies inside it.
    fn is_within(&self, id: &str, ancestor: &str) -> bool {
        std::iter::successors(Some(id), |id| self.frames.get(*id)?.parent.as_deref()).any(|id| id == ancestor)
    }

    /// Forgets the frames inside this one.
    fn empty_frame(&mut self, id: &str) {
        let inside: Vec<_> =
            self.frames.keys().filter(|other| *other != id && self.is_within(other, id)).cloned().collect();
        self.frames.retain(|other, _| !inside.contains(other));
    }

    pub(super) fn frame_of(&self, session: &str, world: World, context_id: i64) -> Option<&Frame> {
        let has_context = |frame: &Frame| frame.contexts[world as usize].as_ref().is_some_and(|it| it.id == context_id);
        self.frames.values().find(|frame| frame.session.id() == session && has_context(frame))
    }
}

impl Tab {
    pub(in crate::browser) fn on_event(self: &Arc<Self>, event: &Event) -> Option<()> {
        let session = self.session.sibling(event.session);
        match event.method {
            "Page.frameNavigated" => self.on_committed(&session, event.params()?),
            "Page.frameAttached"
            | "Page.frameDetached"
            | "Page.frameRequestedNavigation"
            | "Page.frameStartedNavigating"
            | "Page.frameStoppedLoading"
            | "Page.navigatedWithinDocument" => self.on_frame_event(&session, event.method, event.params()?),
            "Input.dragIntercepted" => self.state.lock().cargo = event.params::<FrameEvent>()?.data,
            "Page.windowOpen" => self.state.lock().windows.push(event.params::<FrameEvent>()?.url),
            "Page.fileChooserOpened" => {
                self.state.lock().file_chooser = Some((session, event.params::<FrameEvent>()?.backend_node_id?));
            }
            "Page.loadEventFired" if event.session == self.session.id() => self.state.lock().loading = false,
            "Runtime.executionContextCreated" => self.on_context_created(&session, event.params()?)?,
            "Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared" => {
                self.on_contexts_gone(event.session, event.params::<ContextEvent>()?.execution_context_unique_id);
            }
            "Runtime.bindingCalled" => self.on_signal(event.session, event.params()?)?,
            "Inspector.targetCrashed" => self.on_crashed(&session),
            _ => {
                self.logs.lock().on_event(&session, event);
                self.on_dialog_event(&session, event)?;
            }
        }
        self.changed.notify_waiters();
        Some(())
    }

    pub(in crate::browser) fn on_closed(&self, cause: &str) {
        self.state.lock().closed = true;
        self.keys.interrupt(self, cause);
        self.changed.notify_waiters();
    }

    /// Fills in the frames that were there before we were.
    pub(super) fn learn_frames(self: &Arc<Self>, session: &Session) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Reply {
            frame_tree: FrameTree,
        }
        let (tab, reply) = (self.clone(), session.call::<Reply>("Page.getFrameTree", json!({})));
        tokio::spawn(async move {
            let mut trees: Vec<_> = reply.await.into_iter().map(|reply| reply.frame_tree).collect();
            let mut state = tab.state.lock();
            while let Some(FrameTree { frame: info, child_frames, .. }) = trees.pop() {
                trees.extend(child_frames);
                // Events that overtook this reply know better.
                if let Some(frame) = state.frames.get_mut(&info.id).filter(|frame| frame.url.is_empty()) {
                    (frame.parent, frame.url) = (info.parent_id, info.url + &info.url_fragment);
                }
            }
        });
    }

    /// Ends what the keyboard is doing if keys are going to this frame, or to one inside it.
    fn interrupt_keys_within(&self, frame_id: &str, cause: &str) {
        let state = self.state.lock();
        if frame_id == self.id || state.key_frame.as_ref().is_some_and(|keyed| state.is_within(keyed, frame_id)) {
            drop(state);
            self.keys.interrupt(self, cause);
        }
    }

    fn on_frame_event(&self, session: &Session, method: &str, event: FrameEvent) {
        let (id, is_main) = (&*event.frame_id, event.frame_id == self.id);
        let leaving = match method {
            "Page.frameRequestedNavigation" => event.disposition == "currentTab",
            "Page.frameStartedNavigating" => !matches!(&*event.navigation_type, "sameDocument" | "historySameDocument"),
            _ => false,
        };
        let removed = method == "Page.frameDetached" && event.reason == "remove";
        // By the time the next document commits, it is too late for the old one's key-ups.
        if leaving || removed {
            self.interrupt_keys_within(
                id,
                if leaving { "the page navigated" } else { "the focused frame was removed" },
            );
        }
        let mut state = self.state.lock();
        if let Some(frame) = state.frames.get_mut(id) {
            frame.departures += u64::from(leaving);
            frame.progress = match method {
                "Page.frameStartedNavigating" if leaving => Progress::Loading,
                "Page.frameRequestedNavigation" if leaving && frame.progress == Progress::Idle => Progress::Requested,
                "Page.navigatedWithinDocument" if frame.progress == Progress::Requested => Progress::Idle,
                "Page.frameStoppedLoading" => Progress::Idle,
                _ => frame.progress,
            };
        }
        match method {
            "Page.frameRequestedNavigation" if event.disposition.starts_with("new") => state.windows.push(event.url),
            "Page.frameAttached" => state.frame_mut(id, session).parent = event.parent_frame_id,
            "Page.navigatedWithinDocument" => {
                state.frame_mut(id, session).url = event.url;
                state.moves += u64::from(is_main);
            }
            "Page.frameStoppedLoading" if is_main => (state.navigating, state.loading) = (None, false),
            "Page.frameStartedNavigating" if is_main && leaving => state.navigating = Some(event.loader_id),
            _ if removed => {
                state.empty_frame(id);
                state.frames.remove(id);
                state.forget_dialogs_of(id);
            }
            _ => {}
        }
    }

    fn on_committed(&self, session: &Session, FrameTree { frame: info, navigation_kind, .. }: FrameTree) {
        self.interrupt_keys_within(&info.id, "the page navigated");
        let restored = navigation_kind == "BackForwardCacheRestore";
        let mut state = self.state.lock();
        if !restored {
            state.empty_frame(&info.id);
        }
        state.forget_dialogs_of(&info.id);
        let unreachable = info.unreachable_url.is_some();
        let frame = state.frame_mut(&info.id, session);
        (frame.parent, frame.url) = (info.parent_id, info.unreachable_url.unwrap_or(info.url + &info.url_fragment));
        if info.id == self.id {
            state.unreachable = unreachable;
            state.document += 1;
            state.navigating.take_if(|loader| restored || *loader == info.loader_id);
            (state.loading, state.crashed) = (!restored, false);
        }
    }

    fn on_context_created(&self, session: &Session, ContextCreated { context }: ContextCreated) -> Option<()> {
        let world =
            if context.aux_data.is_default { World::Page } else { (context.name == WORLD).then_some(World::Ours)? };
        let mut state = self.state.lock();
        let frame = state.frame_mut(&context.aux_data.frame_id, session);
        if frame.session.id() != session.id() {
            // The frame has moved to another process.
            (frame.session, frame.contexts) = (session.clone(), [None, None]);
        }
        frame.contexts[world as usize] = Some(context.ids.into());
        Some(())
    }

    /// Forgets one context of a session, or all of them.
    fn on_contexts_gone(&self, session: &str, unique_id: Option<String>) {
        let mut state = self.state.lock();
        let frames = state.frames.values_mut().filter(|frame| frame.session.id() == session);
        for slot in frames.flat_map(|frame| &mut frame.contexts) {
            slot.take_if(|context| unique_id.as_ref().is_none_or(|gone| *gone == context.unique_id));
        }
    }

    fn on_signal(self: &Arc<Self>, session: &str, event: ContextEvent) -> Option<()> {
        if event.name == dialogs::BINDING {
            return self.on_prompt(session, event.execution_context_id, &event.payload);
        }
        let mut state = self.state.lock();
        let frame = state.frame_of(session, World::Ours, event.execution_context_id)?.clone();
        match (&*event.name, &*event.payload) {
            (BINDING, "keys") => state.key_frame = Some(frame.id),
            (BINDING, "blur") => {
                drop(state);
                self.keys.on_focus_left(self, frame);
            }
            _ => return None,
        }
        Some(())
    }

    fn on_crashed(&self, session: &Session) {
        let is_crashed = |frame: &&Frame| frame.session.id() == session.id();
        let frames: Vec<_> = self.state.lock().frames.values().filter(is_crashed).map(|it| it.id.clone()).collect();
        frames.iter().for_each(|id| self.interrupt_keys_within(id, "the page crashed"));
        self.on_contexts_gone(session.id(), None);
        self.state.lock().crashed |= session.id() == self.session.id();
        session.connection().abandon(session.id());
    }
}
