//! A primary that accepts and deals connections to two workers in turn. Each serves one request.

use std::io::{self, IoSlice, IoSliceMut, Result};
use std::mem::MaybeUninit;
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

use crate::poller::{Poller, READ_SIZE, receive, send_all};
use crate::server::{Connections, hello_with, listen};
use crate::spawn::socket_pair;

pub const WORKER: &str = "cluster-worker";
const WORKERS: usize = 2;
const MOST_IN_A_SEND: usize = 32;
const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(MOST_IN_A_SEND));
const LANE: usize = 0;

pub fn deal() -> Result<()> {
    let mut seats = Vec::new();
    for _ in 0..WORKERS {
        let (lane, theirs) = socket_pair()?;
        // A worker ends when its lane does.
        seats.push((lane, Vec::new(), Command::new(std::env::current_exe()?).arg(WORKER).stdin(theirs).spawn()?));
    }
    let (listener, poller) = (listen()?, Poller::new()?);
    poller.add(&listener, 0)?;
    let mut turns = (0..WORKERS).cycle();
    loop {
        drop(poller.wait()?);
        for (socket, turn) in listener.incoming().map_while(Result::ok).zip(&mut turns) {
            seats[turn].1.push(socket);
        }
        for (lane, hand, _) in &mut seats {
            hand.chunks(MOST_IN_A_SEND).try_for_each(|sockets| pass(lane.as_fd(), sockets))?;
            hand.clear();
        }
    }
}

fn pass(lane: BorrowedFd, sockets: &[TcpStream]) -> Result<()> {
    let descriptors: Vec<_> = sockets.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    let bytes = [IoSlice::new(&[0; MOST_IN_A_SEND][..sockets.len()])];
    Ok(sendmsg(lane, &bytes, &mut control, SendFlags::NOSIGNAL).map(drop)?)
}

/// `None` if the lane is empty, and no socket once it has ended.
fn take_dealt(lane: BorrowedFd) -> Option<Vec<TcpStream>> {
    let (mut space, mut bytes) = ([MaybeUninit::uninit(); CONTROL_SPACE], [0; MOST_IN_A_SEND]);
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    recvmsg(lane, &mut [IoSliceMut::new(&mut bytes)], &mut control, flags).ok()?;
    match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => Some(descriptors.map(TcpStream::from).collect()),
        _ => Some(Vec::new()),
    }
}

pub fn work() -> Result<()> {
    let (lane, poller, mut buffer) = (io::stdin(), Poller::new()?, vec![0; READ_SIZE]);
    poller.add(&lane, LANE)?;
    let response = hello_with("Date: Thu, 01 Jan 2026 00:00:00 GMT\r\nConnection: close\r\n");
    // Tells whether the connection is over. The response and the end share a packet.
    let mut try_to_serve = |socket: &TcpStream| {
        let length = receive(socket, &mut buffer);
        if length > Some(0) && send_all(socket, response.as_bytes(), SendFlags::MORE).is_ok() {
            let _ = socket.shutdown(Shutdown::Write);
        }
        length.is_some()
    };
    let mut waiting = Connections::default();
    loop {
        for token in poller.wait()? {
            if let Some(socket) = waiting.take(token) {
                if try_to_serve(&socket) { poller.remove(&socket)? } else { waiting.put(socket) }
            }
            while let Some(sockets) = (token == LANE).then(|| take_dealt(lane.as_fd())).flatten() {
                if sockets.is_empty() {
                    return Ok(());
                }
                for socket in sockets {
                    if socket.set_nodelay(true).is_ok() && !try_to_serve(&socket) {
                        waiting.watch(socket, &poller)?;
                    }
                }
            }
        }
    }
}
