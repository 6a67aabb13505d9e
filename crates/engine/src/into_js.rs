//! Results of bindings and arguments of callbacks.

use crate::handles::{self, Constant};
use crate::{Frame, Latin1, Result, Scope, Value, from_valid_utf8, moulds, simd};

pub trait IntoJs<'s>: Sized {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>>;

    #[doc(hidden)]
    #[inline]
    fn into_return_value(self, scope: &mut Scope<'s, '_>, frame: Frame) {
        match self.into_js(scope) {
            Ok(value) => frame.give(value),
            Err(error) => error.throw(scope),
        }
    }
}

/// JavaScript's `null`; `()` and `None` are `undefined`.
pub struct Null;

macro_rules! into_js {
    ($($type:ty),* => |$scope:ident, $value:pat_param| $body:expr) => {$(
        impl<'s> IntoJs<'s> for $type {
            #[inline]
            #[allow(clippy::useless_conversion)]
            fn into_js(self, $scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
                let $value = self;
                Ok($body.into())
            }
        }
    )*};
}

/// A small integer is returned without a handle.
macro_rules! integers {
    ($($type:ty),*) => {$(
        impl<'s> IntoJs<'s> for $type {
            #[inline]
            fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
                Ok(i32::try_from(self).map_or_else(|_| v8::Number::new(scope, self as f64).into(), |small| handles::integer(scope, small)))
            }

            #[inline]
            fn into_return_value(self, scope: &mut Scope<'s, '_>, frame: Frame) {
                i32::try_from(self).map_or_else(|_| (self as f64).into_return_value(scope, frame), |small| frame.give_integer(small));
            }
        }
    )*};
}

integers!(u16, i32, u32, i64, u64, usize);

impl<'s> IntoJs<'s> for () {
    #[inline]
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        Ok(handles::constant(scope, Constant::Undefined))
    }

    /// A call's result starts as `undefined`.
    #[inline]
    fn into_return_value(self, _: &mut Scope<'s, '_>, _: Frame) {}
}

into_js!(Null => |scope, Null| handles::constant(scope, Constant::Null));
into_js!(bool => |scope, value| handles::constant(scope, if value { Constant::True } else { Constant::False }));
into_js!(f64 => |scope, value| handles::number(scope, value));
into_js!(&str => |scope, text| string(scope, text)?);
into_js!(String, std::borrow::Cow<'_, str> => |scope, text| (&*text).into_js(scope)?);

fn string<'s>(scope: &mut Scope<'s, '_>, text: &str) -> Result<Value<'s>> {
    let bytes = text.as_bytes();
    let decoded = if simd::is_ascii(bytes) { None } else { from_valid_utf8(scope, bytes) };
    decoded.unwrap_or_else(|| Latin1(bytes).into_js(scope))
}

impl<'s, T> IntoJs<'s> for v8::Local<'s, T>
where
    Self: Into<Value<'s>>,
{
    #[inline]
    fn into_js(self, _: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        Ok(self.into())
    }
}

impl<'s, T: IntoJs<'s>> IntoJs<'s> for Option<T> {
    #[inline]
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        match self {
            Some(value) => value.into_js(scope),
            None => ().into_js(scope),
        }
    }
}

impl<'s, T: IntoJs<'s>> IntoJs<'s> for Result<T> {
    #[inline]
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        self?.into_js(scope)
    }

    #[inline]
    fn into_return_value(self, scope: &mut Scope<'s, '_>, frame: Frame) {
        match self {
            Ok(value) => value.into_return_value(scope, frame),
            Err(error) => error.throw(scope),
        }
    }
}

/// An array. Bytes become an `ArrayBuffer` instead.
impl<'s, T: IntoJs<'s>> IntoJs<'s> for Vec<T> {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let mut items = Vec::with_capacity(self.len());
        for item in self {
            items.push(item.into_js(scope)?);
        }
        Ok(moulds::list(scope, &items))
    }
}

/// A tuple of the arguments for a call.
pub trait Arguments<'s> {
    type Values: AsRef<[Value<'s>]>;

    fn into_values(self, scope: &mut Scope<'s, '_>) -> Result<Self::Values>;
}

impl<'s> Arguments<'s> for () {
    type Values = [Value<'s>; 0];

    fn into_values(self, _: &mut Scope<'s, '_>) -> Result<Self::Values> {
        Ok([])
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<'s, $first: IntoJs<'s>, $($rest: IntoJs<'s>),*> Arguments<'s> for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case)]
            fn into_values(self, scope: &mut Scope<'s, '_>) -> Result<Self::Values> {
                let ($first, $($rest),*) = self;
                Ok([$first.into_js(scope)?, $($rest.into_js(scope)?),*])
            }

            type Values = [Value<'s>; [stringify!($first), $(stringify!($rest)),*].len()];
        }

        /// An array. Hot objects are built in JavaScript, from arguments or such an array.
        impl<'s, $first: IntoJs<'s>, $($rest: IntoJs<'s>),*> IntoJs<'s> for ($first, $($rest),*) {
            fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
                let items = self.into_values(scope)?;
                Ok(moulds::list(scope, &items))
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J);
