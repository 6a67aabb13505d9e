//! What only V8 can tell about a value or about the running code.

mod equality;
mod escapes;
mod frames;
mod kinds;
mod text;
mod values;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "util",
    [
        equality::is_bare_list,
        equality::is_same_plain_data,
        equality::lacks_symbols,
        equality::likeness,
        escapes::strip_escapes,
        frames::call_sites,
        frames::caller_source,
        kinds::is_kind,
        kinds::kind_of,
        text::column_count,
        values::constructor_name,
        values::external_address,
        values::mark_as_handled,
        values::named_keys,
        values::preview_entries,
        values::promise_state,
        values::proxy_parts,
        values::same_bytes,
    ]
);
