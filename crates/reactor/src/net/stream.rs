//! A byte stream over a TCP or Unix socket, a pipe or a terminal.

use std::cell::{Cell, RefCell};
use std::io::{self, IoSlice};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::{AsFd, BorrowedFd};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::write_behind::WriteBehind;
use super::write_queue::{Waiter, WriteQueue};
use super::{Chunk, Descriptor, Done, Kind, Reader, SockAddr, Transport, with_read_buffer};
use crate::sys::prefetch::prefetch_shared;
use crate::{Interest, IoHandler, KeepAlive, Phase, Readiness, Registration, current};

/// After this many reads in a row, other connections get their turn.
const READS_PER_TURN: usize = 16;

/// A read also stops short at TCP's urgent mark, so that must be reported.
#[cfg(target_os = "linux")]
const INCOMING: Interest = Interest::READABLE.add(Interest::PRIORITY);
#[cfg(not(target_os = "linux"))]
const INCOMING: Interest = Interest::READABLE;

/// The [`Transport`] of a descriptor.
///
/// It is registered with the loop once, when it first has to wait, and pauses by remembering readiness.
pub struct Stream {
    this: Weak<Self>,
    // These two are declared first, so that they are dropped before the descriptor.
    behind: WriteBehind,
    registration: RefCell<Option<Registration>>,
    descriptor: RefCell<Option<Descriptor>>,
    reader: RefCell<Option<Rc<dyn Reader>>>,
    /// Exists only while something waits to be written.
    output: RefCell<Option<Box<WriteQueue>>>,
    on_connect: Cell<Option<Done>>,
    /// Active while reading.
    reading: KeepAlive,
    /// Active while connecting or writing, which unref does not abandon.
    busy: KeepAlive,
    bytes_read: Cell<u64>,
    bytes_written: Cell<u64>,
    last_active: Cell<Option<Instant>>,
    /// A write that was left behind has failed. The next read or write must say so: the socket will not.
    late_failure: Cell<Option<Errno>>,
    is_connecting: Cell<bool>,
    is_reading: Cell<bool>,
    is_blocking: Cell<bool>,
    is_shut_down: Cell<bool>,
    is_scheduled: Cell<bool>,
    watches_output: Cell<bool>,
    /// An edge was reported, and no read has since shown that nothing is left.
    may_read: Cell<bool>,
    /// Whether a read that leaves room in the buffer shows that, and so saves a system call.
    trusts_short_read: Cell<bool>,
}

