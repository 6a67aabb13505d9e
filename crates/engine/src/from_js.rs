//! Arguments of bindings. No conversion coerces, so none runs a script's code behind a borrowed slice.

use crate::{Error, Result, Scope, Value, layout};

pub trait FromJs<'s, 'a>: Sized {
    /// Room on the caller's stack that the converted value may borrow.
    type Storage: Default;

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut Self::Storage) -> Result<Self>;
}

macro_rules! from_js {
    ($type:ty, |$scope:pat_param, $value:ident| $body:expr) => {
        impl<'s> FromJs<'s, '_> for $type {
            type Storage = ();

            #[inline]
            fn from_js($scope: &mut Scope<'s, '_>, $value: Value<'s>, _: &mut ()) -> Result<Self> {
                $body
            }
        }
    };
}

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[inline]
fn number(value: Value) -> Result<f64> {
    layout::small_integer(value).map_or_else(|| boxed_number(value), |small| Ok(small.into()))
}

fn boxed_number(value: Value) -> Result<f64> {
    value.try_cast::<v8::Number>().map(|number| number.value()).map_err(|_| Error::wrong_type("of type number"))
}

#[inline]
fn wrapped_integer(value: Value) -> Result<i32> {
    layout::small_integer(value).map_or_else(|| Ok(boxed_number(value)? as i64 as i32), Ok)
}

#[inline]
fn safe_integer(value: Value, minimum: f64) -> Result<i64> {
    let natural = layout::small_integer(value).filter(|small| *small >= 0);
    natural.map_or_else(|| other_safe_integer(value, minimum), |small| Ok(small.into()))
}

fn other_safe_integer(value: Value, minimum: f64) -> Result<i64> {
    let number = number(value)?;
    if (minimum..=MAX_SAFE_INTEGER).contains(&number) {
        Ok(number as i64)
    } else {
        Err(Error::out_of_range(format!("The value is out of range. Received {number}")))
    }
}

from_js!(Value<'s>, |_, value| Ok(value));
from_js!(bool, |scope, value| Ok(layout::boolean(value).unwrap_or_else(|| value.boolean_value(scope))));
from_js!(f64, |_, value| number(value));
// These two wrap around, as they do in a fast call.
from_js!(i32, |_, value| wrapped_integer(value));
from_js!(u32, |_, value| Ok(wrapped_integer(value)? as u32));
from_js!(i64, |_, value| safe_integer(value, -MAX_SAFE_INTEGER));
from_js!(u64, |_, value| Ok(safe_integer(value, 0.0)? as u64));
from_js!(usize, |_, value| Ok(safe_integer(value, 0.0)? as usize));
from_js!(u16, |_, value| u16::try_from(safe_integer(value, 0.0)?)
    .map_err(|_| Error::out_of_range("The value is over 65535")));
from_js!(String, |scope, value| Ok(<&str>::from_js(scope, value, &mut Default::default())?.to_owned()));
from_js!(Vec<String>, |scope, value| list(scope, value));
from_js!(Vec<i32>, |scope, value| list(scope, value));
from_js!(Vec<Vec<u8>>, |scope, value| list(scope, value));
from_js!(Vec<crate::PinnedBytes>, |scope, value| list(scope, value));
from_js!(Vec<Value<'s>>, |scope, value| list(scope, value));

/// The library passes only arrays of its own making, which have no getters.
fn list<'s, T: for<'a> FromJs<'s, 'a, Storage = ()>>(scope: &mut Scope<'s, '_>, value: Value<'s>) -> Result<Vec<T>> {
    let array = v8::Local::<v8::Array>::from_js(scope, value, &mut ())?;
    // A sparse array may claim any length.
    let mut items = Vec::with_capacity(array.length().min(1024) as usize);
    for index in 0..array.length() {
        let item = crate::plain::item(scope, value, index).or_else(|| array.get_index(scope, index));
        items.push(T::from_js(scope, item.ok_or(Error::Thrown)?, &mut ())?);
    }
    Ok(items)
}

macro_rules! handles {
    ($($class:ident),*) => {$(
        from_js!(v8::Local<'s, v8::$class>, |_, value| {
            value.try_cast().map_err(|_| Error::wrong_type(concat!("of type ", stringify!($class))))
        });
    )*};
}

handles!(Array, ArrayBuffer, ArrayBufferView, BigInt, Function, Object, Promise, Proxy, SharedArrayBuffer, Symbol);

from_js!(v8::Local<'s, v8::String>, |_, value| {
    // SAFETY: it is a string.
    let string = layout::is_string(value).then(|| unsafe { v8::Local::cast_unchecked(value) });
    string.ok_or_else(|| Error::wrong_type("of type String"))
});

/// `null` and `undefined` are `None`.
impl<'s, 'a, T: FromJs<'s, 'a>> FromJs<'s, 'a> for Option<T> {
    type Storage = T::Storage;

    #[inline]
    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut T::Storage) -> Result<Self> {
        if layout::is_null_or_undefined(value) { Ok(None) } else { T::from_js(scope, value, storage).map(Some) }
    }
}
