//! A keep-alive server that takes each read for one request, and parses nothing.

use std::io::Result;
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsRawFd;

use rustix::net::SendFlags;

use crate::poller::{Poller, READ_SIZE, receive, send_all};

pub const COMMON_FIELDS: &str =
    "Date: Thu, 01 Jan 2026 00:00:00 GMT\r\nConnection: keep-alive\r\nKeep-Alive: timeout=5\r\n";
/// Responses are written in groups, which wakes the client less often.
const GROUP_SIZE: usize = 32;
const LISTENER: usize = 0;

pub fn listen() -> Result<TcpListener> {
    let port = std::env::var("PORT");
    let listener = TcpListener::bind(format!("127.0.0.1:{}", port.as_deref().unwrap_or("0")))?;
    if port.is_err() {
        println!("{}", listener.local_addr()?.port());
    }
    rustix::net::listen(&listener, 10_000)?;
    listener.set_nonblocking(true).map(|()| listener)
}

pub fn hello_with(fields: &str) -> String {
    let head = format!("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n{fields}Transfer-Encoding: chunked\r\n");
    head + "\r\nc\r\nHello world\n\r\n0\r\n\r\n"
}

pub fn say_hello(socket: &TcpStream) -> Result<()> {
    static RESPONSE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| hello_with(COMMON_FIELDS));
    send_all(socket, RESPONSE.as_bytes(), SendFlags::empty())
}

pub fn serve(respond: fn(&TcpStream) -> Result<()>) -> Result<()> {
    let (listener, poller, mut buffer) = (listen()?, Poller::new()?, vec![0; READ_SIZE]);
    poller.add(&listener, LISTENER)?;
    let mut connections = Connections::default();
    let mut asking = Vec::new();
    loop {
        let mut ready = poller.wait()?.peekable();
        while let Some(token) = ready.next() {
            if token == LISTENER {
                for socket in listener.incoming().map_while(Result::ok) {
                    socket.set_nodelay(true)?;
                    connections.watch(socket, &poller)?;
                }
            } else if let Some(socket) = connections.take(token) {
                match receive(&socket, &mut buffer) {
                    Some(0) => poller.remove(&socket)?,
                    Some(_) => asking.push(socket),
                    None => connections.put(socket),
                }
            }
            if asking.len() == GROUP_SIZE || ready.peek().is_none() {
                asking.drain(..).filter(|socket| respond(socket).is_ok()).for_each(|socket| connections.put(socket));
            }
        }
    }
}

/// Open sockets by their descriptors' numbers, which are their tokens too.
#[derive(Default)]
pub struct Connections(Vec<Option<TcpStream>>);

impl Connections {
    pub fn watch(&mut self, socket: TcpStream, poller: &Poller) -> Result<()> {
        poller.add(&socket, socket.as_raw_fd() as usize).map(|()| self.put(socket))
    }

    pub fn take(&mut self, token: usize) -> Option<TcpStream> {
        self.0.get_mut(token)?.take()
    }

    pub fn put(&mut self, socket: TcpStream) {
        let token = socket.as_raw_fd() as usize;
        self.0.resize_with(self.0.len().max(token + 1), || None);
        self.0[token] = Some(socket);
    }
}
