//! Output files in a browser, which has no disk: each is kept in memory, and once whole, offered as a download.

use std::{
    io::{self, Cursor, Seek, SeekFrom, Write},
    path::Path,
};

use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{Blob, HtmlAnchorElement, Url};

#[cfg(feature = "cli")]
pub const UNFINISHED: &str = ".rockfall-";
/// Milliseconds that the browser is given to take the bytes.
const KEPT: i32 = 60_000;

pub type Publish = Box<dyn FnOnce() -> io::Result<()>>;

pub struct Staged {
    name: String,
    bytes: Cursor<Vec<u8>>,
}

impl Staged {
    pub fn create(path: &Path) -> io::Result<Self> {
        let name = path.file_name().ok_or(io::ErrorKind::InvalidFilename)?;
        Ok(Self { name: name.to_string_lossy().into(), bytes: Cursor::default() })
    }

    #[cfg(feature = "cli")]
    pub fn scratch(&self) -> io::Result<std::fs::File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn complete(self) -> io::Result<Publish> {
        Ok(Box::new(move || self.offer().map_err(|error| io::Error::other(format!("{error:?}")))))
    }

    pub fn finish(self) -> io::Result<()> {
        self.complete()?()
    }

    fn offer(&self) -> Result<(), JsValue> {
        let window = web_sys::window().ok_or("only a page can offer a download")?;
        let parts = js_sys::Array::of1(&js_sys::Uint8Array::from(&self.bytes.get_ref()[..]));
        let url = Url::create_object_url_with_blob(&Blob::new_with_u8_array_sequence(&parts)?)?;
        let link: HtmlAnchorElement =
            window.document().ok_or("there is no document")?.create_element("a")?.dyn_into()?;
        link.set_href(&url);
        link.set_download(&self.name);
        link.click();
        let revoke = Closure::once_into_js(move || drop(Url::revoke_object_url(&url)));
        window.set_timeout_with_callback_and_timeout_and_arguments_0(revoke.unchecked_ref(), KEPT).map(drop)
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Staged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
