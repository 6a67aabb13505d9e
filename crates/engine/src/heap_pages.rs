//! Carves the pages of V8's heap out of huge pages.
//!
//! V8 maps each 256 KiB page by itself, at a random address, so a growing heap takes a fault for every 4 KiB.
//! The `v8` crate cannot be given a page allocator; instead V8's own gets a copy of its method table in which
//! one method is ours. V8 still frees each page by itself.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rondo_reactor::sys::memory::{HUGE_PAGE, are_huge_pages_lent_out, prefer_huge_pages};

const HEAP_PAGE: usize = 256 << 10;
/// The snapshot fills this many pages. Of as many more, a small program leaves most untouched.
const FIRST_PAGES: usize = 16;
/// A huge page that takes longer was no gain: the kernel had to compact memory, or a hypervisor to fetch it.
const SLOW_FAULT: Duration = Duration::from_micros(500);
/// `v8::PageAllocator::kReadWrite`
const READ_WRITE: i32 = 2;
/// The place of `GetPageAllocator` among the methods of `v8::Platform`, after its two destructors.
const GET_PAGE_ALLOCATOR: usize = 2;
/// How many methods `v8::PageAllocator` has, and how many words of type information precede them.
const METHODS: usize = 19;
const PREAMBLE: usize = 2;

type Object = *mut *const *const c_void;

unsafe extern "C" {
    /// Returns 0 if there is no memory.
    #[link_name = "_ZN2v84base13PageAllocator13AllocatePagesEPvmmNS_13PageAllocator10PermissionE"]
    fn map_pages(allocator: Object, hint: usize, length: usize, alignment: usize, access: i32) -> usize;
}

struct Carver {
    pages_given: usize,
    /// What is left of the latest huge page.
    rest: Range<usize>,
    /// No huge page is asked for until this many pages are given.
    resumes_at: usize,
}

static CARVER: Mutex<Carver> = Mutex::new(Carver { pages_given: 0, rest: 0..0, resumes_at: 0 });

/// Call this before V8 is initialised.
pub(crate) fn install(platform: &v8::Platform) {
    if are_huge_pages_lent_out() {
        CARVER.lock().unwrap_or_else(PoisonError::into_inner).resumes_at = 2 * FIRST_PAGES;
    }
    // SAFETY: both objects begin with a pointer to their method table, laid out as v8-platform.h declares it.
    // No other thread uses the allocator yet, and the copy is never freed.
    unsafe {
        let platform: Object = std::ptr::from_ref(platform).cast_mut().cast();
        let get_allocator: unsafe extern "C" fn(Object) -> Object =
            std::mem::transmute(*(*platform).add(GET_PAGE_ALLOCATOR));
        let allocator = get_allocator(platform);
        let table = std::slice::from_raw_parts((*allocator).sub(PREAMBLE), PREAMBLE + METHODS).to_vec().leak();
        if let Some(method) = table.iter_mut().find(|method| **method == map_pages as *const c_void) {
            *method = allocate as *const c_void;
            *allocator = table.as_ptr().add(PREAMBLE);
        }
    }
}

/// Gives back the part of the latest huge page that V8 has not asked for.
pub fn release_spare_pages() {
    let rest = std::mem::take(&mut CARVER.lock().unwrap_or_else(PoisonError::into_inner).rest);
    if !rest.is_empty() {
        // SAFETY: the range was mapped by `allocate`, which has given none of it away.
        unsafe { libc::munmap(rest.start as *mut c_void, rest.len()) };
    }
}

unsafe extern "C" fn allocate(allocator: Object, hint: usize, length: usize, alignment: usize, access: i32) -> usize {
    // SAFETY: V8 passes its allocator, and the sizes are multiples of its page size.
    let map = |length, alignment| unsafe { map_pages(allocator, hint, length, alignment, access) };
    let is_for_heap = access == READ_WRITE && alignment == HEAP_PAGE;
    // This is for one large object, all of which is about to be written.
    if is_for_heap && length >= HUGE_PAGE {
        let address = map(length, HUGE_PAGE);
        prefer_huge_pages(address, if address == 0 { 0 } else { length });
        return address;
    }
    if !is_for_heap || length != HEAP_PAGE {
        return map(length, alignment);
    }
    let mut carver = CARVER.lock().unwrap_or_else(PoisonError::into_inner);
    let place = carver.pages_given;
    carver.pages_given += 1;
    if carver.rest.is_empty() {
        let is_sparse = (FIRST_PAGES..2 * FIRST_PAGES).contains(&place);
        let address = if is_sparse || place < carver.resumes_at { 0 } else { map(HUGE_PAGE, HUGE_PAGE) };
        if address == 0 {
            return map(length, alignment);
        }
        prefer_huge_pages(address, HUGE_PAGE);
        let before = Instant::now();
        // SAFETY: the memory was just mapped for writing, and is all zeros.
        unsafe { (address as *mut u8).write_volatile(0) };
        if before.elapsed() > SLOW_FAULT {
            carver.resumes_at = 2 * (place + FIRST_PAGES);
        }
        carver.rest = address..address + HUGE_PAGE;
    }
    carver.rest.start += HEAP_PAGE;
    carver.rest.start - HEAP_PAGE
}
