//! The buffer that all of a loop's reads share, so that an idle connection owns none.

use std::cell::RefCell;

/// Holds any datagram, and is the most that Node gives in one chunk.
const SIZE: usize = 64 * 1024;

thread_local! {
    /// A layer such as TLS borrows a second one while the first is out.
    static SPARE: RefCell<Vec<Box<[u8]>>> = const { RefCell::new(Vec::new()) };
}

/// Lends 64 KiB that hold whatever was read last.
#[inline]
pub fn with_read_buffer<T>(body: impl FnOnce(&mut [u8]) -> T) -> T {
    let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| vec![0; SIZE].into());
    let outcome = body(&mut buffer);
    SPARE.with_borrow_mut(|spare| spare.push(buffer));
    outcome
}
