//! Starting, stopping and awaiting the threads of workers.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, RwLock};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use rondo_engine::{Callback, Error, ErrorClass, Limits, Result, Runtime, Stopper, binding, enter};
use rondo_options::{Options, Origin, split_node_options};
use rondo_reactor::sys::process::usage;
use rondo_reactor::{Id, IdleMeter, KeepAlive, Mailbox};

use super::{Port, attach_port, descriptors};
use crate::performance::{Milestone, reach};
use crate::process::environment::Environment;
use crate::process::{Launch, at_exit, current_launch, run_exit_hooks, run_until_idle};

/// The exit code of a worker that was stopped from outside.
const TERMINATED: i32 = 1;

static LAST_THREAD_ID: AtomicU32 = AtomicU32::new(0);

/// The process waits for its workers at exit only if one has something to write.
static HAS_REPORTING_WORKER: AtomicBool = AtomicBool::new(false);

/// Shared while an isolate is made, and exclusive while one is freed: V8's tasks find their isolate by its
/// address, which a new one must not take before the old one's tasks are gone.
static ISOLATE_ADDRESSES: RwLock<()> = RwLock::new(());

/// When a worker's loop began, and its sleep since then.
type LoopClock = Arc<OnceLock<(Instant, Arc<IdleMeter>)>>;

struct Child {
    clock: LoopClock,
    stopper: Stopper,
    thread: JoinHandle<Result<i32>>,
    hold: KeepAlive,
    on_exit: Callback,
}

thread_local! {
    static CHILDREN: RefCell<BTreeMap<u32, Child>> = const { RefCell::new(BTreeMap::new()) };
    static ENDINGS: Mailbox<u32> = Mailbox::new(reap);
    /// These are set only in a worker.
    static OWN_STOPPER: OnceCell<Stopper> = const { OnceCell::new() };
    static OWN_PORT: Cell<Id> = const { Cell::new(0) };
    static EXIT_CODE: Cell<i32> = const { Cell::new(TERMINATED) };
    static REPORTS: RefCell<Vec<Callback>> = const { RefCell::new(Vec::new()) };
}

fn write_report(report: Callback) {
    enter(|scope| report.call(scope, ()).map(drop));
}

/// Calls `report` after this thread's last `exit` listener, or once it has been stopped from outside.
pub fn report_at_end(report: Callback) {
    if current_launch().thread_id == 0 {
        return at_exit(|| write_report(report));
    }
    HAS_REPORTING_WORKER.store(true, Ordering::Relaxed);
    REPORTS.with_borrow_mut(|reports| reports.push(report));
}

/// Returns false on the main thread.
pub fn stop_current_worker(code: i32) -> bool {
    OWN_STOPPER.with(|stopper| stopper.get().map(|stopper| stopper.stop().then(|| EXIT_CODE.set(code)))).is_some()
}

fn out_of_memory() -> Error {
    let message = "Worker terminated due to reaching memory limit: JS heap out of memory";
    Error::new(ErrorClass::Error, "ERR_WORKER_OUT_OF_MEMORY", message)
}

fn failed_to_start(error: std::io::Error) -> Error {
    let cause = match error.raw_os_error() {
        Some(libc::EMFILE) => "EMFILE".into(),
        Some(libc::EAGAIN) => "EAGAIN".into(),
        _ => error.to_string(),
    };
    Error::new(ErrorClass::Error, "ERR_WORKER_INIT_FAILED", format!("Worker initialization failure: {cause}"))
}

fn reap(thread_id: u32) {
    let Some(child) = CHILDREN.with_borrow_mut(|children| children.remove(&thread_id)) else { return };
    // Only the thread's own clean-up is left, which closes whatever it had open.
    let (code, failure) = match child.thread.join().unwrap_or(Ok(TERMINATED)) {
        Ok(code) => (code, child.stopper.is_out_of_memory().then(out_of_memory)),
        Err(failure) => (TERMINATED, Some(failure)),
    };
    drop(child.hold);
    enter(|scope| child.on_exit.call(scope, (code, failure)).map(drop));
}

fn stop_children() {
    let children = CHILDREN.take();
    children.values().for_each(|child| _ = child.stopper.stop());
    children.into_values().for_each(|child| _ = child.thread.join());
}

/// Tells the parent that the thread is ending, even by a panic.
struct Farewell(rondo_reactor::Remote<u32>, u32);

impl Drop for Farewell {
    fn drop(&mut self) {
        self.0.send(self.1);
    }
}

