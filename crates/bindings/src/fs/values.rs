//! How paths, descriptors, contents and failures cross into and out of JavaScript.

use std::ffi::OsStr;
use std::io;
use std::ops::Deref;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rondo_engine::{Error, FromJs, IntoJs, PinnedBytes, Result, Scope, Value, simd};
use rondo_reactor::sys::fs::Descriptor;
use smallvec::{SmallVec, ToSmallVec};

use super::dispatch::Subject;
use super::spare_buffers;
use crate::buffer::{Encoding, bytes_to_text};

/// From this size on, a string is worth its own finalizer if that spares a copy.
const SMALLEST_ADOPTED: usize = 256 << 10;

macro_rules! argument {
    ($type:ty, |$scope:ident, $value:ident| $body:expr) => {
        impl<'s> FromJs<'s, '_> for $type {
            type Storage = ();

            fn from_js($scope: &mut Scope<'s, '_>, $value: Value<'s>, _: &mut ()) -> Result<Self> {
                $body
            }
        }
    };
}

/// A string or bytes. Most need no allocation.
pub struct FilePath(SmallVec<[u8; 128]>);

argument!(FilePath, |scope, value| Ok(Self(if value.is_string() {
    <&str>::from_js(scope, value, &mut Default::default())?.as_bytes().to_smallvec()
} else {
    Vec::from_js(scope, value, &mut ())?.into()
})));

impl Deref for FilePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        OsStr::from_bytes(&self.0).as_ref()
    }
}

impl Subject for FilePath {
    fn path(&self) -> Option<&Path> {
        Some(self)
    }
}

impl Subject for Descriptor {
    fn path(&self) -> Option<&Path> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Fd(pub Descriptor);

argument!(Fd, |scope, value| {
    let number = i32::from_js(scope, value, &mut ())?;
    Descriptor::new(number).map(Self).ok_or_else(|| Error::out_of_range("A file descriptor cannot be negative"))
});

pub enum PathOrFd {
    Path(FilePath),
    Fd(Descriptor),
}

argument!(PathOrFd, |scope, value| Ok(if value.is_number() {
    Self::Fd(Fd::from_js(scope, value, &mut ())?.0)
} else {
    Self::Path(FilePath::from_js(scope, value, &mut ())?)
}));

/// A number or a bigint. A negative one stands for the file's own position.
#[derive(Clone, Copy)]
pub struct Position(pub Option<u64>);

argument!(Position, |scope, value| Ok(Self(
    u64::try_from(match value.try_cast::<v8::BigInt>() {
        Ok(big) => big.i64_value().0,
        Err(_) => i64::from_js(scope, value, &mut ())?,
    })
    .ok()
)));

/// What is to be written: a string, as UTF-8, or bytes.
pub enum Data {
    Text(String),
    Bytes(PinnedBytes),
}

argument!(Data, |scope, value| Ok(if value.is_string() {
    Self::Text(String::from_js(scope, value, &mut ())?)
} else {
    Self::Bytes(PinnedBytes::from_js(scope, value, &mut ())?)
}));

impl Deref for Data {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// Becomes a string, decoded as UTF-8, or an `ArrayBuffer`.
pub struct Contents {
    bytes: Vec<u8>,
    form: Form,
    is_in_spare_buffer: bool,
}

enum Form {
    Bytes,
    Ascii,
    Utf8,
}

impl Contents {
    /// Looks at the bytes now, on the thread that has just read them.
    pub fn new(bytes: Vec<u8>, as_text: bool) -> Self {
        let text = || if simd::is_ascii(&bytes) { Form::Ascii } else { Form::Utf8 };
        Self { form: if as_text { text() } else { Form::Bytes }, bytes, is_in_spare_buffer: false }
    }

    /// Has small contents copied, and their buffer kept for another read.
    pub fn in_spare_buffer(self) -> Self {
        Self { is_in_spare_buffer: self.bytes.capacity() <= spare_buffers::LARGEST, ..self }
    }

    pub fn of_path(path: PathBuf, as_text: bool) -> Self {
        Self::new(path.into_os_string().into_vec(), as_text)
    }
}

impl<'s> IntoJs<'s> for Contents {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let copy = match self.form {
            Form::Bytes if self.is_in_spare_buffer => self.bytes.as_slice().into_js(scope),
            Form::Bytes => return self.bytes.into_js(scope),
            Form::Ascii if (SMALLEST_ADOPTED..=v8::String::MAX_LENGTH).contains(&self.bytes.len()) => {
                let text = v8::String::new_external_onebyte(scope, self.bytes.into_boxed_slice());
                return text.map(Into::into).ok_or_else(Error::string_too_long);
            }
            Form::Ascii => bytes_to_text(scope, &self.bytes, Encoding::Latin1),
            Form::Utf8 => bytes_to_text(scope, &self.bytes, Encoding::Utf8),
        };
        if self.is_in_spare_buffer {
            spare_buffers::keep(self.bytes);
        }
        copy
    }
}

/// Becomes a descriptor's number. If the script never receives it, the file is closed.
pub struct Opened(pub OwnedFd);

impl<'s> IntoJs<'s> for Opened {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        crate::worker::hand_over(self.0).into_js(scope)
    }
}

/// Names the call that failed, and its paths.
pub trait Blame<T>: Sized {
    fn during(self, call: &'static str) -> Result<T>;

    fn at(self, call: &'static str, path: &Path) -> Result<T> {
        self.during(call).map_err(|error| error.with_path(path.to_string_lossy()))
    }

    fn between(self, call: &'static str, from: &Path, to: &Path) -> Result<T> {
        self.at(call, from).map_err(|error| error.with_dest(to.to_string_lossy()))
    }
}

impl<T> Blame<T> for io::Result<T> {
    fn during(self, call: &'static str) -> Result<T> {
        self.map_err(|error| Error::system(error, call))
    }
}
