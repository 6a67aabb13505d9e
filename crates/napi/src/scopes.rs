//! Handle scopes that an addon opens and closes by itself. The crate's scopes are tied to a Rust
//! block, so these use its C glue directly.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use rondo_engine::{Scope, Value, v8};

use crate::abi::{Handle, Out, Outcome, Require, Status};

/// Room for a `v8::HandleScope`, which is three words, or four in a debug build of V8.
type RawScope = MaybeUninit<[usize; 4]>;

unsafe extern "C" {
    fn v8__HandleScope__CONSTRUCT(room: *mut RawScope, isolate: v8::UnsafeRawIsolatePtr);
    fn v8__HandleScope__DESTRUCT(scope: *mut RawScope);
}

struct OpenScope {
    /// V8 keeps no pointer to it, so it may move.
    raw: RawScope,
    /// A handle of the scope outside, into which one value may escape.
    exit: Option<*mut usize>,
}

thread_local! {
    /// The addon knows a scope by its depth.
    static OPEN: RefCell<Vec<OpenScope>> = const { RefCell::new(Vec::new()) };
}

fn slot_of(value: Value) -> *mut usize {
    // SAFETY: a local handle is the address of a word that holds the value.
    unsafe { std::mem::transmute::<Value, *mut usize>(value) }
}

fn open(scope: &mut Scope, exit: Option<*mut usize>, result: Out<usize>) -> Outcome {
    OPEN.with_borrow_mut(|open| {
        result.set(open.len() + 1)?;
        let mut raw = RawScope::uninit();
        // SAFETY: there is room for it, and `close` destroys scopes in the reverse order.
        unsafe { v8__HandleScope__CONSTRUCT(&mut raw, scope.as_raw_isolate_ptr()) };
        open.push(OpenScope { raw, exit });
        Ok(())
    })
}

fn close(depth: usize) -> Outcome {
    (depth > 0).then_some(()).given()?;
    let innermost = OPEN.with_borrow_mut(|open| if open.len() == depth { open.pop() } else { None });
    let mut raw = innermost.ok_or(Status::HandleScopeMismatch)?.raw;
    // SAFETY: `open` constructed it, and it is the addon's innermost scope.
    unsafe { v8__HandleScope__DESTRUCT(&mut raw) };
    Ok(())
}

api! {
    plain fn napi_open_handle_scope(_, scope, result: Out<usize>) {
        open(scope, None, result)
    }

    plain fn napi_open_escapable_handle_scope(_, scope, result: Out<usize>) {
        // V8 hands out `undefined` itself from a shared slot; a copy has its own.
        let undefined: Value = v8::undefined(scope).into();
        let exit = slot_of(v8::Local::new(scope, undefined));
        open(scope, Some(exit), result)
    }

    plain fn napi_close_handle_scope(_, _, depth: usize) {
        close(depth)
    }

    plain fn napi_close_escapable_handle_scope(_, _, depth: usize) {
        close(depth)
    }

    plain fn napi_escape_handle(_, _, depth: usize, value: Handle<'s>, result: Out<Handle<'s>>) {
        let value = value.given()?;
        let exit = OPEN.with_borrow_mut(|open| open.get_mut(depth.wrapping_sub(1)).map(|scope| scope.exit.take()));
        let exit = exit.given()?.ok_or(Status::EscapeCalledTwice)?;
        // SAFETY: `exit` is a live handle of the outer scope; this is what V8's own `Escape` does.
        result.give(unsafe {
            exit.write(slot_of(value).read());
            std::mem::transmute::<*mut usize, Value<'s>>(exit)
        })
    }
}
