//! The parsers, file serving and session store of `rondo:web`. `formData()` shares its multipart parser.

mod bodies;
mod files;
mod headers;
mod send_file;
mod sessions;
mod upload;

use rondo_engine::{Subsystem, subsystem};
use rondo_web::Refusal;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "web",
    [
        bodies::decode_text,
        bodies::parse_form,
        bodies::parse_xml,
        bodies::split_form_data,
        files::confine,
        files::current_version,
        files::open_version,
        headers::accepted,
        headers::allows_range,
        headers::attachment,
        headers::choose,
        headers::entity_tag,
        headers::is_fresh,
        headers::media_type_of,
        headers::meets_preconditions,
        headers::parameter,
        headers::parse_cookies,
        headers::parse_ranges,
        send_file::send_file,
        sessions::open_sessions,
        sessions::query_sessions,
        upload::begin_upload,
        upload::end_upload,
        upload::feed_upload,
    ]
);

/// A refusal is no failure of the binding, so it crosses as a value: `[refusal, result]`.
type Verdict<T> = (Option<(u16, &'static str, String, Option<u64>)>, Option<T>);

fn verdict<T>(outcome: Result<T, Refusal>) -> Verdict<T> {
    match outcome {
        Ok(value) => (None, Some(value)),
        Err(it) => (Some((it.status, it.kind, it.message, it.limit)), None),
    }
}
