//! nghttp2's callbacks. Each writes what happened into the session's [`Ledger`].

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};

use libnghttp2_sys::*;

use super::ledger::{Event, Kind, Ledger, Padding, Payload};

type Raw = *mut nghttp2_session;

/// # Safety
/// `user_data` is that of a callback, and the result is dropped before the callback returns.
unsafe fn ledger<'a>(user_data: *mut c_void) -> &'a mut Ledger {
    // SAFETY: `Session` owns the ledger, and holds no reference to it while it calls nghttp2.
    unsafe { &mut *user_data.cast() }
}

/// # Safety
/// Unless `length` is 0, `start` points to that many items, which outlive the result.
pub unsafe fn items<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

fn header(frame: &nghttp2_frame) -> nghttp2_frame_hd {
    // SAFETY: every kind of frame begins with its header.
    unsafe { frame.hd }
}

/// The stream that a block of fields is about.
fn subject(frame: &nghttp2_frame) -> i32 {
    match u32::from(header(frame).type_) {
        // SAFETY: the type says which member is in use.
        NGHTTP2_PUSH_PROMISE => unsafe { frame.push_promise.promised_stream_id },
        _ => header(frame).stream_id,
    }
}

fn refuse(session: Raw, stream: i32) -> c_int {
    // SAFETY: callbacks may submit frames to their session.
    unsafe { nghttp2_submit_rst_stream(session, 0, stream, NGHTTP2_ENHANCE_YOUR_CALM) };
    NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE
}

unsafe extern "C" fn on_begin_headers(session: Raw, frame: *const nghttp2_frame, user_data: *mut c_void) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    let (ledger, stream) = unsafe { (ledger(user_data), subject(&*frame)) };
    match ledger.admit(stream) {
        true => 0,
        false if ledger.has_rejected_too_many() => NGHTTP2_ERR_CALLBACK_FAILURE,
        false => refuse(session, stream),
    }
}

unsafe extern "C" fn on_header(
    session: Raw,
    frame: *const nghttp2_frame,
    name: *const u8,
    name_length: usize,
    value: *const u8,
    value_length: usize,
    flags: u8,
    user_data: *mut c_void,
) -> c_int {
    let is_sensitive = u32::from(flags) & NGHTTP2_NV_FLAG_NO_INDEX != 0;
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    unsafe {
        let most = nghttp2_session_get_local_settings(session, NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE) as usize;
        let most = ledger(user_data).body(subject(&*frame)).map_or(most, |body| body.block_limit.max(most));
        let fits =
            ledger(user_data).add_field(items(name, name_length), items(value, value_length), is_sensitive, most);
        if fits { 0 } else { refuse(session, subject(&*frame)) }
    }
}

/// As in Node, a field with forbidden characters is dropped, and its message is not.
unsafe extern "C" fn on_invalid_header(
    _: Raw,
    _: *const nghttp2_frame,
    _: *const u8,
    _: usize,
    _: *const u8,
    _: usize,
    _: u8,
    _: *mut c_void,
) -> c_int {
    0
}

unsafe extern "C" fn on_data(
    session: Raw,
    _: u8,
    stream: i32,
    data: *const u8,
    length: usize,
    user_data: *mut c_void,
) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    unsafe {
        // A stream that nobody reads holds back only its own window.
        nghttp2_session_consume_connection(session, length);
        let ledger = ledger(user_data);
        // Reported even if the stream must go, since this frame may end the body.
        ledger.report(Kind::Data, stream, 0, Payload::Bytes(items(data, length).to_vec()));
        if nghttp2_session_check_server_session(session) != 0 && !ledger.hold_unread(stream, length) {
            nghttp2_submit_rst_stream(session, 0, stream, NGHTTP2_ENHANCE_YOUR_CALM);
        }
    }
    0
}

unsafe extern "C" fn on_frame(_: Raw, frame: *const nghttp2_frame, user_data: *mut c_void) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    let (ledger, frame) = unsafe { (ledger(user_data), &*frame) };
    let nghttp2_frame_hd { stream_id: stream, flags, type_, length, .. } = header(frame);
    // This bit is END_STREAM or ACK, by the frame's type.
    let has_first_flag = flags & 1 != 0;
    ledger.frames.1 += 1;
    match u32::from(type_) {
        NGHTTP2_DATA if has_first_flag => ledger.report(Kind::End, stream, 0, Payload::None),
        NGHTTP2_DATA if length == 0 && !ledger.tolerate_invalid_frame() => return NGHTTP2_ERR_CALLBACK_FAILURE,
        NGHTTP2_HEADERS | NGHTTP2_PUSH_PROMISE => {
            let text = std::mem::take(&mut ledger.block).text;
            ledger.report(Kind::Headers, subject(frame), flags, Payload::Text(text));
        }
        NGHTTP2_SETTINGS if has_first_flag => ledger.report(Kind::SettingsAck, 0, 0, Payload::None),
        // SAFETY: the frame is valid, and of this type.
        kind => unsafe { report_control_frame(ledger, frame, kind, has_first_flag) },
    }
    0
}

