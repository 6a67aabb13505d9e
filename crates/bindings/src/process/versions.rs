//! The versions of Rondo and of the libraries that it uses.

#![allow(unsafe_code)]

use std::ffi::CStr;

use rondo_engine::binding;

#[binding]
pub fn versions() -> Vec<(&'static str, String)> {
    // SAFETY: these take no pointers, and return numbers or constant data.
    let (brotli, nghttp2, zlib) = unsafe {
        let nghttp2 = CStr::from_ptr((*libnghttp2_sys::nghttp2_version(0)).version_str);
        (rondo_brotli::BrotliEncoderVersion(), nghttp2, CStr::from_ptr(libz_rs_sys::zlibVersion()))
    };
    let zstd = zstd_safe::version_number();
    let mut versions = vec![
        ("rondo", env!("CARGO_PKG_VERSION").into()),
        ("brotli", format!("{}.{}.{}", brotli >> 24, brotli >> 12 & 0xfff, brotli & 0xfff)),
        ("nghttp2", nghttp2.to_string_lossy().into()),
        ("openssl", openssl::version::version().split(' ').nth(1).unwrap_or_default().into()),
        ("sqlite", rusqlite::version().into()),
        ("zlib", zlib.to_string_lossy().into()),
        ("zstd", format!("{}.{}.{}", zstd / 10_000, zstd / 100 % 100, zstd % 100)),
    ];
    versions.extend(rondo_engine::versions());
    versions
}

#[binding]
pub fn glibc_version() -> Option<String> {
    rondo_reactor::sys::process::glibc_version()
}
