//! What an addon can learn of its host, and what runs when its thread ends.

use std::cell::RefCell;
use std::ffi::c_char;
use std::ptr;

use crate::abi::{Data, Finalize, Out, Require, Status};
use crate::env::{Env, IS_ENDING, is_inside_addon};
use crate::references::{self, Finalizer};
use crate::{threadsafe, work};

pub const NEWEST_VERSION: i32 = 10;

/// `napi_node_version`.
#[repr(C)]
pub struct NodeVersion {
    pub numbers: [u32; 3],
    pub release: *const c_char,
}

#[derive(Clone, Copy)]
enum Cleanup {
    Plain(extern "C" fn(Data)),
    /// Is also given its own handle, with which it reports that it is done.
    Async(extern "C" fn(usize, Data), usize),
}

#[derive(Default)]
struct Thread {
    envs: Vec<&'static Env>,
    cleanups: Vec<(&'static Env, Cleanup, Data)>,
    last_handle: usize,
    node_version: Option<&'static NodeVersion>,
}

thread_local! {
    static THREAD: RefCell<Thread> = RefCell::default();
}

pub fn begin(numbers: [u32; 3]) {
    let version = Box::leak(Box::new(NodeVersion { numbers, release: c"node".as_ptr() }));
    THREAD.with_borrow_mut(|thread| thread.node_version = Some(version));
    rondo_bindings::process::at_exit(end);
}

pub fn adopt(env: &'static Env) {
    THREAD.with_borrow_mut(|thread| thread.envs.push(env));
}

/// Lets every addon clean up, unless the whole process is ending in the midst of its work.
fn end() {
    if is_inside_addon() || (rondo_engine::is_running() && rondo_reactor::current().is_alive()) {
        return;
    }
    IS_ENDING.set(true);
    work::settle_all();
    while let Some((env, cleanup, data)) = THREAD.with_borrow_mut(|thread| thread.cleanups.pop()) {
        env.call_from_loop(None, |_| match cleanup {
            Cleanup::Plain(hook) => hook(data),
            Cleanup::Async(hook, handle) => hook(handle, data),
        });
    }
    threadsafe::close_all();
    references::finalize_all();
    for env in THREAD.take().envs.into_iter().rev() {
        env.instance_data.get().inspect(|finalizer| finalizer.run());
    }
    references::release_all();
}

fn remove_cleanup(is_it: impl Fn(Cleanup, Data) -> bool) {
    THREAD.with_borrow_mut(|thread| thread.cleanups.retain(|(_, cleanup, data)| !is_it(*cleanup, *data)));
}

api! {
    plain fn napi_get_version(_, _, result: Out<u32>) {
        result.set(NEWEST_VERSION as u32)
    }

    plain fn napi_get_node_version(_, _, result: Out<&NodeVersion>) {
        result.set(THREAD.with_borrow(|thread| thread.node_version).made()?)
    }

    plain fn node_api_get_module_file_name(env, _, result: Out<*const c_char>) {
        result.set(env.file_url.as_ptr())
    }

    // There is no libuv loop. An addon that would use one is refused when it is loaded.
    plain fn napi_get_uv_event_loop(_, _, result: Out<Data>) {
        result.offer(ptr::null_mut());
        Err(Status::GenericFailure)
    }

    plain fn napi_set_instance_data(env, _, data: Data, callback: Option<Finalize>, hint: Data) {
        env.instance_data.set(Some(Finalizer { env, callback, data, hint }));
        Ok(())
    }

    plain fn napi_get_instance_data(env, _, result: Out<Data>) {
        result.set(env.instance_data.get().map_or(ptr::null_mut(), |finalizer| finalizer.data))
    }

    plain fn napi_add_env_cleanup_hook(env, _, hook: Option<extern "C" fn(Data)>, data: Data) {
        let hook = Cleanup::Plain(hook.given()?);
        THREAD.with_borrow_mut(|thread| thread.cleanups.push((env, hook, data)));
        Ok(())
    }

    plain fn napi_remove_env_cleanup_hook(_, _, hook: Option<extern "C" fn(Data)>, data: Data) {
        let hook = hook.given()?;
        remove_cleanup(|cleanup, given| matches!(cleanup, Cleanup::Plain(it) if ptr::fn_addr_eq(it, hook)) && given == data);
        Ok(())
    }

    plain fn napi_add_async_cleanup_hook(env, _, hook: Option<extern "C" fn(usize, Data)>, data: Data, result: Out<usize>) {
        let hook = hook.given()?;
        THREAD.with_borrow_mut(|thread| {
            thread.last_handle += 1;
            thread.cleanups.push((env, Cleanup::Async(hook, thread.last_handle), data));
            result.offer(thread.last_handle);
        });
        Ok(())
    }
}

exported! {
    fn napi_remove_async_cleanup_hook(handle: usize) -> Status {
        remove_cleanup(|cleanup, _| matches!(cleanup, Cleanup::Async(_, it) if it == handle));
        if handle == 0 { Status::InvalidArg } else { Status::Success }
    }
}
