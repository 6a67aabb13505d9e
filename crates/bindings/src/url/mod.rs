//! URL and query parsing.

mod escapes;
mod parse;
mod plain;
mod query;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "url",
    [
        parse::parse,
        parse::can_parse,
        parse::change,
        parse::domain_to_ascii,
        parse::domain_to_unicode,
        escapes::percent_decode,
        escapes::decode_form,
        escapes::decode_field,
        escapes::encode_field,
        query::decode_query,
    ]
);
