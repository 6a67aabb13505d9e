//! New contexts.

use std::cell::Cell;
use std::rc::Rc;

use rondo_engine::{Hook, Scope, Value, binding, collect_garbage, sandboxed_context, v8};

/// This many contexts take about 48 MB.
const CONTEXTS_PER_COLLECTION: u32 = 300;
/// A larger heap is mostly something else, and would take too long a pause.
const SMALL_HEAP: usize = 72 << 20;

thread_local! {
    static CONTEXTS_MADE: Cell<u32> = const { Cell::new(0) };
}

/// A context's own microtask queue, which the context keeps alive.
struct OwnQueue(#[expect(dead_code, reason = "V8 holds the pointer")] v8::UniqueRef<v8::MicrotaskQueue>);
struct ForbidsWasm;

#[binding]
pub fn create_context<'s>(
    scope: &mut Scope<'s, '_>,
    sandbox: Option<v8::Local<'s, v8::Object>>,
    allows_strings: bool,
    allows_wasm: bool,
    has_own_queue: bool,
) -> v8::Local<'s, v8::Object> {
    let mut queue = has_own_queue.then(|| v8::MicrotaskQueue::new(scope, v8::MicrotasksPolicy::Explicit));
    let microtask_queue = queue.as_mut().map(|queue| &raw mut **queue);
    let context = match sandbox {
        Some(sandbox) => sandboxed_context(scope, sandbox, microtask_queue),
        None => v8::Context::new(scope, v8::ContextOptions { microtask_queue, ..Default::default() }),
    };
    context.set_security_token(scope.get_current_context().get_security_token(scope));
    context.set_allow_generation_from_strings(allows_strings);
    if let Some(queue) = queue {
        context.set_slot(Rc::new(OwnQueue(queue)));
    }
    if !allows_wasm {
        context.set_slot(Rc::new(ForbidsWasm));
        scope.set_allow_wasm_code_generation_callback(may_compile_wasm);
    }
    collect_dead_contexts(scope, context);
    context.global(scope)
}

/// Only a full collection frees a context. V8 would fault in 100 MB before its first, and from then on be marking a
/// small heap half the time, which slows the making of contexts and keeps alive those made meanwhile.
fn collect_dead_contexts(scope: &mut Scope, newest: v8::Local<v8::Context>) {
    CONTEXTS_MADE.set((CONTEXTS_MADE.get() + 1) % CONTEXTS_PER_COLLECTION);
    if CONTEXTS_MADE.get() == 0 && scope.get_heap_statistics().used_heap_size() < SMALL_HEAP {
        collect_garbage(&mut v8::ContextScope::new(scope, newest));
    }
}

extern "C" fn may_compile_wasm(context: v8::Local<v8::Context>, _: v8::Local<v8::String>) -> bool {
    context.get_slot::<ForbidsWasm>().is_none()
}

/// Runs the current context's microtasks, if it has a queue of its own.
pub fn drain_own_queue(scope: &mut Scope) {
    let context = scope.get_current_context();
    if context.get_slot::<OwnQueue>().is_some() {
        context.get_microtask_queue().perform_checkpoint(scope);
    }
}

#[binding]
pub fn heap_in_use(scope: &mut Scope, collects_first: bool) -> usize {
    if collects_first {
        scope.low_memory_notification();
    }
    scope.get_heap_statistics().used_heap_size()
}

static FORMAT_STACK: Hook = Hook::new();

#[binding]
pub fn format_stacks_with(scope: &mut Scope, format: v8::Local<v8::Function>) {
    FORMAT_STACK.set(scope, format);
    scope.set_prepare_stack_trace_callback(format_stack);
}

fn format_stack<'s>(scope: &mut Scope<'s, '_>, error: Value<'s>, sites: v8::Local<'s, v8::Array>) -> Value<'s> {
    let global = scope.get_current_context().global(scope);
    // V8 looks for a pending exception before it looks at the result.
    FORMAT_STACK.call(scope, (global, error, sites)).unwrap_or(error)
}