impl Stream {
    pub fn new(descriptor: Descriptor) -> Rc<Self> {
        // The others also stop short at a line's end, a packet's end or a passed descriptor.
        let trusts_short_read = Cell::new(descriptor.kind() == Kind::Tcp);
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            behind: WriteBehind::default(),
            registration: RefCell::default(),
            descriptor: RefCell::new(Some(descriptor)),
            reader: RefCell::default(),
            output: RefCell::default(),
            on_connect: Cell::default(),
            reading: KeepAlive::idle(),
            busy: KeepAlive::idle(),
            bytes_read: Cell::default(),
            bytes_written: Cell::default(),
            last_active: Cell::default(),
            late_failure: Cell::default(),
            is_connecting: Cell::default(),
            is_reading: Cell::default(),
            is_blocking: Cell::default(),
            is_shut_down: Cell::default(),
            is_scheduled: Cell::default(),
            watches_output: Cell::default(),
            may_read: Cell::default(),
            trusts_short_read,
        })
    }

    /// Connects a stream made from [`Descriptor::stream_socket`]. Reads and writes may be asked for at once.
    ///
    /// A refusal, and any failure of a Unix socket, goes to `done` even if it is known straight away.
    pub fn connect(&self, address: &SockAddr, done: Done) -> io::Result<()> {
        if self.is_connecting.get() {
            return Err(Errno::ALREADY.into());
        }
        match self.with_descriptor(|descriptor| descriptor.connect(address)) {
            Err(error) if !matches!(Errno::from_io_error(&error), Some(Errno::INPROGRESS | Errno::INTR)) => {
                if !address.is_unix() && error.kind() != io::ErrorKind::ConnectionRefused {
                    return Err(error);
                }
                current().defer(Phase::Pending, move || done(Err(error)));
            }
            _ => {
                self.watch(true)?;
                self.on_connect.set(Some(done));
                self.is_connecting.set(true);
                self.busy.set_active(true);
            }
        }
        Ok(())
    }

    /// Runs `body`, which must not close this stream; `EBADF` if it is closed already.
    pub fn with_descriptor<T>(&self, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
        self.settle();
        self.behind.forget_room();
        self.lend_descriptor(body)
    }

    /// For a descriptor that others know by its number: no write is left behind for theirs to overtake.
    pub fn share(&self) {
        self.settle();
        self.behind.rule_out();
    }

    /// Whether a write that was left behind has yet to be completed.
    pub fn has_write_behind(&self) -> bool {
        self.behind.is_unsettled()
    }

    pub fn is_closed(&self) -> bool {
        self.descriptor.borrow().is_none()
    }

    /// `None` unless this is a connected TCP socket.
    pub fn peer_address(&self) -> Option<SocketAddr> {
        self.with_descriptor(|descriptor| descriptor.socket().peer_addr()).ok()?.as_socket()
    }

    /// Lets `write` put bytes straight into the descriptor, if none are waiting, and counts as many as it gives.
    pub fn write_with(&self, write: impl FnOnce(BorrowedFd) -> usize) -> usize {
        if !self.writes_at_once() {
            return 0;
        }
        let written = self.with_descriptor(|descriptor| Ok(write(descriptor.as_fd()))).unwrap_or(0);
        self.count_written(written);
        written
    }

    /// Like [`Transport::write`], for bytes that only the close follows. The peer may see the end at once.
    pub fn write_last(&self, bytes: &[u8]) -> io::Result<()> {
        if !self.writes_at_once() {
            return self.write(bytes);
        }
        let taken = self.with_descriptor(|descriptor| descriptor.write_last(bytes))?;
        self.count_written(taken);
        if taken < bytes.len() { self.write(&bytes[taken..]) } else { Ok(()) }
    }

    /// Starts reading with a read, so call it from the loop. A connection that is served and closed before
    /// this turn's pending tasks is never watched at all.
    pub fn read_at_once(self: &Rc<Self>) {
        self.is_reading.set(true);
        self.reading.set_active(true);
        self.may_read.set(true);
        self.read();
        let this = self.clone();
        current().defer(Phase::Pending, move || {
            if this.is_reading.replace(false) {
                this.set_reading(true);
            }
        });
    }

    /// Makes each later write wait until the kernel has taken all of it.
    pub fn set_blocking(&self, blocking: bool) {
        self.settle();
        self.is_blocking.set(blocking);
    }

    /// Sleeps until the queue is empty, giving up once the peer has taken nothing for `patience`.
    pub fn flush_blocking(&self, patience: Option<Duration>) -> io::Result<()> {
        self.settle();
        let mut output = self.output.borrow_mut();
        let Some(queue) = output.as_mut() else { return Ok(()) };
        self.schedule();
        self.with_descriptor(|descriptor| {
            while queue.queued() > 0 {
                if !descriptor.wait_until_writable(patience)? {
                    return Err(Errno::TIMEDOUT.into());
                }
                queue.send(descriptor)?;
            }
            Ok(())
        })
    }

    /// How long ago bytes last moved. The first call only starts the clock, so that other streams pay nothing.
    pub fn idle_time(&self) -> Option<Duration> {
        let since = self.last_active.get();
        self.last_active.set(since.or_else(|| Some(Instant::now())));
        since.map(|since| since.elapsed())
    }

    /// Closes the stream but not its descriptor.
    pub fn detach(&self) -> Option<Descriptor> {
        self.settle();
        let descriptor = self.descriptor.take()?;
        self.registration.take();
        self.set_reading(false);
        self.busy.set_active(false);
        self.is_connecting.set(false);
        let (on_connect, output, reader) = (self.on_connect.take(), self.output.take(), self.reader.take());
        current().defer(Phase::Close, move || {
            if let Some(done) = on_connect {
                done(Err(Errno::CANCELED.into()));
            }
            if let Some(queue) = output {
                queue.abandon(&Errno::CANCELED.into());
            }
            if let Some(reader) = reader {
                reader.closed();
            }
        });
        Some(descriptor)
    }

    /// Completes the writes that were left behind.
    pub(super) fn settle(&self) {
        match self.behind.settle() {
            Some(Ok(rest)) if !rest.is_empty() => {
                self.behind.rule_out();
                self.change_queue(|queue| queue.push(Box::new(rest), 0));
                self.schedule();
            }
            Some(Err(error)) => self.late_failure.set(Errno::from_io_error(&error)),
            _ => {}
        }
    }

    pub(super) fn is_write_under_way(&self) -> bool {
        self.behind.is_under_way()
    }

    fn start_write_behind(&self, bytes: &[u8]) -> bool {
        // A read must be there to report a failure; and a first write is too often followed by the close.
        let is_suitable = self.is_reading.get() && self.trusts_short_read.get() && self.bytes_written.get() > 0;
        let is_possible = is_suitable && self.writes_at_once() && self.late_failure.get().is_none();
        let Some(this) = self.this.upgrade().filter(|_| is_possible) else { return false };
        self.lend_descriptor(|socket| Ok(self.behind.offer(this, socket, bytes))).unwrap_or(false)
    }

    /// For what may happen beside a write that was left behind.
    fn lend_descriptor<T>(&self, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
        body(self.descriptor.borrow().as_ref().ok_or(Errno::BADF)?)
    }

    fn take_late_failure(&self) -> io::Result<()> {
        self.late_failure.take().map_or(Ok(()), |errno| Err(errno.into()))
    }

    fn writes_at_once(&self) -> bool {
        self.settle();
        !self.is_shut_down.get() && !self.is_blocking.get() && !self.is_connecting.get() && self.queued() == 0
    }

    fn count_written(&self, count: usize) {
        self.bytes_written.set(self.bytes_written.get() + count as u64);
        self.note_activity();
    }

    fn note_activity(&self) {
        if self.last_active.get().is_some() {
            self.last_active.set(Some(Instant::now()));
        }
    }

    /// Room to write is watched only once it has been lacking: Unix sockets report it at each read of the peer.
    fn watch(&self, output: bool) -> io::Result<()> {
        let interest = if output { INCOMING | Interest::WRITABLE } else { INCOMING };
        let mut registration = self.registration.borrow_mut();
        match (&*registration, self.this.upgrade()) {
            (None, Some(this)) => {
                let register = |descriptor: &Descriptor| current().register(descriptor.as_fd(), interest, this);
                *registration = Some(self.with_descriptor(register)?);
            }
            (Some(registration), _) if output && !self.watches_output.get() => registration.set_interest(interest)?,
            _ => return Ok(()),
        }
        self.watches_output.set(output);
        Ok(())
    }

    /// For work that no new edge will announce.
    fn schedule(&self) {
        if !self.is_scheduled.replace(true)
            && let Some(this) = self.this.upgrade()
        {
            current().defer(Phase::Pending, move || {
                this.is_scheduled.set(false);
                this.flush();
                this.read();
            });
        }
    }

    fn read(&self) {
        with_read_buffer(|buffer| {
            for _ in 0..READS_PER_TURN {
                if !self.may_read.get() || !self.is_reading.get() || self.is_connecting.get() {
                    return;
                }
                let Some(reader) = self.reader.borrow().clone() else { return };
                match self.lend_descriptor(|descriptor| descriptor.read(buffer)) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.may_read.set(false),
                    Ok(length @ 1..) => {
                        self.may_read.set(length == buffer.len() || !self.trusts_short_read.get());
                        self.bytes_read.set(self.bytes_read.get() + length as u64);
                        self.note_activity();
                        reader.data(&buffer[..length]);
                    }
                    ending => {
                        self.set_reading(false);
                        self.settle();
                        return reader.end(ending.and_then(|_| self.take_late_failure()));
                    }
                }
            }
            self.schedule();
        });
    }

    fn change_queue(&self, change: impl FnOnce(&mut WriteQueue)) {
        change(self.output.borrow_mut().get_or_insert_default());
        self.busy.set_active(true);
    }

    fn wait(&self, waiter: Waiter) {
        if self.is_closed() {
            let (Waiter::Flush(done) | Waiter::Shutdown(done)) = waiter;
            return current().defer(Phase::Pending, move || done(Err(Errno::CANCELED.into())));
        }
        self.settle();
        self.change_queue(|queue| queue.wait(waiter));
        if self.queued() == 0 {
            self.schedule();
        }
    }

    fn flush(&self) {
        if self.is_connecting.get() {
            return;
        }
        let Some(mut queue) = self.output.take() else { return };
        let before = queue.queued();
        let outcome = self.with_descriptor(|descriptor| queue.send(descriptor));
        if queue.queued() < before {
            self.note_activity();
        }
        if let Err(error) = outcome.and_then(|()| if queue.queued() > 0 { self.watch(true) } else { Ok(()) }) {
            self.busy.set_active(false);
            return queue.abandon(&error);
        }
        let satisfied = queue.take_satisfied();
        self.busy.set_active(!queue.is_idle());
        self.output.replace((!queue.is_idle()).then_some(queue));
        for waiter in satisfied {
            match waiter {
                Waiter::Flush(done) => done(Ok(())),
                Waiter::Shutdown(done) if self.is_closed() => done(Err(Errno::CANCELED.into())),
                Waiter::Shutdown(done) => done(self.with_descriptor(|it| it.socket().shutdown(Shutdown::Write))),
            }
        }
    }

    fn finish_connecting(&self) {
        self.is_connecting.set(false);
        let outcome = self.with_descriptor(|descriptor| descriptor.socket().take_error()?.map_or(Ok(()), Err));
        self.busy.set_active(self.output.borrow().is_some());
        if let Some(done) = self.on_connect.take() {
            done(outcome);
        }
    }

    fn write_blocking(&self, slices: &[IoSlice]) -> io::Result<usize> {
        self.flush_blocking(None)?;
        let mut copies = slices.to_vec();
        let mut left = &mut copies[..];
        self.with_descriptor(|descriptor| {
            loop {
                let written = descriptor.write(left)?;
                IoSlice::advance_slices(&mut left, written);
                if left.is_empty() {
                    return Ok(slices.iter().map(|slice| slice.len()).sum());
                }
                descriptor.wait_until_writable(None)?;
            }
        })
    }
}

