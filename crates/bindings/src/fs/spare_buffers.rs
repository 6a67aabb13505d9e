//! The buffers of small files, used again while reads follow one another. Freeing on this thread what another has
//! allocated costs as much as the read.

use std::cell::RefCell;

pub const LARGEST: usize = 16 << 10;
const MOST: usize = 1024;

thread_local! {
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

pub fn take() -> Vec<u8> {
    SPARE.with_borrow_mut(Vec::pop).unwrap_or_default()
}

pub fn keep(buffer: Vec<u8>) {
    SPARE.with_borrow_mut(|spare| {
        if buffer.capacity() <= LARGEST && spare.len() < MOST {
            spare.push(buffer);
        }
    });
}

pub fn release() {
    SPARE.take();
}
