//! The names that OpenSSL knows: of algorithms, curves and object identifiers.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::ptr::{null, null_mut};

use openssl::nid::Nid;
use openssl_sys as sys;

use super::{Boxed, Outcome, borrow_text, c_string, check};

#[repr(C)]
struct ObjectName {
    kind: c_int,
    alias: c_int,
    name: *const c_char,
}

#[repr(C)]
#[derive(Clone)]
struct BuiltinCurve {
    nid: c_int,
    comment: *const c_char,
}

unsafe extern "C" {
    fn OBJ_NAME_do_all_sorted(
        kind: c_int,
        visit: unsafe extern "C" fn(*const ObjectName, *mut c_void),
        names: *mut c_void,
    );
    fn OBJ_sn2nid(name: *const c_char) -> c_int;
    fn EC_curve_nist2nid(name: *const c_char) -> c_int;
    fn EC_curve_nid2nist(nid: c_int) -> *const c_char;
    fn EC_get_builtin_curves(curves: *mut BuiltinCurve, room: usize) -> usize;
    fn d2i_ASN1_OBJECT(
        reused: *mut *mut sys::ASN1_OBJECT,
        der: *mut *const u8,
        length: c_long,
    ) -> *mut sys::ASN1_OBJECT;
}

pub const DIGESTS: c_int = 1;
pub const CIPHERS: c_int = 2;

unsafe extern "C" fn collect(entry: *const ObjectName, names: *mut c_void) {
    // SAFETY: a live entry, and the list that `algorithms` passed.
    unsafe { (*names.cast::<Vec<String>>()).extend(borrow_text((*entry).name).map(str::to_owned)) }
}

/// Some of these have no provider loaded.
pub fn algorithms(kind: c_int) -> Vec<String> {
    const ADD_ALL_CIPHERS_AND_DIGESTS: u64 = 0x4 | 0x8;
    let mut names = Vec::new();
    sys::init();
    // SAFETY: `names` outlives the walk.
    unsafe {
        sys::OPENSSL_init_ssl(ADD_ALL_CIPHERS_AND_DIGESTS, null());
        OBJ_NAME_do_all_sorted(kind, collect, (&raw mut names).cast());
    }
    names
}

pub fn curves() -> Vec<Nid> {
    // SAFETY: the first call counts, and the second fills as many.
    unsafe {
        let mut curves = vec![BuiltinCurve { nid: 0, comment: null() }; EC_get_builtin_curves(null_mut(), 0)];
        EC_get_builtin_curves(curves.as_mut_ptr(), curves.len());
        curves.iter().map(|curve| Nid::from_raw(curve.nid)).collect()
    }
}

/// By NIST's name or OpenSSL's.
pub fn curve(name: &str) -> Option<Nid> {
    let name = c_string(name).ok()?;
    // SAFETY: a C string.
    let nids = unsafe { [EC_curve_nist2nid(name.as_ptr()), OBJ_sn2nid(name.as_ptr())] };
    nids.into_iter().find(|&nid| nid != 0).map(Nid::from_raw)
}

pub fn nist_name(curve: Nid) -> Option<&'static str> {
    // SAFETY: the result is null or static.
    unsafe { borrow_text(EC_curve_nid2nist(curve.as_raw())) }
}

/// An object identifier in DER, as dotted numbers and as a NID.
pub fn identifier(der: &[u8]) -> Outcome<(String, Nid)> {
    let mut text = [0; 256];
    // SAFETY: each pointer comes with its length; the object is new.
    unsafe {
        let object =
            Boxed::new(d2i_ASN1_OBJECT(null_mut(), &mut der.as_ptr(), der.len() as c_long), sys::ASN1_OBJECT_free)?;
        check(sys::OBJ_obj2txt(text.as_mut_ptr(), text.len() as c_int, object.as_ptr(), 1))?;
        Ok((
            borrow_text(text.as_ptr()).unwrap_or_default().to_owned(),
            Nid::from_raw(sys::OBJ_obj2nid(object.as_ptr())),
        ))
    }
}
