//! Parsing bytes that JavaScript has read. It pulls one event at a time, so no call re-enters it.

use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value, binding};
use rondo_http1::Event;

use super::connection::{describe, find};

const NEED_MORE: u32 = 0;
const HEAD: u32 = 1;
const BODY: u32 = 2;
const END: u32 = 3;
const REFUSED: u32 = 4;

/// Parses one event from `offset` on, and returns its text or `[code, reason]`. `report` receives the
/// kind of event, the offset after it, a head's info, and the length of its subject or of the body.
#[binding]
pub fn step<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    bytes: &[u8],
    offset: u32,
    report: &mut [u32],
) -> Result<Value<'s>> {
    let (Some(connection), Some(mut input), [kind, end, info, length]) =
        (find(id), bytes.get(offset as usize..), report)
    else {
        return Err(Error::wrong_type("an open parser and a place in its input"));
    };
    let event = connection.next(&mut input);
    *end = (bytes.len() - input.len()) as u32;
    match event {
        Ok(Event::Head(head)) => {
            (*kind, *info, *length) = (HEAD, describe(&head, false), head.subject_length as u32);
            return Latin1(&head.text).into_js(scope);
        }
        Ok(Event::End { trailers }) => {
            *kind = END;
            return Latin1(&trailers).into_js(scope);
        }
        Err(error) => {
            *kind = REFUSED;
            return (error.code.name(), error.reason).into_js(scope);
        }
        Ok(Event::Body(data)) => (*kind, *length) = (BODY, data.len() as u32),
        Ok(Event::NeedMore) => *kind = NEED_MORE,
    }
    ().into_js(scope)
}

#[binding(fast)]
pub fn skip_body(id: u32) {
    if let Some(connection) = find(id) {
        connection.parser.borrow_mut().skip_body();
    }
}

/// At the end of input: whether that ends a message, or `[code, reason]` if it cuts one short.
#[binding]
pub fn finish<'s>(scope: &mut Scope<'s, '_>, id: u32) -> Result<Value<'s>> {
    match find(id).map_or(Ok(false), |connection| connection.parser.borrow_mut().finish()) {
        Ok(ends_message) => ends_message.into_js(scope),
        Err(error) => (error.code.name(), error.reason).into_js(scope),
    }
}
