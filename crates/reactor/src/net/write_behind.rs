//! When a turn of the loop makes many small TCP writes, another core makes some of the system calls, and the writes
//! to one socket share a call.
//!
//! A small `send` costs several times the JavaScript that asked for it. A write is left behind only if nobody hears
//! of its completion, and the kernel has said that there is room. It is settled before anything else touches its
//! socket, before the loop sleeps or polls a second time, and before the process ends.

use std::cell::{Cell, RefCell};
use std::io::{self, IoSlice};
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Descriptor, Kind, Stream};
use crate::errand::{Chore, Errand, is_help_at_hand};
use crate::flusher::{self, Held};
use crate::{Phase, current, lock};

/// With fewer writes in a turn, the loop would only wait for the helper.
const SHORTEST_BURST: usize = 8;
/// A writable socket has a third of its buffer free, which is more than this unless the buffer was made small.
const ROOM_WHEN_WRITABLE: usize = 16 << 10;
/// What the kernel counts for a packet besides its bytes.
const PACKET_OVERHEAD: usize = 1 << 10;

/// The latest turn with writes.
#[derive(Clone, Copy)]
struct Tally {
    woke_at: Option<Instant>,
    number: u16,
    writes: usize,
    writes_of_the_one_before: usize,
}

thread_local! {
    static TALLY: Cell<Tally> =
        const { Cell::new(Tally { woke_at: None, number: 0, writes: 0, writes_of_the_one_before: 0 }) };
    /// Each with the loop's count of polls at its write.
    static UNSETTLED: RefCell<Vec<(Rc<Stream>, u64)>> = const { RefCell::new(Vec::new()) };
    static IS_REVIEW_DUE: Cell<bool> = const { Cell::new(false) };
}

struct Write {
    socket: Descriptor,
    /// What the kernel has not taken.
    bytes: Vec<u8>,
    failure: Option<io::Error>,
    is_watched: bool,
}

impl Write {
    fn take_outcome(&mut self) -> io::Result<Vec<u8>> {
        let rest = std::mem::take(&mut self.bytes);
        self.failure.take().map_or(Ok(rest), Err)
    }
}

impl Chore for Write {
    fn run(&mut self) {
        if !self.bytes.is_empty() && self.failure.is_none() {
            match self.socket.write(&[IoSlice::new(&self.bytes)]) {
                Ok(taken) => drop(self.bytes.drain(..taken)),
                Err(error) => self.failure = Some(error),
            }
        }
    }
}

impl Held for Write {
    fn let_out(&mut self) {
        self.is_watched = false;
        self.run();
    }
}

/// Writes that wait for more. Once this is dropped, the flusher has no use for the socket.
struct Gathering(Arc<Mutex<Write>>);

impl Gathering {
    fn add(&self, bytes: &[u8]) {
        let mut write = lock(&self.0);
        write.bytes.extend_from_slice(bytes);
        let was_watched = std::mem::replace(&mut write.is_watched, true);
        drop(write);
        if !was_watched {
            flusher::watch(self.0.clone());
        }
    }

    fn finish(self) -> io::Result<Vec<u8>> {
        let mut write = lock(&self.0);
        write.run();
        write.take_outcome()
    }
}

impl Drop for Gathering {
    fn drop(&mut self) {
        lock(&self.0).bytes.clear();
    }
}

enum Unsettled {
    Errand(Errand<Write>),
    Gathering(Gathering),
}

/// One stream's part.
#[derive(Default)]
pub(super) struct WriteBehind {
    unsettled: RefCell<Option<Unsettled>>,
    /// How much more the socket is known to take.
    room: Cell<u16>,
    /// The number of the latest turn in which the stream wrote.
    turn: Cell<u16>,
    /// Whether it wrote more than once in that turn.
    has_repeated: Cell<bool>,
    is_ruled_out: Cell<bool>,
}