/// # Safety
/// `frame` is a received frame of type `kind`.
unsafe fn report_control_frame(ledger: &mut Ledger, frame: &nghttp2_frame, kind: u32, is_ack: bool) {
    // SAFETY: each arm reads the member for its type, whose pointers nghttp2 keeps valid.
    unsafe {
        match kind {
            NGHTTP2_SETTINGS => {
                let pack = |entry: &nghttp2_settings_entry| {
                    (entry.settings_id as u16).to_be_bytes().into_iter().chain(entry.value.to_be_bytes())
                };
                let packed = items(frame.settings.iv, frame.settings.niv).iter().flat_map(pack).collect();
                ledger.report(Kind::Settings, 0, 0, Payload::Bytes(packed));
            }
            NGHTTP2_PING => {
                let kind = if is_ack { Kind::PingAck } else { Kind::Ping };
                ledger.report(kind, 0, 0, Payload::Bytes(frame.ping.opaque_data.to_vec()));
            }
            NGHTTP2_GOAWAY => {
                let nghttp2_goaway { last_stream_id, error_code, opaque_data, opaque_data_len, .. } = frame.goaway;
                let data = items(opaque_data, opaque_data_len).to_vec();
                ledger.report(Kind::Goaway, last_stream_id, error_code, Payload::Bytes(data));
            }
            NGHTTP2_ALTSVC => {
                let offer = &*frame.ext.payload.cast::<nghttp2_ext_altsvc>();
                let text =
                    [items(offer.origin, offer.origin_len), items(offer.field_value, offer.field_value_len)].concat();
                ledger.report(Kind::AltSvc, frame.hd.stream_id, offer.origin_len as u32, Payload::Text(text));
            }
            NGHTTP2_ORIGIN => {
                let list = &*frame.ext.payload.cast::<nghttp2_ext_origin>();
                let origins = items(list.ov, list.nov).iter().map(|entry| items(entry.origin, entry.origin_len));
                ledger.report(Kind::Origin, 0, 0, Payload::Text(origins.collect::<Vec<_>>().join(&0)));
            }
            _ => {}
        }
    }
}

unsafe extern "C" fn on_invalid_frame(_: Raw, _: *const nghttp2_frame, error: c_int, user_data: *mut c_void) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    let ledger = unsafe { ledger(user_data) };
    if !ledger.tolerate_invalid_frame() {
        return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
    if error < NGHTTP2_ERR_FATAL || matches!(error, NGHTTP2_ERR_STREAM_CLOSED | NGHTTP2_ERR_PROTO) {
        ledger.report(Kind::Failure, 0, error, Payload::None);
    }
    0
}

unsafe extern "C" fn on_error(_: Raw, error: c_int, _: *const c_char, _: usize, user_data: *mut c_void) -> c_int {
    // The peer does not speak HTTP/2.
    if error == NGHTTP2_ERR_SETTINGS_EXPECTED {
        // SAFETY: nghttp2's arguments are valid throughout a callback.
        unsafe { ledger(user_data) }.report(Kind::Failure, 0, NGHTTP2_ERR_PROTO, Payload::None);
    }
    0
}

unsafe extern "C" fn on_sent(_: Raw, frame: *const nghttp2_frame, user_data: *mut c_void) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback, and the type says which member is in use.
    unsafe {
        let ledger = ledger(user_data);
        ledger.frames.0 += 1;
        if u32::from((*frame).hd.type_) == NGHTTP2_GOAWAY {
            ledger.goaway_code = (*frame).goaway.error_code;
        }
    }
    0
}

