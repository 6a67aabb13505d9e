//! Spares each scavenge a walk over V8's list of the objects that the snapshot's contexts share.
//!
//! The list has thousands of entries, and all are old, so a scavenge finds nothing there. V8 reads it up to the first
//! `undefined`, which therefore stands in for the first entry while a scavenge runs.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use crate::hidden;
use crate::layout::Tagged;

/// A `RootVisitor` that notes the ends of the list.
#[repr(C)]
struct Finder {
    /// Of V8's methods, only `VisitRootPointer` is called.
    methods: *const [Visit; 4],
    first: *mut Tagged,
    /// The `undefined` that ends the list. It is read-only, so it never moves.
    end: Tagged,
}

type Visit = unsafe extern "C" fn(&mut Finder, root: i32, description: *const u8, entry: *mut Tagged);

thread_local! {
    static FIRST: Cell<*mut Tagged> = const { Cell::new(null_mut()) };
    static END: Cell<Tagged> = const { Cell::new(Tagged(0)) };
    static DISPLACED: Cell<Option<Tagged>> = const { Cell::new(None) };
}

/// Call this on the thread of an isolate that will not be made into a snapshot, which would lengthen the list.
pub(crate) fn hide_from_scavenges(isolate: &mut v8::Isolate) {
    FIRST.set(null_mut());
    isolate.add_gc_prologue_callback(before, null_mut(), v8::GCType::kGCTypeAll);
    isolate.add_gc_epilogue_callback(after, null_mut(), v8::GCType::kGCTypeScavenge);
}

extern "C" fn before(isolate: v8::UnsafeRawIsolatePtr, kind: v8::GCType, _: v8::GCCallbackFlags, _: *mut c_void) {
    restore();
    if kind != v8::GCType::kGCTypeScavenge {
        return;
    }
    if FIRST.get().is_null() {
        find(isolate);
    }
    // SAFETY: the list lives as long as its isolate, and no old object moves before it is restored.
    DISPLACED.set(Some(unsafe { FIRST.get().replace(END.get()) }));
}

extern "C" fn after(_: v8::UnsafeRawIsolatePtr, _: v8::GCType, _: v8::GCCallbackFlags, _: *mut c_void) {
    restore();
}

fn restore() {
    if let Some(entry) = DISPLACED.take() {
        // SAFETY: as in `before`.
        unsafe { FIRST.get().write(entry) };
    }
}

fn find(isolate: v8::UnsafeRawIsolatePtr) {
    unsafe extern "C" fn visit(finder: &mut Finder, _: i32, _: *const u8, entry: *mut Tagged) {
        if finder.first.is_null() {
            finder.first = entry;
        }
        // SAFETY: V8 passes a place in the list.
        finder.end = unsafe { entry.read() };
    }
    let mut finder = Finder { methods: &[visit; 4], first: null_mut(), end: Tagged(0) };
    // SAFETY: the method is the fourth of `RootVisitor`, after two destructors and `VisitRootPointers`.
    unsafe { hidden::visit_object_cache(isolate, (&raw mut finder).cast()) };
    FIRST.set(finder.first);
    END.set(finder.end);
}