impl IoHandler for Stream {
    fn ready(self: Rc<Self>, readiness: Readiness) {
        // No second edge will come for an end that arrived together with data.
        if readiness.hung_up {
            self.trusts_short_read.set(false);
        }
        if readiness.readable {
            self.may_read.set(true);
        }
        if readiness.writable && self.is_connecting.get() {
            self.finish_connecting();
        }
        if readiness.readable {
            self.read();
        }
        if readiness.writable {
            self.flush();
        }
    }

    fn prefetch(&self) {
        self.reader.borrow().as_ref().inspect(|reader| prefetch_shared(reader));
    }
}

impl Transport for Stream {
    fn set_reader(&self, reader: Rc<dyn Reader>) {
        if !self.is_closed() {
            self.reader.replace(Some(reader));
        }
    }

    fn has_reader(&self) -> bool {
        self.reader.borrow().is_some()
    }

    fn set_reading(&self, reading: bool) {
        let reading = reading && !self.is_closed();
        if self.is_reading.replace(reading) == reading {
            return;
        }
        self.reading.set_active(reading);
        if !reading {
            return;
        }
        match (self.watch(false), self.this.upgrade()) {
            (Err(error), Some(this)) => current().defer(Phase::Pending, move || {
                this.set_reading(false);
                let Some(reader) = this.reader.borrow().clone() else { return };
                reader.end(Err(error));
            }),
            _ if self.may_read.get() => self.schedule(),
            _ => {}
        }
    }

    fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        // Such a stream would only keep waiting for the helper.
        if self.behind.has_errand() {
            self.behind.rule_out();
        }
        self.settle();
        self.take_late_failure()?;
        let written = if self.is_shut_down.get() {
            return Err(Errno::PIPE.into());
        } else if self.is_blocking.get() {
            self.write_blocking(slices)?
        } else if self.is_connecting.get() || self.queued() > 0 {
            0
        } else {
            self.with_descriptor(|descriptor| descriptor.write(slices))?
        };
        self.count_written(written);
        Ok(written)
    }

    fn write_behind(&self, bytes: &[u8]) -> io::Result<bool> {
        let is_taken = self.behind.append(bytes) || self.start_write_behind(bytes);
        if is_taken {
            self.count_written(bytes.len());
        }
        Ok(is_taken)
    }

    fn enqueue(&self, chunk: Chunk, offset: usize) {
        if self.is_closed() {
            return;
        }
        self.settle();
        // The write that came short may have been cut by `IOV_MAX` and not by a full buffer: no edge follows that.
        if self.queued() == 0 {
            self.schedule();
        }
        self.bytes_written.set(self.bytes_written.get() + chunk.len().saturating_sub(offset) as u64);
        self.change_queue(|queue| queue.push(chunk, offset));
    }

    fn queued(&self) -> usize {
        self.output.borrow().as_ref().map_or(0, |queue| queue.queued())
    }

    fn when_flushed(&self, done: Done) {
        self.wait(Waiter::Flush(done));
    }

    fn shutdown(&self, done: Done) {
        self.is_shut_down.set(true);
        self.wait(Waiter::Shutdown(done));
    }

    fn close(&self) {
        self.detach();
    }

    fn set_referenced(&self, referenced: bool) {
        self.reading.set_referenced(referenced);
    }

    fn totals(&self) -> (u64, u64) {
        (self.bytes_read.get(), self.bytes_written.get())
    }

    fn stream(&self) -> Option<Rc<Stream>> {
        self.this.upgrade()
    }
}
