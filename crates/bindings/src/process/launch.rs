//! What a thread was asked to run, and with which options.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Instant;

use rondo_engine::{IntoJs, Result, Scope, Value, binding};
use rondo_options::{Options, Value as OptionValue};
use rondo_reactor::sys::process::arguments;

use crate::performance::{Milestone, reach};

/// The release of Node.js whose API Rondo offers.
pub const NODE_VERSION: &str = "26.15.1";

#[derive(Clone, Default)]
pub struct Launch {
    pub options: Options,
    pub exec_argv: Vec<String>,
    /// The script, if there is one, and its arguments.
    pub argv: Vec<String>,
    /// 0 is the main thread.
    pub thread_id: u32,
}

thread_local! {
    static CURRENT: RefCell<Rc<Launch>> = RefCell::default();
}

impl Launch {
    /// Call this on the thread, before its runtime starts.
    pub fn make_current(self) {
        CURRENT.set(Rc::new(self));
    }
}

pub fn current_launch() -> Rc<Launch> {
    CURRENT.with_borrow(Rc::clone)
}

/// The time of the first call, which `main` makes first of all.
#[inline]
pub fn started_at() -> Instant {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    *STARTED
}

#[binding]
pub fn describe_launch<'s>(scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
    static EXEC_PATH: LazyLock<Option<String>> = LazyLock::new(|| {
        // Linux adds this once an upgrade has replaced the file.
        Some(std::env::current_exe().ok()?.to_string_lossy().trim_end_matches(" (deleted)").into())
    });
    reach(Milestone::BootstrapComplete);
    let launch = current_launch();
    let argv0 = arguments().first().map_or("rondo", String::as_str);
    let exec_path = EXEC_PATH.as_deref().unwrap_or(argv0);
    let (given, skipped) = (launch.options.given().collect::<Vec<_>>(), launch.options.skipped.clone());
    let (exec_argv, argv) = (launch.exec_argv.clone(), launch.argv.clone());
    (exec_path, argv0, exec_argv, argv, std::process::id(), launch.thread_id, given, skipped).into_js(scope)
}

#[binding]
pub fn option<'s>(scope: &mut Scope<'s, '_>, name: &str) -> Result<Value<'s>> {
    match current_launch().options.get(name) {
        Some(OptionValue::Switch(is_on)) => is_on.into_js(scope),
        Some(OptionValue::Number(number)) => number.into_js(scope),
        Some(OptionValue::Text(text)) => text.into_js(scope),
        Some(OptionValue::List(items)) => items.into_js(scope),
        None => ().into_js(scope),
    }
}

#[binding]
pub fn allowed_flags() -> Vec<String> {
    rondo_options::allowed_in_node_options()
}
