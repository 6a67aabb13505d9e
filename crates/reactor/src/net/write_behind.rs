//! When a turn of the loop writes to many TCP connections, another core makes some of the system calls.
//!
//! A small `send` costs several times the JavaScript that asked for it. A write is left behind only if nobody hears
//! of its completion, and the kernel has said that there is room. It is settled before anything else touches its
//! socket, before the loop moves on and before the process ends.

use std::cell::{Cell, RefCell};
use std::io::{self, IoSlice};
use std::os::fd::AsRawFd;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Descriptor, Kind, Stream};
use crate::errand::{Chore, Errand, is_help_at_hand};
use crate::{Phase, current};

/// With fewer writes in a turn, the loop would only wait for the helper.
const SHORTEST_BURST: usize = 8;
/// A writable socket has a third of its buffer free, which is more than this unless the buffer was made small.
const ROOM_WHEN_WRITABLE: usize = 16 << 10;
/// What the kernel counts for a packet besides its bytes.
const PACKET_OVERHEAD: usize = 1 << 10;

thread_local! {
    /// When the latest turn with writes woke, how many it has had, and how many the one before had.
    static TALLY: Cell<(Option<Instant>, usize, usize)> = const { Cell::new((None, 0, 0)) };
    static UNSETTLED: RefCell<Vec<Rc<Stream>>> = const { RefCell::new(Vec::new()) };
}

struct Write {
    socket: Descriptor,
    bytes: Vec<u8>,
    outcome: io::Result<usize>,
}

impl Chore for Write {
    fn run(&mut self) {
        self.outcome = self.socket.write(&[IoSlice::new(&self.bytes)]);
    }
}

/// One stream's part.
#[derive(Default)]
pub(super) struct WriteBehind {
    errand: Cell<Option<Errand<Write>>>,
    /// How much more the socket is known to take.
    room: Cell<u16>,
    is_ruled_out: Cell<bool>,
}

impl WriteBehind {
    /// Tells whether it has taken `bytes`. If not, they are to be written at once.
    pub fn offer(&self, stream: Rc<Stream>, socket: &Descriptor, bytes: &[u8]) -> bool {
        let (cost, mut room) = (bytes.len() + PACKET_OVERHEAD, usize::from(self.room.take()));
        if self.is_ruled_out.get() || cost > ROOM_WHEN_WRITABLE || !is_in_burst() || !is_help_at_hand() {
            return false;
        }
        if room < cost {
            let Ok(true) = socket.wait_until_writable(Some(Duration::ZERO)) else { return false };
            room = ROOM_WHEN_WRITABLE;
        }
        self.room.set((room - cost) as u16);

        let socket = Descriptor::borrow(socket.as_raw_fd(), Kind::Tcp);
        self.errand.set(Some(Errand::start(Write { socket, bytes: bytes.into(), outcome: Ok(0) })));
        UNSETTLED.with_borrow_mut(|streams| {
            if streams.is_empty() {
                current().defer(Phase::Pending, settle_writes);
            }
            streams.push(stream);
        });
        true
    }

    /// Waits for the write that was left behind, if any. Gives its bytes and how many of them the kernel took.
    pub fn settle(&self) -> Option<io::Result<(Vec<u8>, usize)>> {
        let Write { bytes, outcome, .. } = self.errand.take()?.finish();
        Some(outcome.map(|taken| (bytes, taken)))
    }

    pub fn forget_room(&self) {
        self.room.set(0);
    }

    pub fn rule_out(&self) {
        self.is_ruled_out.set(true);
    }
}

fn is_in_burst() -> bool {
    let (turn, (latest, count, earlier)) = (Some(current().now()), TALLY.get());
    let (count, earlier) = if latest == turn { (count + 1, earlier) } else { (1, count) };
    TALLY.set((turn, count, earlier));
    count.max(earlier) >= SHORTEST_BURST
}

/// Returns once the kernel has every write that this thread left behind.
pub fn settle_writes() {
    for stream in UNSETTLED.take() {
        stream.settle();
    }
}
