//! Sockets, pipes and listeners, which JavaScript knows by id.
//!
//! Rust code reads and writes a connection through its [`Transport`](rondo_reactor::net::Transport):
//! [`take_over`] borrows one from JavaScript and [`give_back`] returns it, while [`adopt`] shows
//! JavaScript one that it has not seen.
//!
//! A binding that can fail returns a negative errno instead of throwing.

mod address;
mod block_list;
mod connection;
mod duplex;
mod handles;
mod server;
mod socket;
mod upper_side;

pub use address::{address_parts, describe_address};
pub use connection::{adopt, give_back, report_to, script_reader, take_over, transport};
pub use handles::{descriptor, number, status};
use rondo_engine::{Subsystem, subsystem};
pub use server::{hand_to_script, inject, set_acceptor};
pub use upper_side::UpperSide;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "net",
    [
        address::canonical_ip,
        address::ip_version,
        block_list::change_rule,
        block_list::clear_rules,
        block_list::create_rules,
        block_list::list_rules,
        block_list::matches_rules,
        block_list::redeem_rules,
        block_list::share_rules,
        connection::idle_time,
        connection::flush_blocking,
        connection::queued,
        connection::set_blocking,
        connection::set_read_hook,
        connection::set_reading,
        connection::shutdown,
        connection::totals,
        connection::when_flushed,
        connection::write_bytes,
        connection::write_latin1,
        connection::write_many,
        connection::write_utf8,
        duplex::create_duplex,
        duplex::duplex_ended,
        duplex::duplex_finished,
        duplex::duplex_received,
        handles::close,
        handles::fd_of,
        handles::kind_of,
        handles::open,
        handles::open_unix,
        handles::set_referenced,
        server::create_receiver,
        server::listen,
        server::set_accept_hook,
        server::set_connection_options,
        socket::bind,
        socket::connect,
        socket::create_socket,
        socket::local_address,
        socket::peer_address,
        socket::set_keep_alive,
        socket::set_no_delay,
        socket::set_reset_on_close,
        socket::set_type_of_service,
        socket::type_of_service,
        socket::widen_access,
    ]
);
