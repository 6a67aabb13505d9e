//! The C types of Node-API, and the one way to declare one of its functions.

use std::ffi::c_void;

use rondo_engine::{IntoJs, Scope, v8};

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "each position is a number in the ABI")]
pub enum Status {
    Success,
    InvalidArg,
    ObjectExpected,
    StringExpected,
    NameExpected,
    FunctionExpected,
    NumberExpected,
    BooleanExpected,
    ArrayExpected,
    GenericFailure,
    PendingException,
    Cancelled,
    EscapeCalledTwice,
    HandleScopeMismatch,
    CallbackScopeMismatch,
    QueueFull,
    Closing,
    BigintExpected,
    DateExpected,
    ArraybufferExpected,
    DetachableArraybufferExpected,
    WouldDeadlock,
    NoExternalBuffersAllowed,
    CannotRunJs,
}

pub type Outcome<T = ()> = Result<T, Status>;
/// A `napi_value`.
pub type Handle<'s> = Option<v8::Local<'s, v8::Value>>;
/// A pointer of the addon's, which only the addon reads.
pub type Data = *mut c_void;
pub type Finalize = extern "C" fn(&crate::env::Env, Data, Data);

pub trait Require<T> {
    /// For an argument that may not be null.
    fn given(self) -> Outcome<T>;
    /// For the result of a call to V8.
    fn made(self) -> Outcome<T>;
}

impl<T> Require<T> for Option<T> {
    fn given(self) -> Outcome<T> {
        self.ok_or(Status::InvalidArg)
    }

    fn made(self) -> Outcome<T> {
        self.ok_or(Status::GenericFailure)
    }
}

pub fn expect<'s, T>(value: Handle<'s>, otherwise: Status) -> Outcome<v8::Local<'s, T>>
where
    v8::Local<'s, T>: TryFrom<v8::Local<'s, v8::Value>>,
{
    value.given()?.try_into().map_err(|_| otherwise)
}

/// Where the addon wants a result: null, or room for it. Only an addon makes one.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const UNWANTED: Self = Self(std::ptr::null_mut());

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// For a result that the addon must take.
    pub fn set(&self, value: T) -> Outcome {
        self.offer(value);
        self.is_wanted().then_some(()).given()
    }

    pub fn offer(&self, value: T) {
        self.offer_at(0, value);
    }

    /// For an array, whose size the addon has stated to be more than `index`.
    pub fn offer_at(&self, index: usize, value: T) {
        if self.is_wanted() {
            // SAFETY: the addon has room there.
            unsafe { self.0.add(index).write(value) };
        }
    }

    /// For an array whose size the addon has stated to be at least `length`.
    pub fn room(&mut self, length: usize) -> &mut [T] {
        // SAFETY: the addon has room there, and callers only write.
        if self.is_wanted() { unsafe { std::slice::from_raw_parts_mut(self.0, length) } } else { &mut [] }
    }
}

impl<'s> Out<Handle<'s>> {
    pub fn give(&self, value: impl Into<v8::Local<'s, v8::Value>>) -> Outcome {
        self.set(Some(value.into()))
    }

    /// For numbers and constants, whose handles the engine makes without calling V8.
    #[inline]
    pub fn make(&self, scope: &mut Scope<'s, '_>, value: impl IntoJs<'s>) -> Outcome {
        self.give(value.into_js(scope).ok().made()?)
    }
}

/// The start of an array of the addon's. Only an addon makes one.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Items<T>(*const T);

/// `NAPI_AUTO_LENGTH`: the text ends at its NUL.
pub const UNTIL_NUL: usize = usize::MAX;

impl<T> Items<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn address(&self) -> Data {
        self.0.cast_mut().cast()
    }

    pub fn take(&self, length: usize) -> Outcome<&[T]> {
        match length {
            0 => Ok(&[]),
            _ if self.is_null() || length > isize::MAX as usize => Err(Status::InvalidArg),
            // SAFETY: the addon has stated this length.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, length) }),
        }
    }
}

impl<T: Copy + Default + PartialEq> Items<T> {
    pub fn text(&self, mut length: usize) -> Outcome<&[T]> {
        if length == UNTIL_NUL && !self.is_null() {
            // SAFETY: the addon has stated that a NUL ends the text.
            length = (0..).take_while(|index| unsafe { self.0.add(*index).read() } != T::default()).count();
        }
        self.take(length).ok().filter(|text| text.len() <= i32::MAX as usize).given()
    }
}

impl Items<u8> {
    /// For text that a NUL ends. `text` has none.
    #[inline]
    pub fn is_text(&self, text: &[u8]) -> bool {
        // SAFETY: reading stops at the first difference, and so at the NUL.
        let at = |index| unsafe { self.0.add(index).read() };
        !self.is_null() && text.iter().enumerate().all(|(index, &byte)| at(index) == byte) && at(text.len()) == 0
    }
}

/// Exports a C function from the binary. Nothing of ours calls it, so a `static` keeps it linked.
macro_rules! exported {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(clippy::extra_unused_lifetimes, clippy::too_many_arguments)]
        extern "C" fn $name<'s>($($argument: $type),*) $(-> $result)? $body

        const _: () = {
            #[used]
            static KEPT: $crate::abi::Kept = $crate::abi::Kept($name as *const ());
        };
    )*};
}

pub struct Kept(#[allow(dead_code, reason = "read by the linker")] pub *const ());

// SAFETY: the pointer leads to code, and is never followed.
unsafe impl Sync for Kept {}

/// Declares functions that take a `napi_env` first and return a status. Each body gets the `Env` and a
/// scope. A `plain` one runs no JavaScript and throws nothing. A `guarded` one is also refused while an
/// exception is pending. So is a `js` one, and what that throws becomes the pending exception.
macro_rules! api {
    ($($mode:ident fn $name:ident($env:pat_param, $scope:pat_param $(, $argument:ident: $type:ty)*) $body:block)*) => {
        exported! {$(
            fn $name(env: Option<&'static $crate::env::Env> $(, $argument: $type)*) -> $crate::abi::Status {
                let Some(env) = env else { return $crate::abi::Status::InvalidArg };
                env.$mode::<'s>(|$env, $scope| $body)
            }
        )*}
    };
}
