//! Numbers, bigints and dates.

use std::cell::Cell;

use rondo_engine::plain::with_still;
use rondo_engine::v8;

use crate::abi::{Handle, Items, Out, Outcome, Require, Status, expect};

#[inline(always)]
fn value_of(value: Handle) -> Outcome<f64> {
    with_still([value.given()?], |[value]| value.number()).ok_or(Status::NumberExpected)
}

/// JavaScript's `ToUint32`. A cast saturates, and turns the NaN that an infinity leaves into 0.
#[inline]
fn low_bits(number: f64) -> u32 {
    const WRAP: f64 = (1_u64 << 32) as f64;
    (if number.abs() < WRAP { number } else { number % WRAP }) as i64 as u32
}

api! {
    plain fn napi_create_double(_, scope, value: f64, result: Out<Handle<'s>>) {
        result.make(scope, value)
    }

    plain fn napi_create_int32(_, scope, value: i32, result: Out<Handle<'s>>) {
        result.make(scope, value)
    }

    plain fn napi_create_uint32(_, scope, value: u32, result: Out<Handle<'s>>) {
        result.make(scope, value)
    }

    plain fn napi_create_int64(_, scope, value: i64, result: Out<Handle<'s>>) {
        result.make(scope, value)
    }

    plain fn napi_get_value_double(_, _, value: Handle<'s>, result: Out<f64>) {
        result.set(value_of(value)?)
    }

    plain fn napi_get_value_int32(_, _, value: Handle<'s>, result: Out<i32>) {
        result.set(low_bits(value_of(value)?) as i32)
    }

    plain fn napi_get_value_uint32(_, _, value: Handle<'s>, result: Out<u32>) {
        result.set(low_bits(value_of(value)?))
    }

    plain fn napi_get_value_int64(_, _, value: Handle<'s>, result: Out<i64>) {
        let number = value_of(value)?;
        result.set(if number.is_finite() { number as i64 } else { 0 })
    }

    plain fn napi_create_bigint_int64(_, scope, value: i64, result: Out<Handle<'s>>) {
        result.give(v8::BigInt::new_from_i64(scope, value))
    }

    plain fn napi_create_bigint_uint64(_, scope, value: u64, result: Out<Handle<'s>>) {
        result.give(v8::BigInt::new_from_u64(scope, value))
    }

    js fn napi_create_bigint_words(_, scope, sign: i32, count: usize, words: Items<u64>, result: Out<Handle<'s>>) {
        let words = (count <= i32::MAX as usize).then(|| words.take(count)).given()??;
        result.give(v8::BigInt::new_from_words(scope, sign != 0, words).made()?)
    }

    plain fn napi_get_value_bigint_int64(_, _, value: Handle<'s>, result: Out<i64>, is_lossless: Out<bool>) {
        let (number, fits) = expect::<v8::BigInt>(value, Status::BigintExpected)?.i64_value();
        result.set(number).and(is_lossless.set(fits))
    }

    plain fn napi_get_value_bigint_uint64(_, _, value: Handle<'s>, result: Out<u64>, is_lossless: Out<bool>) {
        let (number, fits) = expect::<v8::BigInt>(value, Status::BigintExpected)?.u64_value();
        result.set(number).and(is_lossless.set(fits))
    }

    plain fn napi_get_value_bigint_words(_, _, value: Handle<'s>, sign: Out<i32>, count: Option<&Cell<usize>>, words: Out<u64>) {
        let (number, count) = (expect::<v8::BigInt>(value, Status::BigintExpected)?, count.given()?);
        if sign.is_wanted() || words.is_wanted() {
            let mut all = vec![0; number.word_count()];
            sign.set(number.to_words_array(&mut all).0.into())?;
            words.is_wanted().then_some(()).given()?;
            all.into_iter().take(count.get()).enumerate().for_each(|(index, word)| words.offer_at(index, word));
        }
        count.set(number.word_count());
        Ok(())
    }

    js fn napi_create_date(_, scope, time: f64, result: Out<Handle<'s>>) {
        result.give(v8::Date::new(scope, time).made()?)
    }

    plain fn napi_get_date_value(_, _, value: Handle<'s>, result: Out<f64>) {
        result.set(expect::<v8::Date>(value, Status::DateExpected)?.value_of())
    }
}
