//! Streams and listeners, without JavaScript. Each test has a thread, and so a loop, of its own.

use std::cell::{Cell, RefCell};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use rondo_reactor::net::{BindOptions, Descriptor, Domain, Listener, Reader, Stream, Transport, ip_address};
use rondo_reactor::{Phase, current};

#[derive(Default)]
struct Log {
    bytes: RefCell<Vec<u8>>,
    has_ended: Cell<bool>,
    is_closed: Cell<bool>,
}

impl Reader for Log {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        self.bytes.borrow_mut().extend(bytes);
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        outcome.unwrap();
        self.has_ended.set(true);
    }

    fn closed(self: Rc<Self>) {
        self.is_closed.set(true);
    }
}

fn reading(fd: impl Into<OwnedFd>) -> (Rc<Stream>, Rc<Log>) {
    let (stream, log) = (Stream::new(Descriptor::try_from(fd.into()).unwrap()), Rc::<Log>::default());
    stream.set_reader(log.clone());
    stream.set_reading(true);
    (stream, log)
}

fn tcp_pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0)
}

fn turn_until(condition: impl Fn() -> bool) {
    while !condition() {
        // Or the turn that met the condition early would go on to sleep.
        current().defer(Phase::Check, || {});
        current().turn();
    }
}

#[test]
fn an_end_that_arrives_together_with_data_is_seen() {
    let (mut peer, own) = tcp_pair();
    peer.write_all(b"last words").unwrap();
    peer.shutdown(Shutdown::Write).unwrap();
    let (_stream, log) = reading(own);
    current().run();
    assert_eq!((&log.bytes.borrow()[..], log.has_ended.get()), (&b"last words"[..], true));
}

#[test]
fn data_behind_an_urgent_mark_is_seen() {
    let (mut peer, own) = tcp_pair();
    peer.set_nodelay(true).unwrap();
    peer.write_all(b"before").unwrap();
    socket2::SockRef::from(&peer).send_out_of_band(b"!").unwrap();
    peer.write_all(b" after").unwrap();
    let (_stream, log) = reading(own);
    turn_until(|| *log.bytes.borrow() == b"before after");
}

#[test]
fn what_arrives_while_paused_is_read_on_resuming() {
    let (own, mut peer) = io::pipe().unwrap();
    let (stream, log) = reading(own);
    stream.set_reading(false);
    peer.write_all(b"waiting").unwrap();
    current().turn();
    assert!(log.bytes.borrow().is_empty());
    stream.set_reading(true);
    turn_until(|| *log.bytes.borrow() == b"waiting");
}

#[test]
fn a_busy_stream_lets_the_rest_of_the_turn_run() {
    struct Refill(RefCell<UnixStream>, Cell<usize>);
    impl Reader for Refill {
        fn data(self: Rc<Self>, _: &[u8]) {
            self.1.update(|reads| reads + 1);
            self.0.borrow_mut().write_all(b"more").unwrap();
        }

        fn end(self: Rc<Self>, _: io::Result<()>) {}
    }
    let (own, mut peer) = UnixStream::pair().unwrap();
    peer.write_all(b"first").unwrap();
    let (stream, _) = reading(own);
    let refill = Rc::new(Refill(peer.into(), 0.into()));
    stream.set_reader(refill.clone());
    current().turn();
    let after_one_turn = refill.1.get();
    current().defer(Phase::Check, || current().stop());
    current().run();
    assert!(0 < after_one_turn && after_one_turn < refill.1.get());
}

#[test]
fn queued_writes_keep_their_order_and_precede_the_shutdown() {
    let (own, mut peer) = UnixStream::pair().unwrap();
    let stream = Stream::new(Descriptor::try_from(OwnedFd::from(own)).unwrap());
    let pieces: Vec<Vec<u8>> = (0..2000).map(|index| vec![index as u8; index]).collect();
    stream.write_chunks(pieces.iter().map(|piece| Box::new(piece.clone()) as _).collect()).unwrap();
    stream.write(b"tail").unwrap();
    assert!(stream.queued() > 0);
    stream.shutdown(Box::new(Result::unwrap));
    assert_eq!(stream.write(b"late").unwrap_err().kind(), io::ErrorKind::BrokenPipe);
    let receiver = std::thread::spawn(move || {
        let mut all = Vec::new();
        peer.read_to_end(&mut all).map(|_| all).unwrap()
    });
    current().run();
    assert!(receiver.join().unwrap() == [pieces.concat(), b"tail".to_vec()].concat());
}

#[test]
fn closing_cancels_whoever_waits_and_tells_the_reader() {
    let (own, _peer) = UnixStream::pair().unwrap();
    let (stream, log) = reading(own);
    stream.write(&vec![0; 8 << 20]).unwrap();
    let errno = Rc::new(Cell::new(None));
    let seen = errno.clone();
    stream.when_flushed(Box::new(move |outcome| seen.set(outcome.unwrap_err().raw_os_error())));
    stream.close();
    assert!(!log.is_closed.get(), "nothing is called before the close phase");
    current().run();
    assert_eq!((errno.get(), log.is_closed.get()), (Some(libc::ECANCELED), true));
}

#[test]
fn a_listener_accepts_a_crowd_that_one_edge_announced() {
    let socket = Descriptor::stream_socket(Domain::IPV4).unwrap();
    socket.bind(&ip_address("127.0.0.1", 0).unwrap().into(), BindOptions::default()).unwrap();
    let address = socket.socket().local_addr().unwrap();
    let logs = Rc::new(RefCell::new(Vec::new()));
    let accepted = logs.clone();
    let acceptor = move |connection: io::Result<Descriptor>| {
        let (stream, log) = (Stream::new(connection.unwrap()), Rc::<Log>::default());
        stream.set_reader(log.clone());
        stream.set_reading(true);
        accepted.borrow_mut().push(log);
    };
    let listener = Listener::new(socket, 511, Rc::new(acceptor)).unwrap();
    for _ in 0..150 {
        let client = Stream::new(Descriptor::stream_socket(Domain::IPV4).unwrap());
        client.connect(&address, Box::new(Result::unwrap)).unwrap();
        client.write(b"written while connecting").unwrap();
    }
    turn_until(|| logs.borrow().iter().filter(|log| *log.bytes.borrow() == b"written while connecting").count() == 150);
    listener.close();
}
