//! The one error type.

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. A world stays usable after any error but [`Error::Gpu`] and [`Error::DeviceLost`].
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is out of range, or makes no sense where it stands.
    #[error("{subject}: `{key}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// What the value belongs to, such as `body "crate"`.
        subject: String,
        /// The value's key as a scene file spells it, such as `shape.radius`.
        key: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A scene, mesh or snapshot cannot be read or understood, or a snapshot cannot be written.
    #[error("{0}")]
    File(String),
    /// An output cannot be written, as when the disk is full.
    #[error("{0}")]
    Write(String),
    /// The id is of something that has been removed.
    #[error("nothing has id {0}: it has been removed, or belongs to another world")]
    StaleId(u64),
    /// A target is given by a name that nothing has.
    #[error("{subject}: `{key}` is {name:?}, which names nothing{hint}")]
    #[non_exhaustive]
    UnknownName {
        /// What gave the name, such as `body "missile"`.
        subject: String,
        /// The name's key as a scene file spells it, such as `homing.target`.
        key: String,
        /// The name.
        name: String,
        /// Says which name is nearest, or is empty.
        hint: String,
    },
    /// The WGSL of a [`Force`](crate::Force) has a mistake.
    #[error("the force's WGSL{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    Shader {
        /// The line at fault, from 1, if it is one line.
        line: Option<u32>,
        /// What is wrong.
        problem: String,
    },
    /// An encoder that a step was recorded into has been dropped, or must be submitted before this call.
    #[error("a step was recorded into an encoder that has not been submitted")]
    Unsubmitted,
    /// In a browser, a blocking call would have had to wait for the GPU. Its twin whose name ends in `_async` can.
    #[error("a browser cannot block until the GPU is done: await this call's `_async` twin")]
    WouldBlock,
    /// There is no GPU that can run the simulation.
    #[error("no usable GPU adapter: {0}")]
    NoAdapter(String),
    /// The world needs a larger buffer than the device allows.
    #[error("the {buffer} buffer needs {needed} bytes, and this device allows {allowed}")]
    #[non_exhaustive]
    TooLarge {
        /// The buffer's name.
        buffer: &'static str,
        /// Bytes needed.
        needed: u64,
        /// Bytes allowed.
        allowed: u64,
    },
    /// There are more particles than the backend can hold.
    #[error("{count} particles need about {needed} bytes, and at most {fit} particles fit")]
    #[non_exhaustive]
    TooManyParticles {
        /// How many were asked for, with those already there.
        count: u64,
        /// The memory that they would take.
        needed: u64,
        /// How many would fit.
        fit: u64,
    },
    /// The device has no memory left for a buffer or a texture.
    #[error("the GPU has no memory left for the {buffer} buffer, of {needed} bytes")]
    #[non_exhaustive]
    OutOfMemory {
        /// The buffer's name.
        buffer: &'static str,
        /// Bytes needed.
        needed: u64,
    },
    /// The host has too little memory left for a world, a mesh or a crowd's floor.
    #[error("there is not enough memory for {what}: about {needed} more bytes are needed")]
    #[non_exhaustive]
    OutOfHostMemory {
        /// What needs it, such as `a mesh`.
        what: &'static str,
        /// An estimate of the bytes needed, beyond those in use.
        needed: u64,
    },
    /// The device was reset, removed or destroyed, and the world's state went with it.
    #[error("the GPU device was lost: {0}")]
    DeviceLost(String),
    /// The device refused the work.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// The viewer has no display, or cannot draw to it.
    #[error("cannot show a window: {0}. With no display, `rockfall render` draws a PNG")]
    Window(String),
}

impl Error {
    pub(crate) fn too_many_particles(count: u64, fit: u64) -> Self {
        Self::TooManyParticles { count, needed: count.saturating_mul(crate::scene::limits::PARTICLE_BYTES), fit }
    }

    /// Names the file that bad input came from.
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        if self.is_bad_input() { Self::File(format!("{}: {self}", path.display())) } else { self }
    }

    /// Whether a smaller world might have fitted.
    #[cfg(any(feature = "cli", all(feature = "page", target_family = "wasm")))]
    pub(crate) fn is_lack_of_room(&self) -> bool {
        use Error::*;
        matches!(self, TooLarge { .. } | TooManyParticles { .. } | OutOfMemory { .. } | OutOfHostMemory { .. })
    }

    /// Whether the input is at fault, and not the machine.
    pub fn is_bad_input(&self) -> bool {
        use Error::*;
        !matches!(
            self,
            NoAdapter(_) | OutOfMemory { .. } | OutOfHostMemory { .. } | DeviceLost(_) | Gpu(_) | Window(_) | Write(_)
        )
    }
}
