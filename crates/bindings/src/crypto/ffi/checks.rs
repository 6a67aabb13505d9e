//! OpenSSL's judgements of certificates and of Diffie-Hellman groups, and its printing of names.

use std::ffi::{c_char, c_int, c_uint, c_ulong};
use std::ptr::null_mut;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::dh::Dh;
use openssl::pkey::Params;
use openssl::x509::{X509, X509NameRef};
use openssl_sys as sys;

use super::{Boxed, Outcome, borrow_text, c_string, check, errors, written_by};

unsafe extern "C" {
    fn X509_check_ca(certificate: *mut sys::X509) -> c_int;
    fn X509_check_host(
        certificate: *mut sys::X509,
        name: *const u8,
        length: usize,
        flags: c_uint,
        matched: *mut *mut c_char,
    ) -> c_int;
    fn X509_check_email(certificate: *mut sys::X509, name: *const u8, length: usize, flags: c_uint) -> c_int;
    fn X509_check_ip_asc(certificate: *mut sys::X509, address: *const c_char, flags: c_uint) -> c_int;
    fn X509_NAME_print_ex(output: *mut sys::BIO, name: *const sys::X509_NAME, indent: c_int, flags: c_ulong) -> c_int;
}

unsafe extern "C" fn free_text(text: *mut c_char) {
    // SAFETY: the caller's string, which OpenSSL allocated.
    unsafe { sys::OPENSSL_free(text.cast()) }
}

pub fn is_authority(certificate: &X509) -> bool {
    // SAFETY: a live certificate.
    unsafe { X509_check_ca(certificate.as_ptr()) == 1 }
}

const MALFORMED: c_int = -2;

/// What matched: a host, or for `kind` 1 a mail address, or for 2 an IP address. `Err` if the name is malformed.
pub fn match_name(certificate: &X509, kind: u32, name: &str, flags: u32) -> Result<Option<String>, ()> {
    let (text, certificate, mut matched) = (c_string(name).map_err(drop)?, certificate.as_ptr(), null_mut());
    // SAFETY: a live certificate and a C string; what `matched` is given is ours to free.
    unsafe {
        let status = match kind {
            0 => X509_check_host(certificate, text.as_ptr().cast(), name.len(), flags, &mut matched),
            1 => X509_check_email(certificate, text.as_ptr().cast(), name.len(), flags),
            _ => X509_check_ip_asc(certificate, text.as_ptr(), flags),
        };
        let _owner = Boxed::new(matched, free_text);
        errors::clear();
        if status == MALFORMED {
            Err(())
        } else {
            Ok((status == 1).then(|| borrow_text(matched).unwrap_or(name).to_owned()))
        }
    }
}

pub fn print_name(name: &X509NameRef, flags: u32) -> Outcome<Vec<u8>> {
    // SAFETY: live objects. The result is a count, which is 0 for an empty name.
    written_by(|output| unsafe { X509_NAME_print_ex(output, name.as_ptr(), 0, flags.into()) } + 1)
}

/// The `DH_CHECK_*` bits of what is wrong with a group.
pub fn group_faults(group: &Dh<Params>) -> Outcome<i32> {
    let mut faults = 0;
    // SAFETY: a live group.
    check(unsafe { sys::DH_check(group.as_ptr(), &mut faults) })?;
    errors::clear();
    Ok(faults)
}
