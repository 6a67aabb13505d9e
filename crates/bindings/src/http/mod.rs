//! HTTP/1 connections: a parser that JavaScript feeds from any stream, or that reads a transport itself.

mod burst;
mod connection;
mod deadlines;
mod feed;
mod fields;
mod inbox;
mod input;
mod output;
mod supervise;
mod whole_response;

pub use output::{before_socket_use, flushed_transport};
use rondo_engine::{Subsystem, subsystem};
pub use supervise::{Counters, close_idle, counters, drain};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "http",
    [
        connection::adopt,
        connection::close,
        connection::connect,
        connection::create,
        connection::methods,
        deadlines::is_between_messages,
        deadlines::is_overdue,
        deadlines::set_idle_timeout,
        feed::finish,
        feed::skip_body,
        feed::step,
        fields::gather_fields,
        fields::is_field_value,
        input::accept_from,
        input::give_back,
        input::set_reading,
        input::take_body,
        input::take_over,
        output::end_output,
        output::format_date,
        output::send,
        output::when_flushed,
        whole_response::catch_responses,
    ]
);
