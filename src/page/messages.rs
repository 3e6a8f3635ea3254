//! What the module tells the page's script.

use serde::Serialize;
use wasm_bindgen::JsValue;

use crate::Error;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message<'a> {
    /// What is being done, and if that is known, how many of how many parts are.
    Progress {
        text: &'a str,
        parts: Option<[usize; 2]>,
    },
    /// A scene's first frame has been drawn. `own` is its count as it is written, and `most` the page's limit.
    Running {
        count: u64,
        own: u64,
        most: u64,
        warnings: &'a [String],
    },
    Status {
        text: &'a str,
        paused: bool,
    },
    /// A scene was not started, and the last one goes on.
    Mistake {
        text: &'a str,
        line: Option<usize>,
    },
    /// A scene is too large. `fit` is a count that is not.
    Refused {
        text: &'a str,
        fit: Option<u64>,
    },
    /// A scene that has been written around a dropped file.
    Scene {
        text: &'a str,
    },
    Report {
        text: &'a str,
    },
    /// Nothing more can be done without loading the page again.
    Failed {
        text: String,
        cause: Cause,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NoAdapter,
    DeviceLost,
    Other,
}

impl Message<'_> {
    pub fn failure(error: &Error) -> Self {
        let cause = match error {
            Error::NoAdapter(_) => Cause::NoAdapter,
            Error::DeviceLost(_) => Cause::DeviceLost,
            _ => Cause::Other,
        };
        Self::Failed { text: error.to_string(), cause }
    }
}

pub struct Listener(pub js_sys::Function);

impl Listener {
    pub fn tell(&self, message: Message) {
        if let Err(thrown) = self.0.call1(&JsValue::NULL, &serde_json::json!(message).to_string().into()) {
            wasm_bindgen::throw_val(thrown);
        }
    }

    pub fn progress(&self, text: &str) {
        self.tell(Message::Progress { text, parts: None });
    }
}

/// WebAssembly ends on a panic, with no word of why.
pub fn report_panics(listener: js_sys::Function) {
    let listener = Listener(listener);
    std::panic::set_hook(Box::new(move |panic| {
        listener.tell(Message::Failed { text: panic.to_string(), cause: Cause::Other })
    }));
}
