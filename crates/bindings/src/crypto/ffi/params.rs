//! `OSSL_PARAM` lists, by which OpenSSL 3 takes every algorithm's settings.

use std::ffi::{CString, c_char, c_int, c_void};

use foreign_types::ForeignType;
use openssl::bn::BigNum;
use openssl_sys::{BIGNUM, EVP_PKEY_CTX, OSSL_PARAM};
use rondo_engine::{Error, FromJs, Result, Scope, Value};

use super::{Boxed, Outcome, check};

unsafe extern "C" {
    fn OSSL_PARAM_BLD_new() -> *mut c_void;
    fn OSSL_PARAM_BLD_free(builder: *mut c_void);
    fn OSSL_PARAM_BLD_push_int64(builder: *mut c_void, name: *const c_char, value: i64) -> c_int;
    fn OSSL_PARAM_BLD_push_BN(builder: *mut c_void, name: *const c_char, value: *const BIGNUM) -> c_int;
    fn OSSL_PARAM_BLD_push_utf8_string(
        builder: *mut c_void,
        name: *const c_char,
        text: *const c_char,
        length: usize,
    ) -> c_int;
    fn OSSL_PARAM_BLD_push_octet_string(
        builder: *mut c_void,
        name: *const c_char,
        bytes: *const u8,
        length: usize,
    ) -> c_int;
    fn OSSL_PARAM_BLD_to_param(builder: *mut c_void) -> *mut OSSL_PARAM;
    fn EVP_PKEY_CTX_set_params(context: *mut EVP_PKEY_CTX, params: *const OSSL_PARAM) -> c_int;
    fn OSSL_PARAM_free(params: *mut OSSL_PARAM);
}

enum Param {
    Integer(i64),
    Text(CString),
    Bytes(Vec<u8>),
    /// Unsigned and big-endian.
    Number(Vec<u8>),
}

/// From an object whose values are numbers, strings, bytes, or `[bytes]` for a big number. `undefined` is skipped.
pub struct Params(Vec<(CString, Param)>);

impl<'s> FromJs<'s, '_> for Params {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let object = v8::Local::<v8::Object>::from_js(scope, value, &mut ())?;
        let names = object.get_own_property_names(scope, Default::default()).ok_or(Error::Thrown)?;
        let text = |scope: &mut Scope<'s, '_>, value| {
            CString::new(String::from_js(scope, value, &mut ())?)
                .map_err(|_| Error::wrong_type("a string without null bytes"))
        };
        let mut params = Vec::new();
        for name in Vec::<Value>::from_js(scope, names.into(), &mut ())? {
            let param = match object.get(scope, name).ok_or(Error::Thrown)? {
                value if value.is_undefined() => continue,
                value if value.is_number() => Param::Integer(i64::from_js(scope, value, &mut ())?),
                value if value.is_string() => Param::Text(text(scope, value)?),
                value if value.is_array() => Param::Number(Vec::<Vec<u8>>::from_js(scope, value, &mut ())?.concat()),
                value => match <&[u8]>::from_js(scope, value, &mut Default::default())? {
                    // OpenSSL would copy them several times before it failed.
                    bytes if c_int::try_from(bytes.len()).is_err() => {
                        return Err(Error::out_of_range(format!("{} is too big", name.to_rust_string_lossy(scope))));
                    }
                    bytes => Param::Bytes(bytes.to_vec()),
                },
            };
            params.push((text(scope, name)?, param));
        }
        Ok(Self(params))
    }
}

impl Params {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An algorithm that has no settings refuses even an empty list.
    pub(super) fn apply_to(&self, context: *mut EVP_PKEY_CTX) -> Outcome {
        if self.is_empty() {
            return Ok(());
        }
        // SAFETY: callers in this module pass a live context.
        check(unsafe { EVP_PKEY_CTX_set_params(context, self.build()?.as_ptr()) })
    }

    pub(super) fn build(&self) -> Outcome<Boxed<OSSL_PARAM>> {
        let mut numbers = Vec::new();
        // SAFETY: the builder keeps pointers into `self` and `numbers`, which outlive `to_param`; that copies the
        // values. The list points at the names in `self`, and callers drop it first.
        unsafe {
            let owner = Boxed::new(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free)?;
            let builder = owner.as_ptr();
            for (name, param) in &self.0 {
                let name = name.as_ptr();
                check(match param {
                    Param::Integer(value) => OSSL_PARAM_BLD_push_int64(builder, name, *value),
                    Param::Text(text) => OSSL_PARAM_BLD_push_utf8_string(builder, name, text.as_ptr(), 0),
                    Param::Bytes(bytes) => OSSL_PARAM_BLD_push_octet_string(builder, name, bytes.as_ptr(), bytes.len()),
                    Param::Number(bytes) => {
                        let number: BigNum = super::super::numbers::big(bytes)?;
                        let pointer = number.as_ptr();
                        numbers.push(number);
                        OSSL_PARAM_BLD_push_BN(builder, name, pointer)
                    }
                })?;
            }
            Boxed::new(OSSL_PARAM_BLD_to_param(builder), OSSL_PARAM_free)
        }
    }
}
