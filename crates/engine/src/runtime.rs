//! An isolate with the core library in it, and the snapshot from which it starts.

use v8::script_compiler::CompileOptions;

use crate::platform::{TaskRoute, setup};
use crate::{Error, Result, Scope, buffer_memory, call, door, enter, host, object_cache};

pub struct Runtime {
    isolate: v8::OwnedIsolate,
    _tasks: TaskRoute,
}

impl Runtime {
    /// Makes this thread's isolate. `parameters` carries its limits.
    pub fn new(parameters: v8::CreateParams) -> Self {
        let mut parameters = parameters
            .external_references(host::external_references())
            .array_buffer_allocator(buffer_memory::allocator());
        if let Some(snapshot) = setup().library.snapshot() {
            parameters = parameters.snapshot_blob(snapshot.into());
        }
        let make_isolate = || v8::Isolate::new(parameters);
        let mut isolate = cfg_select! {
            all(target_os = "linux", target_env = "gnu") => { crate::interposed::with_stack_unasked(make_isolate) }
            _ => { make_isolate() }
        };
        isolate.set_microtasks_policy(v8::MicrotasksPolicy::Explicit);
        isolate.set_oom_error_handler(crate::heap::on_out_of_memory);
        isolate.add_message_listener(door::on_message);
        isolate.set_promise_reject_callback(door::on_rejection);
        buffer_memory::watch(&mut isolate);
        object_cache::hide_from_scavenges(&mut isolate);
        Self { _tasks: TaskRoute::open(&isolate), isolate }
    }

    pub fn isolate(&mut self) -> &mut v8::Isolate {
        &mut self.isolate
    }

    /// Starts the library, which runs the program's first script, and then calls `drive` to run the
    /// loop. [`enter`] works until `drive` returns.
    pub fn run<T>(&mut self, drive: impl FnOnce() -> T) -> T {
        v8::scope!(scope, &mut self.isolate);
        let restored = v8::Context::from_snapshot(scope, 0, v8::ContextOptions::default());
        let context = restored.unwrap_or_else(|| v8::Context::new(scope, v8::ContextOptions::default()));
        let _entered = v8::ContextScope::new(scope, context);
        // SAFETY: the handle is withdrawn below, before its scope closes.
        door::CONTEXT.set(Some(unsafe { context.extend_lifetime_unchecked() }));
        enter(|scope| {
            let start = match restored {
                Some(_) => scope.get_context_data_from_snapshot_once(0).expect("the snapshot holds its start"),
                None => host::bootstrap(scope)?,
            };
            call(scope, start, ()).map(drop)
        });
        let outcome = drive();
        door::CONTEXT.set(None);
        outcome
    }
}

/// Evaluates the library's start-up modules and returns the heap that they leave.
pub fn create_snapshot() -> Result<Vec<u8>, String> {
    let mut isolate = v8::Isolate::snapshot_creator(Some(host::external_references()), None);
    let outcome = {
        v8::scope!(scope, &mut isolate);
        let blank = v8::Context::new(scope, v8::ContextOptions::default());
        scope.set_default_context(blank);
        let context = v8::Context::new(scope, v8::ContextOptions::default());
        scope.add_context(context);
        let sandboxed = crate::sandbox::empty_context(scope, None);
        scope.add_context(sandboxed);
        describe_failure(&mut v8::ContextScope::new(scope, context), |scope| {
            let start = host::bootstrap(scope)?;
            scope.add_context_data(context, start);
            Ok(())
        })
    };
    let blob = isolate.create_blob(v8::FunctionCodeHandling::Keep).ok_or("V8 made no snapshot")?;
    outcome?;
    assert!(blob.can_be_rehashed(), "the snapshot would fix the hash seed");
    Ok(blob.to_vec())
}

/// Compiles every function of each module, for isolates that start from `snapshot`.
pub fn create_code_cache(snapshot: Vec<u8>, ids: &[String]) -> Result<Vec<Vec<u8>>, String> {
    // A cache is valid only for the read-only heap that it was made with.
    let parameters = v8::CreateParams::default().external_references(host::external_references());
    let mut isolate = v8::Isolate::new(parameters.snapshot_blob(snapshot.into()));
    v8::scope!(scope, &mut isolate);
    let context = v8::Context::new(scope, v8::ContextOptions::default());
    describe_failure(&mut v8::ContextScope::new(scope, context), |scope| {
        ids.iter()
            .map(|id| {
                let module = host::compile_module(scope, id, CompileOptions::EagerCompile)?;
                Ok(module.create_code_cache().ok_or(Error::Thrown)?.to_vec())
            })
            .collect()
    })
}

fn describe_failure<T>(scope: &mut Scope, body: impl FnOnce(&mut Scope) -> Result<T>) -> Result<T, String> {
    v8::tc_scope!(scope, scope);
    body(scope).map_err(|error| {
        let file = scope.message().and_then(|message| message.get_script_resource_name(scope));
        match file.zip(scope.stack_trace()) {
            Some((file, stack)) => {
                format!("{}: {}", file.to_rust_string_lossy(scope), stack.to_rust_string_lossy(scope))
            }
            None => format!("{error:?}"),
        }
    })
}
