//! UDP sockets, which JavaScript knows by id. A binding that can fail returns a negative errno.

use std::cell::RefCell;
use std::io;
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, RawFd};
use std::rc::Rc;

use rondo_engine::{Callback, Error, Hook, Result, Scope, Subsystem, Value, binding, enter, subsystem};
use rondo_reactor::net::{BindOptions, DatagramSocket, Descriptor, Domain, Kind, ip_address};
use rondo_reactor::{Id, Table};

use crate::net::{address_parts, describe_address, number, report_to, status};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "udp",
    [
        address,
        bind,
        buffer_size,
        close,
        connect,
        create,
        disconnect,
        enqueue,
        fd_of,
        open,
        queued,
        set_hook,
        set_membership,
        set_multicast_interface,
        set_option,
        set_receiving,
        set_referenced,
        try_send,
    ]
);

/// `(id, errno)` or `(id, 0, bytes, address, version, port)`.
static ON_MESSAGE: Hook = Hook::new();

thread_local! {
    static SOCKETS: RefCell<Table<Rc<DatagramSocket>>> = const { RefCell::new(Table::new()) };
}

fn invalid() -> io::Error {
    io::ErrorKind::InvalidInput.into()
}

fn find(id: Id) -> io::Result<Rc<DatagramSocket>> {
    SOCKETS.with_borrow(|sockets| sockets.get(id).cloned()).ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))
}

fn with_descriptor<T>(id: Id, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
    find(id)?.with_descriptor(body)
}

fn parse(address: Option<&str>, port: u32) -> io::Result<Option<SocketAddr>> {
    address.map(|address| ip_address(address, port as u16)).transpose()
}

/// Gives a UDP socket an id.
pub fn adopt(socket: Descriptor) -> Id {
    SOCKETS.with_borrow_mut(|sockets| sockets.insert(DatagramSocket::new(socket)))
}

/// The descriptor stays the handle's own.
pub fn descriptor(id: Id) -> Option<RawFd> {
    with_descriptor(id, |socket| Ok(socket.as_raw_fd())).ok()
}

#[binding]
fn set_hook(scope: &mut Scope, hook: v8::Local<v8::Function>) {
    ON_MESSAGE.set(scope, hook);
    crate::process::at_exit(|| SOCKETS.take().iter().for_each(|(_, socket)| socket.close()));
}

#[binding]
fn create(version: u32) -> i32 {
    number(Descriptor::datagram_socket(if version == 6 { Domain::IPV6 } else { Domain::IPV4 }).map(adopt))
}

#[binding]
fn open(fd: i32) -> i32 {
    number(
        Kind::of(fd).and_then(|kind| if kind == Kind::Udp { Descriptor::adopt(fd).map(adopt) } else { Err(invalid()) }),
    )
}

#[binding]
fn fd_of(id: u32) -> i32 {
    descriptor(id).unwrap_or(-1)
}

#[binding]
fn close(id: u32) {
    if let Some(socket) = SOCKETS.with_borrow_mut(|sockets| sockets.remove(id)) {
        socket.close();
    }
}

#[binding]
fn bind(id: u32, address: &str, port: u32, ipv6_only: bool, reuse_address: bool, reuse_port: bool) -> i32 {
    let options = BindOptions { ipv6_only, reuse_address, reuse_port };
    status(with_descriptor(id, |socket| socket.bind(&ip_address(address, port as u16)?.into(), options)))
}

#[binding]
fn connect(id: u32, address: &str, port: u16) -> i32 {
    status(with_descriptor(id, |socket| socket.socket().connect(&ip_address(address, port)?.into())))
}

#[binding]
fn disconnect(id: u32) -> i32 {
    status(with_descriptor(id, Descriptor::disconnect))
}

#[binding]
fn address<'s>(scope: &mut Scope<'s, '_>, id: u32, of_peer: bool) -> Result<Value<'s>> {
    let read = |socket: &Descriptor| if of_peer { socket.socket().peer_addr() } else { socket.socket().local_addr() };
    describe_address(scope, with_descriptor(id, read))
}

#[binding]
fn set_receiving(id: u32, receiving: bool) -> i32 {
    let deliver = move |outcome: io::Result<(&[u8], Option<SocketAddr>)>| {
        enter(|scope| match outcome {
            Ok((bytes, sender)) => {
                let (address, version, port) = sender.map(address_parts).unwrap_or_default();
                ON_MESSAGE.call(scope, (id, 0, bytes, address, version, port)).map(drop)
            }
            Err(error) => ON_MESSAGE.call(scope, (id, Error::errno(&error))).map(drop),
        });
    };
    status(find(id).and_then(|socket| socket.set_receiver(receiving.then(|| Rc::new(deliver) as _))))
}

#[binding]
fn set_referenced(id: u32, referenced: bool) {
    find(id).iter().for_each(|socket| socket.set_referenced(referenced));
}

#[binding(fast)]
fn try_send(id: u32, bytes: &[u8], address: Option<&str>, port: u32) -> i32 {
    status(find(id).and_then(|socket| socket.try_send(bytes, parse(address, port)?)))
}

#[binding]
fn enqueue(id: u32, bytes: Vec<u8>, address: Option<&str>, port: u32, done: Callback) -> i32 {
    status(find(id).and_then(|socket| socket.enqueue(bytes, parse(address, port)?, report_to(done))))
}

#[binding]
fn queued(id: u32) -> (usize, usize) {
    find(id).map(|socket| socket.queued()).unwrap_or_default()
}

/// Sets the size unless `size` is 0, and returns it.
#[binding]
fn buffer_size(id: u32, is_for_receiving: bool, size: u32) -> i32 {
    number(with_descriptor(id, |socket| {
        let socket = socket.socket();
        match (i32::try_from(size).map_err(|_| invalid())?, is_for_receiving) {
            (0, true) => socket.recv_buffer_size().map(|size| size as u32),
            (0, false) => socket.send_buffer_size().map(|size| size as u32),
            (_, true) => socket.set_recv_buffer_size(size as usize).map(|()| size),
            (_, false) => socket.set_send_buffer_size(size as usize).map(|()| size),
        }
    }))
}

/// `name` is that of the method in JavaScript.
#[binding]
fn set_option(id: u32, name: &str, value: i32) -> i32 {
    status(with_descriptor(id, |socket| {
        let socket = socket.socket();
        match (name, value, socket.local_addr()?.is_ipv6()) {
            ("setBroadcast", ..) => socket.set_broadcast(value != 0),
            ("setTTL", 1..=255, false) => socket.set_ttl_v4(value as u32),
            ("setTTL", 1..=255, true) => socket.set_unicast_hops_v6(value as u32),
            ("setMulticastTTL", -1..=255, false) => socket.set_multicast_ttl_v4(value as u32),
            ("setMulticastTTL", -1..=255, true) => socket.set_multicast_hops_v6(value as u32),
            ("setMulticastLoopback", _, false) => socket.set_multicast_loop_v4(value != 0),
            ("setMulticastLoopback", _, true) => socket.set_multicast_loop_v6(value != 0),
            _ => Err(invalid()),
        }
    }))
}

#[binding]
fn set_multicast_interface(id: u32, interface: &str) -> i32 {
    status(ip_address(interface, 0).and_then(|it| with_descriptor(id, |socket| socket.set_multicast_interface(it))))
}

#[binding]
fn set_membership(id: u32, is_member: bool, group: &str, source: Option<&str>, interface: Option<&str>) -> i32 {
    status(with_descriptor(id, |socket| {
        socket.set_membership(is_member, ip_address(group, 0)?, parse(source, 0)?, parse(interface, 0)?)
    }))
}
