//! The thread that sends what a loop holds back, within a millisecond or two, should the loop be held up itself.

use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::lock;

const LONGEST_HOLD: Duration = Duration::from_millis(1);

/// Bytes that wait for company.
pub(crate) trait Held: Send {
    /// Sends what can be sent without blocking. The watch is then over.
    fn let_out(&mut self);
}

static WATCHED: Mutex<Vec<Arc<Mutex<dyn Held>>>> = Mutex::new(Vec::new());
static FLUSHER: LazyLock<Option<Thread>> = LazyLock::new(|| {
    let serve = || {
        loop {
            thread::sleep(LONGEST_HOLD);
            if !flush_watched() {
                thread::park();
            }
        }
    };
    Some(thread::Builder::new().name("rondo-flusher".into()).spawn(serve).ok()?.thread().clone())
});

/// Sends whatever any channel or socket is holding back. Call it before the process ends or signals another.
pub fn flush_held() {
    flush_watched();
}

/// Tells whether anything was watched.
fn flush_watched() -> bool {
    // No caller may return while another is still writing.
    static FLUSHING: Mutex<()> = Mutex::new(());
    let _turn = lock(&FLUSHING);
    let watched = std::mem::take(&mut *lock(&WATCHED));
    watched.iter().for_each(|held| lock(held).let_out());
    !watched.is_empty()
}

/// Nothing may be held back without it. The first call starts the thread.
pub(crate) fn is_at_hand() -> bool {
    FLUSHER.is_some()
}

/// Has `held` let out soon, whatever the loop does.
pub(crate) fn watch(held: Arc<Mutex<dyn Held>>) {
    lock(&WATCHED).push(held);
    FLUSHER.iter().for_each(Thread::unpark);
}
