//! Why a command stopped, and its exit code.

use super::console;
use crate::Error;

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    BadInput(String),
    /// What was computed before the GPU was lost is still worth writing.
    DeviceLost(String),
    Other(String),
}

impl Failure {
    pub fn message(self) -> String {
        let (Self::BadInput(message) | Self::DeviceLost(message) | Self::Other(message)) = self;
        message
    }

    /// Prints it, and returns the exit code.
    pub fn report(self) -> u8 {
        let code = if matches!(self, Self::BadInput(_)) { 2 } else { 1 };
        console::note(format_args!("error: {}", self.message()));
        code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::DeviceLost(_) => Self::DeviceLost(error.to_string()),
            _ if error.is_bad_input() => Self::BadInput(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}
