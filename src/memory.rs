//! Asks for host memory ahead of work that needs a lot, since running out part of the way through aborts the process.

use crate::{Error, Result};

/// Smaller needs are not worth the asking.
const LEAST: u64 = 1 << 20;

/// Checks that `needed` more bytes can be allocated now, for `what`, such as `"a mesh"`. None are kept or touched.
///
/// It sees a limit on the process. A system that overcommits may grant what it later cannot back.
pub fn ensure(what: &'static str, needed: u64) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let fits = needed < LEAST || usize::try_from(needed).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // An allocation that is never used may be optimised into a success.
    std::hint::black_box(&mut trial);
    if fits { Ok(()) } else { Err(Error::OutOfHostMemory { what, needed }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_that_cannot_be_met_gives_its_bytes_and_blames_the_machine() {
        ensure("a mesh", 4 * LEAST).unwrap();
        let error = ensure("a mesh", 1 << 62).unwrap_err();
        assert!(error.to_string().contains(&format!("memory for a mesh: about {} more bytes", 1_u64 << 62)), "{error}");
        assert!(!error.is_bad_input());
    }
}
