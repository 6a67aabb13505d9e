//! A safe face for an nghttp2 session: bytes in, events and bytes out. Methods return nghttp2's status.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ops::Range;
use std::ptr::{NonNull, null, null_mut};

use libnghttp2_sys::*;

use super::callbacks::{self, body_provider, items};
use super::ledger::{Ledger, Limits, Padding, USUAL_BLOCK};

pub const PROTOCOL_ERROR: i32 = NGHTTP2_ERR_PROTO;
pub const SESSION_CLOSING: i32 = NGHTTP2_ERR_SESSION_CLOSING;

pub struct Config {
    pub is_server: bool,
    pub limits: Limits,
    pub padding: Padding,
    pub deflate_table_size: usize,
    pub reserved_streams: u32,
    pub sent_block_size: usize,
    pub peer_streams: u32,
    pub settings_per_frame: usize,
    /// How many resets may come at once, and how many more each second.
    pub reset_rate: (u64, u64),
    pub allows_field_whitespace: bool,
}

/// Fields to send. nghttp2 copies them when they are submitted.
pub struct Fields {
    bytes: Vec<u8>,
    parts: Vec<Range<usize>>,
}

impl Fields {
    pub fn with_room_for(parts: usize) -> Self {
        Self { bytes: Vec::with_capacity(USUAL_BLOCK), parts: Vec::with_capacity(parts) }
    }

    /// Takes names and values by turns. A name that must not be indexed is marked by a leading 1.
    pub fn push(&mut self, part: &[u8]) {
        self.parts.push(self.bytes.len()..self.bytes.len() + part.len());
        self.bytes.extend_from_slice(part);
    }

    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.iter().map(|part| &self.bytes[part.clone()])
    }

    fn pairs(&self) -> Vec<nghttp2_nv> {
        let pairs = self.parts().step_by(2).zip(self.parts().skip(1).step_by(2));
        let describe = |(marked, value): (&[u8], &[u8])| {
            let name = marked.strip_prefix(&[1]).unwrap_or(marked);
            nghttp2_nv {
                name: name.as_ptr().cast_mut(),
                value: value.as_ptr().cast_mut(),
                namelen: name.len(),
                valuelen: value.len(),
                flags: if name.len() < marked.len() { NGHTTP2_NV_FLAG_NO_INDEX as u8 } else { 0 },
            }
        };
        pairs.map(describe).collect()
    }
}

/// What follows a block of fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    Nothing,
    Body,
    BodyAndTrailers,
}

pub struct Session {
    raw: *mut nghttp2_session,
    /// Owned. nghttp2 lends it to the callbacks.
    ledger: NonNull<Ledger>,
}

/// Calls a function of nghttp2 on a session.
macro_rules! on {
    ($session:expr, $function:ident($($argument:expr),*)) => {{
        let raw = $session.raw;
        // SAFETY: the session is live, no reference to its ledger is held, and pointers among the
        // arguments lead to borrowed values with the lengths given, which nghttp2 copies or only reads.
        unsafe { $function(raw, $($argument),*) }
    }};
}

pub fn describe_error(status: i32) -> &'static str {
    // SAFETY: nghttp2 gives a static C string for any number.
    unsafe { CStr::from_ptr(nghttp2_strerror(status)) }.to_str().unwrap_or_default()
}

impl Session {
    /// `None` if memory has run out.
    pub fn new(config: &Config) -> Option<Self> {
        let ledger = NonNull::from(Box::leak(Box::new(Ledger::new(config.limits, config.padding))));
        let mut session = Self { raw: null_mut(), ledger };
        let (mut table, mut options) = (null_mut(), null_mut());
        // SAFETY: both objects are used only if made, the session copies them, and deleting null is allowed.
        unsafe {
            if nghttp2_session_callbacks_new(&mut table) == 0 && nghttp2_option_new(&mut options) == 0 {
                callbacks::install(table);
                nghttp2_option_set_no_auto_window_update(options, 1);
                nghttp2_option_set_max_deflate_dynamic_table_size(options, config.deflate_table_size);
                nghttp2_option_set_max_reserved_remote_streams(options, config.reserved_streams);
                nghttp2_option_set_max_send_header_block_length(options, config.sent_block_size);
                nghttp2_option_set_peer_max_concurrent_streams(options, config.peer_streams);
                nghttp2_option_set_max_settings(options, config.settings_per_frame);
                nghttp2_option_set_stream_reset_rate_limit(options, config.reset_rate.0, config.reset_rate.1);
                nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(
                    options,
                    config.allows_field_whitespace.into(),
                );
                let create = if config.is_server { nghttp2_session_server_new2 } else { nghttp2_session_client_new2 };
                if !config.is_server {
                    nghttp2_option_set_builtin_recv_extension_type(options, NGHTTP2_ALTSVC as u8);
                    nghttp2_option_set_builtin_recv_extension_type(options, NGHTTP2_ORIGIN as u8);
                }
                let mut raw = null_mut();
                if create(&mut raw, table, ledger.as_ptr().cast(), options) == 0 {
                    session.raw = raw;
                }
            }
            nghttp2_option_del(options);
            nghttp2_session_callbacks_del(table);
        }
        (!session.raw.is_null()).then_some(session)
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        // SAFETY: callbacks run only inside the other methods, which cannot be called while this borrow lasts.
        unsafe { self.ledger.as_mut() }
    }