impl WriteBehind {
    /// Adds `bytes` to the writes that are being gathered, and tells whether it could.
    pub fn append(&self, bytes: &[u8]) -> bool {
        let Some(Unsettled::Gathering(gathering)) = &*self.unsettled.borrow() else { return false };
        let Some(room) = usize::from(self.room.get()).checked_sub(bytes.len()) else { return false };
        self.room.set(room as u16);
        self.has_repeated.set(true);
        count_write();
        gathering.add(bytes);
        true
    }

    /// Tells whether it has taken `bytes`. If not, they are to be written at once. Settle first.
    pub fn offer(&self, stream: Rc<Stream>, socket: &Descriptor, bytes: &[u8]) -> bool {
        let (cost, mut room) = (bytes.len() + PACKET_OVERHEAD, usize::from(self.room.take()));
        if self.is_ruled_out.get() || cost > ROOM_WHEN_WRITABLE {
            return false;
        }
        let Tally { number, writes, writes_of_the_one_before, .. } = count_write();
        let is_repeat = self.turn.replace(number) == number;
        let expects_more = self.has_repeated.replace(is_repeat) || is_repeat;
        let is_burst = writes.max(writes_of_the_one_before) >= SHORTEST_BURST;
        if !is_burst || !(if expects_more { flusher::is_at_hand() } else { is_help_at_hand() }) {
            return false;
        }
        if room < cost {
            let Ok(true) = socket.wait_until_writable(Some(Duration::ZERO)) else { return false };
            room = ROOM_WHEN_WRITABLE;
        }
        self.room.set((room - cost) as u16);

        let socket = Descriptor::borrow(socket.as_raw_fd(), Kind::Tcp);
        let write = Write { socket, bytes: bytes.into(), failure: None, is_watched: expects_more };
        self.unsettled.replace(Some(if expects_more {
            let write = Arc::new(Mutex::new(write));
            flusher::watch(write.clone());
            Unsettled::Gathering(Gathering(write))
        } else {
            Unsettled::Errand(Errand::start(write))
        }));
        UNSETTLED.with_borrow_mut(|streams| streams.push((stream, current().polls())));
        schedule_review();
        true
    }

    /// Completes what was left behind, if anything. Gives the bytes that the kernel did not take.
    pub fn settle(&self) -> Option<io::Result<Vec<u8>>> {
        Some(match self.unsettled.take()? {
            Unsettled::Errand(errand) => errand.finish().take_outcome(),
            Unsettled::Gathering(gathering) => gathering.finish(),
        })
    }

    pub fn is_unsettled(&self) -> bool {
        self.unsettled.borrow().is_some()
    }

    pub fn has_errand(&self) -> bool {
        matches!(*self.unsettled.borrow(), Some(Unsettled::Errand(_)))
    }

    pub fn is_under_way(&self) -> bool {
        matches!(&*self.unsettled.borrow(), Some(Unsettled::Errand(errand)) if !errand.is_done())
    }

    pub fn forget_room(&self) {
        self.room.set(0);
    }

    pub fn rule_out(&self) {
        self.is_ruled_out.set(true);
    }
}

fn count_write() -> Tally {
    let (woke_at, mut tally) = (Some(current().now()), TALLY.get());
    if tally.woke_at != woke_at {
        tally =
            Tally { woke_at, number: tally.number.wrapping_add(1), writes: 0, writes_of_the_one_before: tally.writes };
    }
    tally.writes += 1;
    TALLY.set(tally);
    tally
}

fn schedule_review() {
    if !IS_REVIEW_DUE.replace(true) {
        current().defer(Phase::Pending, review);
    }
}

/// What the helper has not finished gets one more turn, so that the loop can go on with the first answers meanwhile.
fn review() {
    IS_REVIEW_DUE.set(false);
    let polls = current().polls();
    let mut unsettled = UNSETTLED.take();
    unsettled.retain(|(stream, begun_at)| {
        let lingers = *begun_at == polls && stream.is_write_under_way();
        if !lingers {
            stream.settle();
        }
        lingers
    });
    if !unsettled.is_empty() {
        schedule_review();
    }
    UNSETTLED.set(unsettled);
}

/// Returns once the kernel has every write that this thread left behind.
pub fn settle_writes() {
    for (stream, _) in UNSETTLED.take() {
        stream.settle();
    }
}