unsafe extern "C" fn on_not_sent(_: Raw, frame: *const nghttp2_frame, error: c_int, user_data: *mut c_void) -> c_int {
    let code = match error {
        NGHTTP2_ERR_SESSION_CLOSING | NGHTTP2_ERR_STREAM_CLOSED | NGHTTP2_ERR_STREAM_CLOSING => return 0,
        NGHTTP2_ERR_FRAME_SIZE_ERROR => NGHTTP2_FRAME_SIZE_ERROR,
        NGHTTP2_ERR_START_STREAM_NOT_ALLOWED | NGHTTP2_ERR_REFUSED_STREAM => NGHTTP2_REFUSED_STREAM,
        NGHTTP2_ERR_PROTO | NGHTTP2_ERR_INVALID_STREAM_ID => NGHTTP2_PROTOCOL_ERROR,
        NGHTTP2_ERR_CANCEL => NGHTTP2_CANCEL,
        _ => NGHTTP2_INTERNAL_ERROR,
    };
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    let (ledger, frame) = unsafe { (ledger(user_data), header(&*frame)) };
    let numbers = (code.into(), frame.type_.into());
    ledger.events.push_back(Event { kind: Kind::FrameError, stream: frame.stream_id, numbers, payload: Payload::None });
    0
}

unsafe extern "C" fn on_stream_close(_: Raw, stream: i32, code: u32, user_data: *mut c_void) -> c_int {
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    unsafe { ledger(user_data) }.close(stream, code);
    0
}

unsafe extern "C" fn choose_length(_: Raw, frame: *const nghttp2_frame, most: usize, user_data: *mut c_void) -> isize {
    const FRAME_HEADER: usize = 9;
    // SAFETY: nghttp2's arguments are valid throughout a callback.
    let (padding, length) = unsafe { (ledger(user_data).padding, header(&*frame).length) };
    let padded = match padding {
        Padding::None => length,
        Padding::Aligned => ((length + FRAME_HEADER).next_multiple_of(8) - FRAME_HEADER).min(most),
        Padding::Most => most,
    };
    padded as isize
}

unsafe extern "C" fn read_body(
    _: Raw,
    stream: i32,
    frame: *mut u8,
    room: usize,
    flags: *mut u32,
    _: *mut nghttp2_data_source,
    user_data: *mut c_void,
) -> isize {
    // SAFETY: nghttp2's arguments are valid throughout a callback, and `frame` has `room` bytes.
    let (ledger, frame, flags) =
        unsafe { (ledger(user_data), std::slice::from_raw_parts_mut(frame.cast(), room), &mut *flags) };
    let Some((length, is_last)) = ledger.fill(stream, frame) else { return NGHTTP2_ERR_DEFERRED as isize };
    if is_last {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        if ledger.body(stream).is_some_and(|body| body.wants_trailers) {
            *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
            ledger.report(Kind::WantsTrailers, stream, 0, Payload::None);
        }
    }
    length as isize
}

/// Seeds nghttp2's table of streams, so that a peer cannot choose ids that collide.
unsafe extern "C" fn fill_randomly(start: *mut u8, length: usize) {
    // SAFETY: `start` has room for `length` bytes. If this fails, the seed is merely guessable.
    unsafe { openssl_sys::RAND_bytes(start, length as c_int) };
}

/// Reads each stream's body from the ledger.
pub fn body_provider() -> nghttp2_data_provider2 {
    nghttp2_data_provider2 { source: nghttp2_data_source { fd: 0 }, read_callback: Some(read_body) }
}

/// # Safety
/// `table` is live, and sessions made from it get a [`Ledger`] as their user data.
pub unsafe fn install(table: *mut nghttp2_session_callbacks) {
    // SAFETY: as the caller promises.
    unsafe {
        nghttp2_session_callbacks_set_on_begin_headers_callback(table, Some(on_begin_headers));
        nghttp2_session_callbacks_set_on_header_callback(table, Some(on_header));
        nghttp2_session_callbacks_set_on_invalid_header_callback(table, Some(on_invalid_header));
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(table, Some(on_data));
        nghttp2_session_callbacks_set_on_frame_recv_callback(table, Some(on_frame));
        nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(table, Some(on_invalid_frame));
        nghttp2_session_callbacks_set_error_callback2(table, Some(on_error));
        nghttp2_session_callbacks_set_on_frame_send_callback(table, Some(on_sent));
        nghttp2_session_callbacks_set_on_frame_not_send_callback(table, Some(on_not_sent));
        nghttp2_session_callbacks_set_on_stream_close_callback(table, Some(on_stream_close));
        nghttp2_session_callbacks_set_select_padding_callback2(table, Some(choose_length));
        nghttp2_session_callbacks_set_rand_callback(table, Some(fill_randomly));
    }
}