    pub fn receive(&mut self, bytes: &[u8]) -> i32 {
        on!(self, nghttp2_session_mem_recv2(bytes.as_ptr(), bytes.len())).min(0) as i32
    }

    /// Appends frames until there are none, which gives 0, or `output` holds `enough`, which gives 1.
    pub fn serialize(&mut self, output: &mut Vec<u8>, enough: usize) -> i32 {
        while output.len() < enough {
            let mut start = null();
            match on!(self, nghttp2_session_mem_send2(&mut start)) {
                // SAFETY: nghttp2 keeps these bytes until its next call.
                length @ 1.. => output.extend_from_slice(unsafe { items(start, length as usize) }),
                status => return status as i32,
            }
        }
        1
    }

    pub fn is_over(&self) -> bool {
        on!(self, nghttp2_session_want_read()) == 0 && on!(self, nghttp2_session_want_write()) == 0
    }

    /// Gives the new stream's id.
    pub fn request(&mut self, fields: &Fields, sequel: Sequel) -> i32 {
        let (pairs, provider) = (fields.pairs(), body_provider());
        let body = if sequel == Sequel::Nothing { null() } else { &raw const provider };
        let stream = on!(self, nghttp2_submit_request2(null(), pairs.as_ptr(), pairs.len(), body, null_mut()));
        if stream > 0 {
            let limit = on!(self, nghttp2_session_get_local_settings(NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE));
            let body = self.ledger().open(stream);
            (body.wants_trailers, body.block_limit) = (sequel == Sequel::BodyAndTrailers, limit as usize);
        }
        stream
    }

    pub fn respond(&mut self, stream: i32, fields: &Fields, sequel: Sequel) -> i32 {
        let Some(state) = self.ledger().body(stream) else { return 0 };
        state.wants_trailers = sequel == Sequel::BodyAndTrailers;
        let (pairs, provider) = (fields.pairs(), body_provider());
        let body = if sequel == Sequel::Nothing { null() } else { &raw const provider };
        on!(self, nghttp2_submit_response2(stream, pairs.as_ptr(), pairs.len(), body))
    }

    pub fn inform(&mut self, stream: i32, fields: &Fields) -> i32 {
        let pairs = fields.pairs();
        on!(self, nghttp2_submit_headers(0, stream, null(), pairs.as_ptr(), pairs.len(), null_mut()))
    }

    /// Gives the promised stream's id.
    pub fn push(&mut self, stream: i32, fields: &Fields) -> i32 {
        let pairs = fields.pairs();
        let promised = on!(self, nghttp2_submit_push_promise(0, stream, pairs.as_ptr(), pairs.len(), null_mut()));
        if promised > 0 {
            self.ledger().open(promised);
        }
        promised
    }

    pub fn trailers(&mut self, stream: i32, fields: &Fields) -> i32 {
        let Some(state) = self.ledger().body(stream) else { return 0 };
        state.wants_trailers = false;
        let (pairs, provider) = (fields.pairs(), body_provider());
        // Some browsers refuse an empty block of trailers, so an empty DATA frame ends the stream.
        if pairs.is_empty() {
            return on!(self, nghttp2_submit_data2(NGHTTP2_FLAG_END_STREAM as u8, stream, &provider));
        }
        on!(self, nghttp2_submit_trailer(stream, pairs.as_ptr(), pairs.len()))
    }

    /// After a body has grown or ended. It does nothing to one that was not waiting.
    pub fn resume(&mut self, stream: i32) -> i32 {
        on!(self, nghttp2_session_resume_data(stream))
    }

    pub fn consume(&mut self, stream: i32, length: usize) -> i32 {
        self.ledger().release_unread(stream, length);
        on!(self, nghttp2_session_consume_stream(stream, length))
    }

    pub fn reset(&mut self, stream: i32, code: u32) -> i32 {
        on!(self, nghttp2_submit_rst_stream(0, stream, code))
    }

