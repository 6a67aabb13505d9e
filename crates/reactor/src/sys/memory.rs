//! Advice to the kernel on this process's memory. Only Linux is given any, and it may ignore it.

use std::alloc::{GlobalAlloc, Layout, System};

/// The size of a transparent huge page on x86-64, and on Arm with 4 KiB pages.
pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages, which take one fault where small ones take 512.
pub fn prefer_huge_pages(address: usize, length: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no content, and is refused for what is not mapped.
    unsafe {
        libc::madvise(address as *mut _, length, libc::MADV_HUGEPAGE);
    }
    let _ = (address, length);
}

/// Whether the kernel hands free huge pages back to a hypervisor, as under Firecracker or WSL. A new one then takes
/// milliseconds to fetch, while a few megabytes of small pages are at hand.
pub fn are_huge_pages_lent_out() -> bool {
    /// Until a driver asks for reports, the setting is above any order of pages.
    const HUGE_ORDER: u32 = 9;
    let setting = std::fs::read_to_string("/sys/module/page_reporting/parameters/page_reporting_order");
    setting.is_ok_and(|order| order.trim_end().parse().is_ok_and(|order: u32| order <= HUGE_ORDER))
}

/// Asks for huge pages in a large block that `malloc` has just given. Its start keeps small ones, since a program may
/// use little of it. So does a block within the heap, which would keep the advice when it is freed.
#[inline]
pub fn advise_on_block<T>(block: *mut T, length: usize) -> *mut T {
    /// glibc's header is all that precedes a block with a mapping of its own.
    const HEADER: usize = 16;
    if length >= 2 * HUGE_PAGE && block.addr() % rustix::param::page_size() == HEADER {
        prefer_huge_pages(block.addr() - HEADER + HUGE_PAGE, length - HUGE_PAGE);
    }
    block
}

/// The C library's allocator, with [`advise_on_block`].
pub struct Allocator;

// SAFETY: each method passes its caller's promises on to the system's.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        advise_on_block(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        advise_on_block(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, length: usize) -> *mut u8 {
        // SAFETY: see above.
        unsafe { System.realloc(block, layout, length) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Left alone, glibc returns the buffers that each collection frees, and faults them in again at once. Once a large
/// block has been freed it keeps twice that much; unlike `mallopt`, this leaves it free to adapt further.
pub fn keep_free_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

/// Faults in this much of the allocator's heap with one call, which costs half as much as page by page.
/// It only lasts after [`keep_free_memory`].
pub fn prepare_heap(length: usize) {
    let mut block = Vec::<u8>::with_capacity(length);
    let page = rustix::param::page_size();
    let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(page));
    #[cfg(target_os = "linux")]
    // SAFETY: the range is inside the block, and the advice changes no content. Kernels before 5.14 refuse it.
    unsafe {
        libc::madvise(start.cast(), length.saturating_sub(page), libc::MADV_POPULATE_WRITE);
    }
    let _ = start;
}

/// glibc keeps what was freed, such as the megabytes that V8's compilers work in.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The read-only segments of the program and its libraries. Starting up reads megabytes of them that nothing
/// reads again: link tables, and the snapshot.
#[derive(Default)]
pub struct Constants(Vec<std::ops::Range<usize>>);

impl Constants {
    /// Call this before any addon is loaded: an addon may be unloaded, or have relocations in such a segment.
    pub fn find() -> Self {
        #[allow(unused_mut)]
        let mut found = Self::default();
        #[cfg(target_os = "linux")]
        {
            unsafe extern "C" fn add(object: *mut libc::dl_phdr_info, _: usize, found: *mut libc::c_void) -> i32 {
                // SAFETY: the dynamic linker describes a loaded object, and passes on the pointer given below.
                let (base, segments, found) = unsafe {
                    let segments = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
                    ((*object).dlpi_addr, segments, &mut *found.cast::<Constants>())
                };
                let constant = segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags == libc::PF_R);
                found.0.extend(
                    constant.map(|it| (base + it.p_vaddr) as usize..(base + it.p_vaddr + it.p_filesz) as usize),
                );
                0
            }
            // SAFETY: `add` gets a pointer to `found`, which outlives the call.
            unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut found).cast()) };
        }
        found
    }

    /// Unmaps their pages. Those that are read again come back from the file.
    pub fn release(&self) {
        let page = rustix::param::page_size();
        for segment in &self.0 {
            let start = segment.start.next_multiple_of(page);
            let length = segment.end.saturating_sub(start) / page * page;
            // SAFETY: these pages are clean copies of a file that stays mapped.
            unsafe { libc::madvise(start as *mut _, length, libc::MADV_DONTNEED) };
        }
    }
}
