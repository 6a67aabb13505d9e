//! A small response that comes in one read is offered to the client in one call, past its socket's stream.

use std::io;
use std::rc::Rc;

use rondo_engine::{Hook, Latin1, Scope, binding, enter};
use rondo_http1::{Event, Head, Kind, Options, Parser};
use rondo_reactor::Id;
use rondo_reactor::net::Reader;

use super::connection::describe;
use super::input::{SMALL_BODY, set_aside};
use crate::net;

/// `(handle's id, head, info, reason's length, length for takeBody)`. It returns false to get the bytes instead.
static ON_RESPONSE: Hook = Hook::new();

/// The head and body of `input`, if that is exactly one final response without trailers.
fn parse(mut input: &[u8]) -> Option<(Head<'_>, &[u8])> {
    if input.len() > SMALL_BODY || !input.starts_with(b"HTTP/1.") {
        return None;
    }
    let mut parser = Parser::new(Kind::Response, Options::default());
    let Ok(Event::Head(head)) = parser.next(&mut input) else { return None };
    let (body, last) = match parser.next(&mut input).ok()? {
        Event::Body(body) => (body, parser.next(&mut input).ok()?),
        other => (&[][..], other),
    };
    let is_whole = matches!(last, Event::End { trailers } if trailers.is_empty()) && input.is_empty();
    (is_whole && head.status >= 200 && !head.traits.upgrade).then_some((head, body))
}

struct Sieve {
    handle: Id,
    script: Rc<dyn Reader>,
}

impl Reader for Sieve {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        let is_declined = parse(bytes).is_none_or(|(head, body)| {
            let (info, reason_length) = (describe(&head, true), head.subject_length as u32);
            let values = (self.handle, Latin1(&head.text), info, reason_length, set_aside(body));
            enter(|scope| ON_RESPONSE.call(scope, values).map(|verdict| verdict.is_false())) == Some(true)
        });
        if is_declined {
            self.script.clone().data(bytes);
        }
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        self.script.clone().end(outcome);
    }

    fn closed(self: Rc<Self>) {
        self.script.clone().closed();
    }
}

/// For a handle whose reads go to JavaScript. It holds until somebody takes them over.
#[binding]
pub fn catch_responses(scope: &mut Scope, handle: u32, on_response: v8::Local<v8::Function>) {
    ON_RESPONSE.set(scope, on_response);
    if let Some(transport) = net::transport(handle) {
        transport.set_reader(Rc::new(Sieve { handle, script: net::script_reader(handle) }));
    }
}
