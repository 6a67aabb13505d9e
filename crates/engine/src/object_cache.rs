//! Spares each scavenge a walk over V8's two lists of the objects that the snapshot's contexts share.
//!
//! They have thousands of entries, and all are old, so a scavenge finds nothing there. V8 reads a list up to the first
//! `undefined`, which therefore stands in for the first entry while a scavenge runs.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use v8::{GCCallbackFlags, GCType, UnsafeRawIsolatePtr};

use crate::hidden;
use crate::layout::Tagged;

/// One list, which is also the `RootVisitor` that finds it.
#[repr(C)]
struct List {
    /// Of V8's methods only the fourth is called, `VisitRootPointer`.
    methods: *const [Visit; 4],
    first: *mut Tagged,
    /// The `undefined` that ends the list, which never moves; or the first entry, while that is hidden.
    spare: Tagged,
    is_hidden: bool,
}

type Visit = unsafe extern "C" fn(&mut List, root: i32, description: *const u8, entry: *mut Tagged);

thread_local! {
    static LISTS: RefCell<Option<[List; 2]>> = const { RefCell::new(None) };
}

static IS_SHARED: AtomicBool = AtomicBool::new(false);

/// Under two of V8's experimental flags, the isolates of all threads have one list of strings.
pub(crate) fn heed(flags: &[String]) {
    let shares = |flag: &String| ["--shared-string-table", "--harmony-struct"].contains(&&*flag.replace('_', "-"));
    IS_SHARED.store(flags.iter().any(shares), Relaxed);
}

/// Call this on the thread of an isolate that will not be made into a snapshot, which would lengthen the lists.
pub(crate) fn hide_from_scavenges(isolate: &mut v8::Isolate) {
    extern "C" fn before(isolate: UnsafeRawIsolatePtr, kind: GCType, _: GCCallbackFlags, _: *mut c_void) {
        set_hidden(isolate, kind == GCType::kGCTypeScavenge);
    }
    extern "C" fn after(isolate: UnsafeRawIsolatePtr, _: GCType, _: GCCallbackFlags, _: *mut c_void) {
        set_hidden(isolate, false);
    }
    if IS_SHARED.load(Relaxed) {
        return;
    }
    LISTS.set(None);
    isolate.add_gc_prologue_callback(before, null_mut(), GCType::kGCTypeAll);
    isolate.add_gc_epilogue_callback(after, null_mut(), GCType::kGCTypeScavenge);
}

fn set_hidden(isolate: UnsafeRawIsolatePtr, is_hidden: bool) {
    LISTS.with_borrow_mut(|lists| {
        let find_both = || [hidden::visit_object_cache, hidden::visit_string_cache].map(|walk| find(isolate, walk));
        for list in lists.get_or_insert_with(find_both) {
            if std::mem::replace(&mut list.is_hidden, is_hidden) != is_hidden {
                // SAFETY: the list lives as long as its isolate, and no old object moves while it is hidden.
                list.spare = unsafe { list.first.replace(list.spare) };
            }
        }
    });
}

fn find(isolate: UnsafeRawIsolatePtr, walk: unsafe fn(UnsafeRawIsolatePtr, *mut c_void)) -> List {
    unsafe extern "C" fn visit(list: &mut List, _: i32, _: *const u8, entry: *mut Tagged) {
        if list.first.is_null() {
            list.first = entry;
        }
        // SAFETY: V8 passes a place in the list.
        list.spare = unsafe { entry.read() };
    }
    let mut list = List { methods: &[visit; 4], first: null_mut(), spare: Tagged(0), is_hidden: false };
    // SAFETY: the isolate is this thread's, and the walk only reads.
    unsafe { walk(isolate, (&raw mut list).cast()) };
    list
}
