//! Cryptography, on OpenSSL 3. Algorithms are fetched by name, so what exists depends on the library loaded.

mod certificates;
mod cipher;
mod derivation;
mod digest;
mod digester;
mod eddsa;
mod exchange;
mod failure;
mod ffi;
mod keys;
mod numbers;
mod operations;
mod random;

use rondo_engine::{Subsystem, subsystem};

pub use failure::{Failure, Outcome};
pub use keys::load_private_key;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "crypto",
    [
        certificates::parse_certificate,
        certificates::certificate_der,
        certificates::certificate_key,
        certificates::certificate_facts,
        certificates::match_certificate_name,
        certificates::is_issued_by,
        certificates::is_signed_by,
        certificates::parse_bundle,
        certificates::print_name,
        certificates::name_values,
        certificates::describe_identifier,
        certificates::openssl_version,
        cipher::cipher_names,
        cipher::digest_names,
        cipher::find_cipher,
        cipher::name_of_nid,
        cipher::start_cipher,
        cipher::set_cipher_aside,
        cipher::set_cipher_padding,
        cipher::authenticate,
        cipher::set_tag,
        cipher::advance_cipher,
        cipher::finish_cipher,
        cipher::cipher_whole,
        derivation::derive,
        derivation::hkdf,
        derivation::pbkdf2,
        derivation::start_mac,
        derivation::absorb_into_mac,
        derivation::finish_mac,
        digest::find_digest,
        digest::start_hash,
        digest::start_hmac,
        digest::hash_text,
        digest::absorb,
        digest::absorb_text,
        digest::finish,
        digest::copy_digest_state,
        digest::hash,
        digest::hash_later,
        exchange::group_prime,
        exchange::generate_group_prime,
        exchange::group_faults,
        exchange::group_keys,
        exchange::group_secret,
        exchange::curve_names,
        exchange::find_curve,
        exchange::convert_point,
        exchange::public_point,
        keys::decode_key,
        keys::encode_key,
        keys::key_from_parts,
        keys::generate_key,
        keys::is_key_kind_known,
        keys::key_kind,
        keys::key_bits,
        keys::key_number,
        keys::key_bytes,
        keys::key_text,
        keys::is_key_sound,
        keys::are_keys_equal,
        numbers::generate_prime,
        numbers::is_prime,
        operations::apply_key,
        operations::sign,
        operations::verify,
        operations::verify_digest,
        operations::agree,
        operations::encapsulate,
        operations::signature_to_pair,
        operations::signature_from_pair,
        random::random_fill,
        random::take_uuid,
        random::random_later,
        random::timing_safe_equal,
    ]
);
