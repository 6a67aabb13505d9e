//! Functions of V8 that its API does not offer, on the same terms as the layouts in `layout.rs`.
//!
//! The static supply links them by name. The shared one does not export them, so its build reads the names in this
//! file and measures how far each is from [`find_heap`], which it does export.

use std::ffi::c_void;

use v8::UnsafeRawIsolatePtr;

use crate::layout::Tagged;

unsafe extern "C" {
    /// Constructs an object whose one member is the isolate's `Heap`.
    #[link_name = "_ZN2v88internal23StrongRootAllocatorBaseC1EPNS_7IsolateE"]
    pub fn find_heap(heap: *mut *mut c_void, isolate: UnsafeRawIsolatePtr);
}

type Handle = *const Tagged;

macro_rules! hidden {
    ($($(#[$doc:meta])* $symbol:literal fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
            #[cfg(not(shared_v8))]
            unsafe extern "C" {
                #[link_name = $symbol]
                fn linked($($argument: $type),*) $(-> $result)?;
            }
            #[cfg(shared_v8)]
            let linked: unsafe extern "C" fn($($type),*) $(-> $result)? = {
                const DISTANCE: isize = match isize::from_str_radix(env!($symbol), 10) {
                    Ok(distance) => distance,
                    Err(_) => panic!("the build gives a number"),
                };
                // SAFETY: the build measured the library that is linked.
                unsafe { std::mem::transmute((find_heap as *const u8).wrapping_offset(DISTANCE)) }
            };
            // SAFETY: left to the caller.
            unsafe { linked($($argument),*) }
        }
    )*};
}

hidden! {
    "_ZN2v88internal4Heap14CollectGarbageENS0_15AllocationSpaceENS0_23GarbageCollectionReasonENS_15GCCallbackFlagsENS0_21PerformHeapLimitCheckENS0_34PerformIneffectiveMarkCompactCheckE"
    fn collect_garbage(heap: *mut c_void, space: i32, reason: i32, flags: i32, limit_check: i32, progress_check: i32);

    /// An isolate is its own `Factory`. The result is a handle, or null with an exception for too great a length.
    "_ZN2v88internal11FactoryBaseINS0_7FactoryEE19NewRawOneByteStringEjNS0_14AllocationTypeENS0_14AllocationHintE"
    fn new_raw_string(factory: UnsafeRawIsolatePtr, length: u32, space: u8, hint: u8) -> *mut Tagged;

    /// What is left of `Function::Call` without its scopes and timers.
    "_ZN2v88internal9Execution4CallEPNS0_7IsolateENS0_12DirectHandleINS0_6ObjectEEES6_NS_4base6VectorIKS6_EE"
    fn call(isolate: UnsafeRawIsolatePtr, function: Handle, receiver: Handle, arguments: *const Handle, count: usize) -> Handle;

    "_ZN2v88internal22SerializerDeserializer25IterateStartupObjectCacheEPNS0_7IsolateEPNS0_11RootVisitorE"
    fn visit_object_cache(isolate: UnsafeRawIsolatePtr, visitor: *mut c_void);

    "_ZN2v88internal22SerializerDeserializer28IterateSharedHeapObjectCacheEPNS0_7IsolateEPNS0_11RootVisitorE"
    fn visit_string_cache(isolate: UnsafeRawIsolatePtr, visitor: *mut c_void);
}
