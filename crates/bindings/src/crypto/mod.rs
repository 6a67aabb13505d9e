//! Cryptography, on OpenSSL 3. Algorithms are fetched by name, so what exists depends on the library loaded.

mod digest;
mod failure;
mod ffi;
mod random;

use rondo_engine::{Subsystem, subsystem};

pub use failure::{Failure, Outcome};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "crypto",
    [
        digest::find_digest,
        digest::start_hash,
        digest::start_hmac,
        digest::absorb_text,
        digest::absorb,
        digest::finish,
        digest::copy_digest_state,
        digest::hash,
        digest::hash_later,
        random::random_fill,
        random::random_later,
        random::timing_safe_equal,
    ]
);
