//! A hint to the processor.

const CACHE_LINE: usize = 64;

/// Fetches memory that this core is about to change. A line that another core has written can take 200 ns to arrive,
/// but many can be on their way at once.
#[inline]
pub fn prefetch<T>(memory: &[T]) {
    let start = memory.as_ptr().addr();
    for _line in (start & !(CACHE_LINE - 1)..start + size_of_val(memory)).step_by(CACHE_LINE) {
        // SAFETY: a hint changes nothing that a program can see.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("prefetchw [{}]", in(reg) _line, options(nostack, readonly, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("prfm pstl1keep, [{}]", in(reg) _line, options(nostack, readonly, preserves_flags));
        }
    }
}
