//! A strict HTTP/1 parser for requests and responses: bytes in, events out, no I/O and no clock.
//!
//! It accepts nothing that Node.js refuses, reports a fault at the byte that shows it, and looks at
//! each byte once however the input is split. Only a head that arrives in pieces is copied.
//!
//! ```
//! use rondo_http1::{Event, Kind, Options, Parser};
//!
//! let mut parser = Parser::new(Kind::Request, Options::default());
//! let mut input = &b"GET /a HTTP/1.1\r\nHost: example\r\n\r\n"[..];
//! let Ok(Event::Head(head)) = parser.next(&mut input) else { panic!() };
//! assert_eq!(head.target(), b"/a");
//! assert!(matches!(parser.next(&mut input), Ok(Event::End { .. })));
//! ```

mod bytes;
mod chunked;
mod error;
mod fields;
mod framing;
mod head;
mod parser;
mod start_line;

pub use error::{Code, Error};
pub use head::{Head, Traits};
pub use parser::{Event, Parser};
pub use start_line::METHODS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request,
    Response,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leniency {
    #[default]
    Strict,
    /// Field values may hold any byte but NUL, CR and LF, as in the Fetch standard.
    Relaxed,
    /// Also accepts bare line feeds, folded fields and ambiguous framing, which allow smuggling.
    Insecure,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The target or reason, the names and the values of a head must together stay under this.
    pub max_head_size: u32,
    /// The most fields in a head, or in trailers.
    pub max_fields: u32,
    pub leniency: Leniency,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_head_size: 16 * 1024, max_fields: u32::MAX, leniency: Leniency::Strict }
    }
}
