//! A hint to the processor.

use std::rc::Rc;

const CACHE_LINE: usize = 64;

/// Fetches memory that this core is about to change. A line that another core has written can take 200 ns to arrive,
/// but many can be on their way at once.
#[inline]
pub fn prefetch<T>(memory: &[T]) {
    prefetch_range(memory.as_ptr().addr(), size_of_val(memory));
}

/// The same for a shared value, and the counts that lie before it.
#[inline]
pub fn prefetch_shared<T: ?Sized>(value: &Rc<T>) {
    const COUNTS: usize = size_of::<[usize; 2]>();
    prefetch_range(Rc::as_ptr(value).addr() - COUNTS, COUNTS + size_of_val(&**value));
}

#[inline]
fn prefetch_range(start: usize, length: usize) {
    for _line in (start & !(CACHE_LINE - 1)..start + length).step_by(CACHE_LINE) {
        // SAFETY: a hint changes nothing that a program can see.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("prefetchw [{}]", in(reg) _line, options(nostack, readonly, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("prfm pstl1keep, [{}]", in(reg) _line, options(nostack, readonly, preserves_flags));
        }
    }
}