    /// `packed` is the payload of a SETTINGS frame.
    pub fn settings(&mut self, packed: &[u8]) -> i32 {
        let unpack = |&[high, low, a, b, c, d]: &[u8; 6]| nghttp2_settings_entry {
            settings_id: u16::from_be_bytes([high, low]).into(),
            value: u32::from_be_bytes([a, b, c, d]),
        };
        let entries: Vec<_> = packed.as_chunks().0.iter().map(unpack).collect();
        on!(self, nghttp2_submit_settings(0, entries.as_ptr(), entries.len()))
    }

    pub fn ping(&mut self, payload: &[u8; 8]) -> i32 {
        on!(self, nghttp2_submit_ping(0, payload.as_ptr()))
    }

    /// Without a `last_stream`, the last that was processed.
    pub fn goaway(&mut self, code: u32, last_stream: i32, data: &[u8]) -> i32 {
        // This GOAWAY only warns (RFC 9113, 6.8), but nghttp2 ignores new streams after any other form of it.
        let is_warning = code == 0 && last_stream == i32::MAX && data.is_empty();
        if is_warning && on!(self, nghttp2_session_check_server_session()) != 0 {
            return on!(self, nghttp2_submit_shutdown_notice());
        }
        let last = if last_stream > 0 { last_stream } else { on!(self, nghttp2_session_get_last_proc_stream_id()) };
        on!(self, nghttp2_submit_goaway(0, last, code, data.as_ptr(), data.len()))
    }

    pub fn terminate(&mut self, code: u32) -> i32 {
        on!(self, nghttp2_session_terminate_session(code))
    }

    pub fn altsvc(&mut self, stream: i32, origin: &[u8], value: &[u8]) -> i32 {
        on!(self, nghttp2_submit_altsvc(0, stream, origin.as_ptr(), origin.len(), value.as_ptr(), value.len()))
    }

    pub fn origin(&mut self, origins: &Fields) -> i32 {
        let describe =
            |origin: &[u8]| nghttp2_origin_entry { origin: origin.as_ptr().cast_mut(), origin_len: origin.len() };
        let entries: Vec<_> = origins.parts().map(describe).collect();
        on!(self, nghttp2_submit_origin(0, entries.as_ptr(), entries.len()))
    }

    pub fn set_next_stream_id(&mut self, stream: i32) -> i32 {
        on!(self, nghttp2_session_set_next_stream_id(stream))
    }

    pub fn set_window_size(&mut self, size: i32) -> i32 {
        on!(self, nghttp2_session_set_local_window_size(0, 0, size))
    }

    /// The settings with ids 1 to 6, and 8. nghttp2 aborts on an id that it does not know.
    pub fn settings_of(&self, is_local: bool) -> [u32; 7] {
        let read = if is_local { nghttp2_session_get_local_settings } else { nghttp2_session_get_remote_settings };
        [1, 2, 3, 4, 5, 6, 8].map(|id| on!(self, read(id)))
    }

    /// The members of `session.state`, in their order.
    pub fn state(&self) -> [f64; 9] {
        [
            on!(self, nghttp2_session_get_effective_local_window_size()).into(),
            on!(self, nghttp2_session_get_effective_recv_data_length()).into(),
            on!(self, nghttp2_session_get_next_stream_id()).into(),
            on!(self, nghttp2_session_get_local_window_size()).into(),
            on!(self, nghttp2_session_get_last_proc_stream_id()).into(),
            on!(self, nghttp2_session_get_remote_window_size()).into(),
            on!(self, nghttp2_session_get_outbound_queue_size()) as f64,
            on!(self, nghttp2_session_get_hd_deflate_dynamic_table_size()) as f64,
            on!(self, nghttp2_session_get_hd_inflate_dynamic_table_size()) as f64,
        ]
    }

    /// A stream's state, whether each side has closed, and its local window.
    pub fn stream_state(&self, stream: i32) -> [i32; 4] {
        let found = if stream > 0 { on!(self, nghttp2_session_find_stream(stream)) } else { null_mut() };
        if found.is_null() {
            return [NGHTTP2_STREAM_STATE_IDLE as i32, 0, 0, 0];
        }
        [
            // SAFETY: the stream was found just now.
            unsafe { nghttp2_stream_get_state(found) } as i32,
            on!(self, nghttp2_session_get_stream_local_close(stream)),
            on!(self, nghttp2_session_get_stream_remote_close(stream)),
            on!(self, nghttp2_session_get_stream_local_window_size(stream)),
        ]
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        on!(self, nghttp2_session_del());
        // SAFETY: the ledger came from a box, and nghttp2 has let go of it.
        drop(unsafe { Box::from_raw(self.ledger.as_ptr()) });
    }
}
