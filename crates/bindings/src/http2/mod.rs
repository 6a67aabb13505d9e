//! HTTP/2 sessions: nghttp2 between a transport and JavaScript.
//!
//! nghttp2's callbacks only record events, which JavaScript hears of afterwards, so neither re-enters the other.

mod api;
mod callbacks;
mod frames;
mod ledger;
mod link;
mod session;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "http2",
    [
        api::altsvc,
        api::consume,
        api::describe_error,
        api::destroy,
        api::end,
        api::goaway,
        api::inform,
        api::open,
        api::origin,
        api::ping,
        api::push,
        api::receive,
        api::request,
        api::reset,
        api::respond,
        api::session_state,
        api::set_hook,
        api::set_next_stream_id,
        api::set_window_size,
        api::settings,
        api::settings_of,
        api::stream_state,
        api::trailers,
        api::write,
    ]
);
