//! V8's serialization: structured clones, and the classes of `node:v8`.

mod message;
mod plain;
mod plain_reader;
mod wire;

pub use message::{Message, Outgoing};
use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "serialize",
    [
        message::connect_cloning,
        message::is_detachable,
        message::mark_uncloneable,
        message::structured_clone,
        plain::is_plain_tree,
        plain::write_plain,
        plain_reader::read_plain,
        wire::create_reader,
        wire::create_writer,
        wire::finish_reading,
        wire::finish_writing,
        wire::read_double,
        wire::read_header,
        wire::read_raw_bytes,
        wire::read_uint32,
        wire::read_uint64,
        wire::read_value,
        wire::receive_buffer,
        wire::transfer_buffer,
        wire::wire_format_version,
        wire::write_double,
        wire::write_header,
        wire::write_raw_bytes,
        wire::write_uint32,
        wire::write_uint64,
        wire::write_value,
    ]
);
