//! The DevTools endpoint. It has threads of its own, as it must answer while the script is paused.

use std::io::{self, BufReader, Read, Write};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rondo_reactor::sys::process::write_standard;
use serde_json::json;

use super::inbox::{Event, Inbox, Peer, next_session_id};
use super::websocket::{self, CLOSE, PING, PONG, TEXT};

const LARGEST_HEAD: usize = 16 << 10;
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 64;

pub struct Target {
    /// The secret in the WebSocket's path.
    pub id: String,
    pub title: String,
    pub url: String,
    /// Whether `/json` gives the secret away.
    pub is_listed: bool,
    pub inbox: Arc<Inbox>,
}

pub struct Server {
    address: SocketAddr,
    is_closing: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(host: &str, port: u16, target: Target) -> io::Result<Self> {
        let listener = TcpListener::bind((host, port))?;
        let (address, is_closing) = (listener.local_addr()?, Arc::new(AtomicBool::new(false)));
        let flag = is_closing.clone();
        let acceptor = thread::Builder::new().spawn(move || accept(&listener, &Arc::new(target), &flag))?;
        Ok(Self { address, is_closing, acceptor: Some(acceptor) })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::SeqCst);
        // Only a connection wakes a blocked `accept` on every system.
        if let (Ok(_), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

fn accept(listener: &TcpListener, target: &Arc<Target>, is_closing: &AtomicBool) {
    let mut connections: Vec<(Weak<TcpStream>, JoinHandle<_>)> = Vec::new();
    for incoming in listener.incoming().take_while(|_| !is_closing.load(Ordering::SeqCst)) {
        connections.retain(|(_, server)| !server.is_finished());
        match incoming {
            Ok(stream) if connections.len() < MOST_CONNECTIONS => {
                let (stream, target) = (Arc::new(stream), target.clone());
                let watched = Arc::downgrade(&stream);
                let server = thread::Builder::new().spawn(move || {
                    let _ = serve(&stream, &target);
                    let _ = stream.shutdown(Shutdown::Both);
                });
                connections.extend(server.map(|server| (watched, server)));
            }
            Ok(_) => {}
            // Out of descriptors, most likely.
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
    for (stream, server) in connections {
        stream.upgrade().inspect(|stream| drop(stream.shutdown(Shutdown::Both)));
        let _ = server.join();
    }
}

/// A name other than `localhost` may be a web page's, made to resolve to this machine (DNS rebinding).
fn is_trusted_host(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(name, _)| name);
    let address = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    name.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| !address.is_unspecified())
}

fn respond(mut stream: &TcpStream, status: &str, kind: &str, body: &str) -> io::Result<()> {
    let fields =
        format!("Content-Type: {kind}; charset=UTF-8\r\nCache-Control: no-cache\r\nContent-Length: {}", body.len());
    stream.write_all(format!("HTTP/1.0 {status}\r\n{fields}\r\n\r\n{body}").as_bytes())
}

/// What has come by the blank line, the end of input or the limit of size.
fn read_head(reader: &mut BufReader<&TcpStream>) -> io::Result<Vec<u8>> {
    let (mut head, deadline) = (Vec::new(), Instant::now() + HEAD_TIMEOUT);
    while !head.ends_with(b"\r\n\r\n") && head.len() < LARGEST_HEAD {
        if reader.buffer().is_empty() {
            // Past the deadline this is zero, which is refused.
            reader.get_ref().set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        }
        let Some(byte) = reader.bytes().next() else { break };
        head.push(byte?);
    }
    Ok(head)
}

fn serve(stream: &Arc<TcpStream>, target: &Target) -> io::Result<()> {
    let mut reader = BufReader::new(&**stream);
    let head = read_head(&mut reader)?;
    if head.is_empty() {
        return Ok(());
    }
    let mut fields = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut fields);
    let is_whole = request.parse(&head).is_ok_and(|status| status.is_complete());
    let field = |name: &str| {
        let field = request.headers.iter().find(|field| field.name.eq_ignore_ascii_case(name))?;
        str::from_utf8(field.value).ok()
    };
    let own_address = stream.local_addr()?.to_string();
    let host = field("host").unwrap_or(&own_address);
    let path = request.path.filter(|_| is_whole && request.method == Some("GET") && is_trusted_host(host));
    let path = path.map(|path| path.split('?').next().unwrap_or(path).trim_matches('/'));
    let body = match (path, field("sec-websocket-key")) {
        (Some(id), Some(key)) if id == target.id => return debug(stream, &mut reader, key, target),
        (Some("json" | "json/list" | "json/version" | "json/protocol"), None) if !target.is_listed => {
            return respond(stream, "404 Not Found", "text/html", "");
        }
        (Some("json/version"), None) => {
            json!({ "Browser": format!("node.js/v{}", crate::process::NODE_VERSION), "Protocol-Version": "1.1" })
        }
        (Some("json/protocol"), None) => super::protocol::description(),
        (Some("json" | "json/list"), None) => {
            let socket = format!("{host}/{}", target.id);
            let page =
                |name| format!("devtools://devtools/bundled/{name}.html?experiments=true&v8only=true&ws={socket}");
            json!([{
                "description": "node.js instance",
                "devtoolsFrontendUrl": page("js_app"),
                "devtoolsFrontendUrlCompat": page("inspector"),
                "id": target.id,
                "title": target.title,
                "type": "node",
                "url": target.url,
                "webSocketDebuggerUrl": format!("ws://{socket}"),
            }])
        }
        _ => return respond(stream, "400 Bad Request", "text/html", "WebSockets request was expected\r\n"),
    };
    respond(stream, "200 OK", "application/json", &body.to_string())
}

fn debug(stream: &Arc<TcpStream>, reader: &mut impl Read, key: &str, target: &Target) -> io::Result<()> {
    stream.set_read_timeout(None)?;
    stream.set_nodelay(true)?;
    // Replies come from the script's thread and pongs from this one.
    let writer = Arc::new(Mutex::new(stream.clone()));
    let write = move |bytes: &[u8]| drop((&**writer.lock().unwrap_or_else(PoisonError::into_inner)).write_all(bytes));
    let (id, write_reply) = (next_session_id(), write.clone());
    let reply = Box::new(move |message: String| write_reply(&websocket::frame(TEXT, message.as_bytes())));
    target.inbox.post(Event::Connect { id, peer: Peer::Debugger, reply });
    let _ = write_standard(true, b"Debugger attached.\n");
    let fields =
        format!("Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {}", websocket::accept_key(key));
    write(format!("HTTP/1.1 101 Switching Protocols\r\n{fields}\r\n\r\n").as_bytes());
    let mut fragments = Vec::new();
    while let Ok((opcode, payload)) = websocket::read(reader, &mut fragments) {
        match opcode {
            TEXT => target.inbox.post(Event::Message(id, String::from_utf8_lossy(&payload).into_owned())),
            PING => write(&websocket::frame(PONG, &payload)),
            PONG => {}
            _ => {
                write(&websocket::frame(CLOSE, payload.get(..2).unwrap_or_default()));
                break;
            }
        }
    }
    target.inbox.post(Event::Disconnect(id));
    Ok(())
}
