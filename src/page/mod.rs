//! The WebAssembly module of the page in `web/`: the viewer on a canvas, taking requests from the page's script.

mod messages;
mod runner;
mod starter;

use async_channel::Sender;
use messages::{Listener, Message};
use runner::{Load, Request};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{SceneFile, report, scene::text, viewer::controls::Command};

/// JSON: the `name`, `about` and `text` of each built-in scene.
#[wasm_bindgen(js_name = builtIns)]
pub fn built_ins() -> String {
    let describe =
        |(name, about)| Some(json!({ "name": name, "about": about, "text": SceneFile::built_in(name).ok()?.text() }));
    json!(SceneFile::built_ins().filter_map(describe).collect::<Vec<_>>()).to_string()
}

/// A text file's bytes, read as the command reads them.
#[wasm_bindgen(js_name = textOfFile)]
pub fn text_of_file(bytes: &[u8]) -> String {
    text::decode(bytes)
}

/// Requests are carried out in order, between frames.
#[wasm_bindgen]
#[allow(unnameable_types, reason = "it is for the page's script alone")]
pub struct Page(Sender<Request>);

#[wasm_bindgen]
impl Page {
    /// Opens the GPU. `listener` is called with the JSON of each `Message`.
    #[wasm_bindgen(constructor)]
    pub fn new(listener: js_sys::Function) -> Self {
        let (sender, requests) = async_channel::unbounded();
        messages::report_panics(listener.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let listener = Listener(listener);
            if let Err(error) = runner::run(requests, &listener).await {
                listener.tell(Message::failure(&error));
            }
        });
        Self(sender)
    }

    /// Starts a scene, with about `count` things if that is given. It pauses at the step `until`.
    pub fn load(&self, text: String, count: Option<u32>, until: Option<u32>, reframe: bool) {
        self.send(Request::Load(Load { text, count: count.map(u64::from), until: until.map(u64::from), reframe }));
    }

    /// Keeps a file for the scenes that name it.
    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&self, name: String, bytes: Vec<u8>) {
        self.send(Request::File(name, bytes.into()));
    }

    /// Asks for the text of a scene in which things fall on a mesh or a height field that has been added.
    #[wasm_bindgen(js_name = writeScene)]
    pub fn write_scene(&self, name: String) {
        self.send(Request::Starter(name));
    }

    /// Does what a key of the viewer does: `pause`, `reset`, `frame` or `panel`.
    pub fn command(&self, name: &str) {
        let all = [
            ("pause", Command::Pause),
            ("reset", Command::Reset),
            ("frame", Command::Frame),
            ("panel", Command::Panel),
        ];
        all.into_iter().filter(|(own, _)| *own == name).for_each(|(_, command)| self.send(Request::Command(command)));
    }

    /// Checks and times the GPU. The browser tells the script more of the `adapter` and the `system` than it tells wgpu.
    pub fn report(&self, seconds: Option<f64>, adapter: String, system: String) {
        let seconds = seconds.filter(|seconds| (0.0..=86_400.0).contains(seconds)).unwrap_or(report::SECONDS);
        self.send(Request::Report { seconds, adapter, system });
    }

    /// Has a lost device noticed even while no frames are drawn.
    pub fn check(&self) {
        self.send(Request::Check);
    }

    /// Nothing is carried out after a failure, which the listener has been told of.
    fn send(&self, request: Request) {
        self.0.try_send(request).ok();
    }
}
