//! Work on the thread pool, and calls into JavaScript that belong to an earlier async context.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rondo_engine::{Value, v8};

use crate::abi::{Data, Handle, Items, Out, Require, Status};
use crate::env::{Env, current_async_context};
use crate::functions::call;
use crate::threadsafe::lock;

type Execute = extern "C" fn(usize, usize);
type Complete = extern "C" fn(&Env, Status, Data);
type AsyncContext = v8::Global<v8::Value>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Idle,
    Queued,
    Running,
    Cancelled,
}

#[derive(Default)]
struct Progress {
    stage: Mutex<Stage>,
    changed: Condvar,
    /// Notifying is a system call even when nobody waits.
    is_awaited: AtomicBool,
}

impl Progress {
    fn advance(&self, from: Stage, to: Stage) -> bool {
        let mut stage = lock(&self.stage);
        let is_due = *stage == from;
        if is_due {
            *stage = to;
            if self.is_awaited.load(Relaxed) {
                self.changed.notify_all();
            }
        }
        is_due
    }
}

/// `napi_async_work`.
struct Work {
    execute: Execute,
    complete: Option<Complete>,
    data: Data,
    context: Rc<AsyncContext>,
    progress: Arc<Progress>,
}

thread_local! {
    static UNFINISHED: RefCell<Vec<Arc<Progress>>> = const { RefCell::new(Vec::new()) };
}

/// Cancels the work that has not begun, and waits for the rest: it uses data that is about to be freed.
pub fn settle_all() {
    for progress in UNFINISHED.take() {
        // The lock that `advance` takes publishes this.
        progress.is_awaited.store(true, Relaxed);
        progress.advance(Stage::Queued, Stage::Cancelled);
        let waited = progress.changed.wait_while(lock(&progress.stage), |stage| *stage == Stage::Running);
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }
}

api! {
    plain fn napi_create_async_work(_, scope, _resource: Handle<'s>, name: Handle<'s>, execute: Option<Execute>, complete: Option<Complete>, data: Data, result: Out<Box<Work>>) {
        name.given()?;
        let context = Rc::new(current_async_context(scope));
        result.set(Box::new(Work { execute: execute.given()?, complete, data, context, progress: Arc::default() }))
    }

    plain fn napi_delete_async_work(_, _, work: Option<Box<Work>>) {
        work.given().map(drop)
    }

    plain fn napi_queue_async_work(env, _, work: Option<&Work>) {
        let &Work { execute, complete, data, ref context, ref progress } = work.given()?;
        progress.advance(Stage::Idle, Stage::Queued).then_some(()).made()?;
        UNFINISHED.with_borrow_mut(|unfinished| {
            // Pruning only when the list is full keeps the cost of a job constant.
            if unfinished.len() == unfinished.capacity() {
                unfinished.retain(|other| *lock(&other.stage) != Stage::Idle);
                unfinished.reserve(unfinished.len());
            }
            unfinished.push(progress.clone());
        });
        let (progress, context) = (progress.clone(), context.clone());
        let addresses = (std::ptr::from_ref(env).expose_provenance(), data.expose_provenance());
        let run = move || {
            let is_wanted = progress.advance(Stage::Queued, Stage::Running);
            if is_wanted {
                execute(addresses.0, addresses.1);
            }
            progress.advance(if is_wanted { Stage::Running } else { Stage::Cancelled }, Stage::Idle);
            if is_wanted { Status::Success } else { Status::Cancelled }
        };
        rondo_reactor::current().spawn_blocking(run, move |status| {
            complete.inspect(|complete| env.call_from_loop(Some(&context), |_| complete(env, status, data)));
        });
        Ok(())
    }

    plain fn napi_cancel_async_work(_, _, work: Option<&Work>) {
        work.given()?.progress.advance(Stage::Queued, Stage::Cancelled).then_some(()).made()
    }

    plain fn napi_async_init(_, scope, _resource: Handle<'s>, name: Handle<'s>, result: Out<Box<AsyncContext>>) {
        name.given()?;
        result.set(Box::new(current_async_context(scope)))
    }

    plain fn napi_async_destroy(_, _, context: Option<Box<AsyncContext>>) {
        context.given().map(drop)
    }

    // An addon's code always runs inside `enter`, which runs ticks and microtasks when it returns.
    js fn napi_make_callback(env, scope, context: Option<&AsyncContext>, receiver: Handle<'s>, function: Handle<'s>, count: usize, arguments: Items<Value<'s>>, result: Out<Handle<'s>>) {
        let (arguments, outer) = (arguments.take(count)?, scope.get_continuation_preserved_embedder_data());
        context.inspect(|context| scope.set_continuation_preserved_embedder_data(v8::Local::new(scope, *context)));
        let outcome = call(env, scope, receiver, function, arguments, result);
        scope.set_continuation_preserved_embedder_data(outer);
        outcome
    }

    plain fn napi_open_callback_scope(env, scope, _resource: Handle<'s>, context: Option<&AsyncContext>, result: Out<Box<AsyncContext>>) {
        result.set(Box::new(current_async_context(scope)))?;
        context.inspect(|context| scope.set_continuation_preserved_embedder_data(v8::Local::new(scope, *context)));
        env.open_callback_scopes.update(|count| count + 1);
        Ok(())
    }

    plain fn napi_close_callback_scope(env, scope, outer: Option<Box<AsyncContext>>) {
        let remaining = env.open_callback_scopes.get().checked_sub(1).ok_or(Status::CallbackScopeMismatch)?;
        scope.set_continuation_preserved_embedder_data(v8::Local::new(scope, *outer.given()?));
        env.open_callback_scopes.set(remaining);
        Ok(())
    }
}
