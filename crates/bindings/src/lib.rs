//! Joins the reactor and the protocol crates to JavaScript: a folder for each subsystem, with its
//! types in `lib/bindings`.

pub mod buffer;
pub mod child;
pub mod cluster;
pub mod crypto;
pub mod dns;
pub mod formats;
pub mod fs;
pub mod heap;
pub mod http;
pub mod http2;
pub mod inspector;
pub mod ipc;
pub mod json;
pub mod modules;
pub mod net;
pub mod os;
pub mod owned;
pub mod performance;
pub mod process;
pub mod serialize;
pub mod signals;
pub mod sqlite;
pub mod timers;
pub mod tls;
pub mod tty;
pub mod udp;
pub mod url;
pub mod util;
pub mod vm;
pub mod watch;
pub mod web;
pub mod websocket;
pub mod worker;
pub mod zlib;

use rondo_engine::Subsystem;

pub const SUBSYSTEMS: &[Subsystem] = &[
    buffer::SUBSYSTEM,
    child::SUBSYSTEM,
    cluster::SUBSYSTEM,
    crypto::SUBSYSTEM,
    dns::SUBSYSTEM,
    formats::SUBSYSTEM,
    fs::SUBSYSTEM,
    heap::SUBSYSTEM,
    http::SUBSYSTEM,
    http2::SUBSYSTEM,
    inspector::SUBSYSTEM,
    ipc::SUBSYSTEM,
    json::SUBSYSTEM,
    modules::SUBSYSTEM,
    net::SUBSYSTEM,
    os::SUBSYSTEM,
    performance::SUBSYSTEM,
    process::SUBSYSTEM,
    serialize::SUBSYSTEM,
    signals::SUBSYSTEM,
    sqlite::SUBSYSTEM,
    timers::SUBSYSTEM,
    tls::SUBSYSTEM,
    tty::SUBSYSTEM,
    udp::SUBSYSTEM,
    url::SUBSYSTEM,
    util::SUBSYSTEM,
    vm::SUBSYSTEM,
    watch::SUBSYSTEM,
    web::SUBSYSTEM,
    websocket::SUBSYSTEM,
    worker::SUBSYSTEM,
    zlib::SUBSYSTEM,
];