fn run(limits: Limits, stopper: Stopper, port: Port, clock: LoopClock) -> i32 {
    [Milestone::ProcessStart, Milestone::EngineStart, Milestone::Environment].into_iter().for_each(reach);
    let mut runtime = {
        let _making = ISOLATE_ADDRESSES.read();
        Runtime::new(limits.parameters())
    };
    limits.limit_stack(runtime.isolate());
    stopper.govern(runtime.isolate());
    let _ = OWN_STOPPER.with(|own| own.set(stopper.clone()));
    OWN_PORT.set(attach_port(port));
    descriptors::start_tracking();
    at_exit(stop_children);
    runtime.run(|| {
        let _ = clock.set((Instant::now(), rondo_reactor::current().idle_meter()));
        run_until_idle();
        let reports = REPORTS.take();
        if !reports.is_empty() {
            stopper.reprieve(|| reports.into_iter().for_each(write_report));
        }
    });
    run_exit_hooks();
    rondo_reactor::current().clear();
    descriptors::close_all();
    let _freeing = ISOLATE_ADDRESSES.write();
    drop(runtime);
    EXIT_CODE.get()
}

fn read_options(exec_argv: Option<&[String]>, node_options: Option<&str>) -> Result<Options> {
    let invalid = |what, cause| {
        let message = format!("Initiated Worker with invalid {what}: {cause}");
        Error::new(ErrorClass::Error, "ERR_WORKER_INVALID_EXEC_ARGV", message)
    };
    let mut options = if exec_argv.is_some() { Options::default() } else { current_launch().options.clone() };
    if let Some(text) = node_options {
        let read = split_node_options(text).and_then(|words| options.read(&words, Origin::NodeOptions).map(drop));
        read.map_err(|cause| invalid("NODE_OPTIONS env variable", cause))?;
    }
    options.read(exec_argv.unwrap_or_default(), Origin::Worker).map_err(|cause| invalid("execArgv flags", cause))?;
    Ok(options)
}

/// `variables` alternates names and values; without it the environment is shared. `limits` is completed in place.
/// Returns the thread's id and this end of its control port.
#[binding]
pub fn start_worker(
    name: String,
    exec_argv: Option<Vec<String>>,
    node_options: Option<String>,
    variables: Option<Vec<String>>,
    limits: &mut [f64],
    on_exit: Callback,
) -> Result<(u32, Id)> {
    let [young, old, code, stack] = limits else { return Err(Error::wrong_type("a list of four limits")) };
    let memory = usage::memory_limit().unwrap_or_else(usage::total_memory);
    let limits = Limits { young: *young, old: *old, code: *code, stack: *stack }.completed(memory);
    (*young, *old, *code, *stack) = (limits.young, limits.old, limits.code, limits.stack);
    let options = read_options(exec_argv.as_deref(), node_options.as_deref())?;
    let environment = variables.map_or_else(Environment::current, |list| {
        Environment::private(list.as_chunks().0.iter().map(|[name, value]| (name.clone(), value.clone())).collect())
    });

    let thread_id = LAST_THREAD_ID.fetch_add(1, Ordering::Relaxed) + 1;
    // The first worker is always the main thread's.
    if thread_id == 1 {
        at_exit(|| _ = HAS_REPORTING_WORKER.load(Ordering::Relaxed).then(stop_children));
    }
    let mut exec_argv = exec_argv.unwrap_or_else(|| current_launch().exec_argv.clone());
    exec_argv.pop_if(|word| word == "--");
    let launch = Launch { options, exec_argv, argv: Vec::new(), thread_id };
    let (stopper, (near, far)) = (Stopper::default(), Port::pair());
    let clock = LoopClock::default();
    let (its_stopper, its_clock, parent) = (stopper.clone(), clock.clone(), ENDINGS.with(Mailbox::remote));
    let builder = thread::Builder::new().name(name.replace('\0', "")).stack_size(limits.thread_stack_size());
    let spawned = builder.spawn(move || {
        let _farewell = Farewell(parent, thread_id);
        launch.make_current();
        environment.make_current();
        // Beyond those of its loop, a worker needs a descriptor to load its code with.
        rondo_reactor::try_current().and_then(|_| std::fs::File::open("/dev/null")).map_err(failed_to_start)?;
        Ok(run(limits, its_stopper, far, its_clock))
    });
    let thread = spawned.map_err(failed_to_start)?;
    CHILDREN.with_borrow_mut(|children| {
        children.insert(thread_id, Child { clock, stopper, thread, hold: KeepAlive::held(), on_exit })
    });
    Ok((thread_id, attach_port(near)))
}

#[binding]
pub fn stop_worker(thread_id: u32) {
    CHILDREN.with_borrow(|children| children.get(&thread_id).map(|child| child.stopper.stop()));
}

#[binding]
pub fn set_worker_referenced(thread_id: u32, is_referenced: bool) {
    CHILDREN.with_borrow(|children| children.get(&thread_id).map(|child| child.hold.set_referenced(is_referenced)));
}

/// In a worker, its end of the port to its parent.
#[binding]
pub fn control_port() -> Id {
    OWN_PORT.get()
}

/// The milliseconds that a worker's loop has been idle and active.
#[binding]
pub fn loop_times(thread_id: u32) -> Option<(f64, f64)> {
    let (began, meter) = CHILDREN.with_borrow(|children| children.get(&thread_id)?.clock.get().cloned())?;
    let idle = meter.total();
    Some((idle.as_secs_f64() * 1e3, began.elapsed().saturating_sub(idle).as_secs_f64() * 1e3))
}
