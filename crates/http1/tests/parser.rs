use rondo_http1::{Code, Event, Kind, Leniency, METHODS, Options, Parser};

/// Everything that the parser reports, with adjoining pieces of a body joined.
fn transcript<'a>(kind: Kind, options: Options, pieces: impl IntoIterator<Item = &'a [u8]>) -> (Vec<u8>, Option<Code>) {
    let mut parser = Parser::new(kind, options);
    let mut seen = Vec::new();
    for mut piece in pieces {
        loop {
            match parser.next(&mut piece) {
                Ok(Event::NeedMore) => break,
                Ok(Event::Head(head)) => {
                    let label =
                        if kind == Kind::Request { METHODS[head.method as usize] } else { &head.status.to_string() };
                    seen.extend([b"<", label.as_bytes(), b" ", &head.text, b">"].concat());
                }
                Ok(Event::Body(data)) => seen.extend(data),
                Ok(Event::End { trailers }) => seen.extend([b"[", &*trailers, b"]"].concat()),
                Err(error) => return (seen, Some(error.code)),
            }
        }
        assert!(piece.is_empty());
    }
    match parser.finish() {
        Ok(ended) => seen.extend(ended.then_some(b'$')),
        Err(error) => return (seen, Some(error.code)),
    }
    (seen, None)
}

fn parse(kind: Kind, leniency: Leniency, text: &str) -> Result<String, Code> {
    match transcript(kind, Options { leniency, ..Options::default() }, [text.as_bytes()]) {
        (seen, None) => Ok(String::from_utf8(seen).unwrap()),
        (_, Some(code)) => Err(code),
    }
}

fn request(text: &str) -> Result<String, Code> {
    parse(Kind::Request, Leniency::Strict, text)
}

const REQUESTS: &str = "GET /a?b HTTP/1.1\r\nHost: h\r\nEmpty:\r\n\r\n\
    \r\nPOST http://u@h:1/ HTTP/1.1\r\ncontent-length: 3 \r\n\r\nabc\
    PUT * HTTP/1.1\r\nTransfer-Encoding: gzip, Chunked\r\n\r\n2;a=\"\\\"\";b\r\nde\r\nA\r\n0123456789\r\n0\r\nSum: 1\r\n\r\n";
const RESPONSES: &str = "HTTP/1.1 100\r\n\r\nHTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n\
    HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\nHTTP/1.0 404 Not Found\r\nA: b\r\n\r\nrest";

#[test]
fn reads_pipelined_requests() {
    let expected = "<GET /a?b HTTP/1.1\r\nHost: h\r\nEmpty:\r\n>[]<POST http://u@h:1/ HTTP/1.1\r\ncontent-length: 3 \r\n>abc[]\
        <PUT * HTTP/1.1\r\nTransfer-Encoding: gzip, Chunked\r\n>de0123456789[Sum: 1\r\n]";
    assert_eq!(request(REQUESTS).unwrap(), expected);
}

#[test]
fn reads_responses() {
    let expected = "<100 \r\n>[]<304 Same\r\nContent-Length: 9\r\n>[]<200 OK\r\nTransfer-Encoding: chunked\r\n>a[]\
        <404 Not Found\r\nA: b\r\n>rest$";
    assert_eq!(parse(Kind::Response, Leniency::Strict, RESPONSES).unwrap(), expected);
}

#[test]
fn knows_every_method() {
    for method in METHODS {
        assert_eq!(request(&format!("{method} / HTTP/1.1\r\n\r\n")).unwrap(), format!("<{method} / HTTP/1.1\r\n>[]"));
    }
}

#[test]
fn refuses_bad_request_lines_without_waiting_for_their_end() {
    for (line, code) in [
        ("get", Code::Method),
        ("GETS", Code::Method),
        ("GET /\x7f", Code::Target),
        ("GET /é", Code::Target),
        ("GET a/", Code::Target),
        ("GET http://a@b@", Code::Target),
        ("GET / x", Code::Protocol),
        ("GET / HTTP/1.2", Code::Version),
        ("GET / HTTP/1.1\n", Code::Version),
        ("GET / HTTP/1.1\rx", Code::Syntax),
        ("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", Code::Http2Preface),
        ("GET / HTTP/1.0\r\n\r\nG", Code::AfterClose),
        ("GET / HTTP/1.1\r\n", Code::CutShort),
    ] {
        assert_eq!(request(line), Err(code), "{line:?}");
    }
}

#[test]
fn refuses_ambiguous_fields() {
    for (fields, code) in [
        ("A : b", Code::Field),
        (": b", Code::Field),
        (" A: b", Code::UnexpectedSpace),
        ("A: b\r\n c", Code::Field),
        ("A: \0", Code::Field),
        ("A: b\nC: d", Code::MissingCr),
        ("A: b\rC: d", Code::MissingLf),
        ("Content-Length: +1", Code::Length),
        ("Content-Length: 1,1", Code::Length),
        ("Content-Length:", Code::Length),
        ("Content-Length: 18446744073709551616", Code::Length),
        ("Content-Length: 0\r\nContent-Length: 0", Code::RepeatedLength),
        ("Content-Length: 0\r\nTransfer-Encoding: chunked", Code::Coding),
        ("Transfer-Encoding: chunked\r\nContent-Length: 0", Code::Length),
        ("Transfer-Encoding: chunked, gzip", Code::Coding),
        ("Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked", Code::Coding),
        ("Transfer-Encoding: xchunked", Code::Coding),
    ] {
        assert_eq!(request(&format!("POST / HTTP/1.1\r\n{fields}\r\n\r\n")), Err(code), "{fields:?}");
    }
}

#[test]
fn refuses_loose_chunks() {
    let long_extension = format!("1;{}", "a".repeat(16 * 1024 + 1));
    for (body, code) in [
        ("\r\n", Code::ChunkSize),
        ("0x1\r\n", Code::ChunkSize),
        ("1 \r\n", Code::ChunkSize),
        ("10000000000000000", Code::ChunkSize),
        ("1\n", Code::MissingCr),
        ("1;a\n", Code::MissingCr),
        ("1;a=\"\n", Code::Syntax),
        ("1\r\nab", Code::Syntax),
        ("0\r\nContent-Length: 1\r\n", Code::Length),
        ("0\r\nConnection: close\r\n\r\nG", Code::AfterClose),
        (&long_extension, Code::ExtensionsTooLarge),
    ] {
        assert_eq!(
            request(&format!("PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{body}")),
            Err(code),
            "{body:?}"
        );
    }
}

#[test]
fn limits_the_head() {
    let with_value = |size| request(&format!("GET / HTTP/1.1\r\nA: {}\r\n\r\n", "a".repeat(size))).map(drop);
    assert_eq!(with_value(16 * 1024 - 3), Ok(()));
    assert_eq!(with_value(16 * 1024 - 2), Err(Code::HeadTooLarge));
    for endless in ["GET /", "GET / HTTP/1.1\r\n"] {
        assert_eq!(request(&format!("{endless}{}", "a".repeat(16 * 1024))), Err(Code::HeadTooLarge));
    }
    for endless in ["GET ", "GET / HTTP/1.1\r\nA:"] {
        assert_eq!(request(&format!("{endless}{}", " ".repeat(100_000))), Err(Code::HeadTooLarge));
    }
}

#[test]
fn leniency_is_opt_in_and_gives_tidy_text() {
    let loose = parse(Kind::Request, Leniency::Insecure, "GET / HTTP/1.1\nA: b\r\n c\nD: e\n\n");
    assert_eq!(loose.unwrap(), "<GET / HTTP/1.1\r\nA: b c\r\nD: e\r\n>[]");
    assert!(parse(Kind::Request, Leniency::Relaxed, "GET / HTTP/1.1\r\nA: \x01\r\n\r\n").is_ok());
    assert!(parse(Kind::Request, Leniency::Relaxed, "GET / HTTP/1.1\r\nA: \0\r\n\r\n").is_err());
    assert!(parse(Kind::Request, Leniency::Relaxed, "GET / HTTP/1.1\r\nA:\nB: c\r\n\r\n").is_err());
}

#[test]
fn a_large_head_may_arrive_a_byte_at_a_time() {
    let text = format!("GET /{0} HTTP/1.1\r\n{0}: {0}\r\n\r\n", "a".repeat(100_000));
    let options = Options { max_head_size: 1 << 20, ..Options::default() };
    assert_eq!(transcript(Kind::Request, options, text.as_bytes().chunks(1)).1, None);
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn mutate(&mut self, bytes: &mut Vec<u8>) {
        let place = self.below(bytes.len());
        let telling = b"\r\n\t :;=\"0af\0\x7f\xff@/";
        let byte = if self.below(4) == 0 { self.below(256) as u8 } else { telling[self.below(telling.len())] };
        match self.below(3) {
            0 => bytes[place] = byte,
            1 => bytes.insert(place, byte),
            _ => drop(bytes.remove(place)),
        }
    }
}

#[test]
fn the_outcome_never_depends_on_how_the_bytes_are_split() {
    let mut random = Random(2027);
    for _ in 0..10_000 {
        let (kind, text) = [(Kind::Request, REQUESTS), (Kind::Response, RESPONSES)][random.below(2)];
        let mut bytes = text.as_bytes().to_vec();
        (0..random.below(4)).for_each(|_| random.mutate(&mut bytes));
        let leniency = [Leniency::Strict, Leniency::Relaxed, Leniency::Insecure][random.below(3)];
        let options = Options { leniency, max_head_size: [30, 16 * 1024][random.below(2)], ..Options::default() };
        let whole = transcript(kind, options, [&bytes[..]]);
        for size in [1, 2 + random.below(40)] {
            let split = transcript(kind, options, bytes.chunks(size));
            assert_eq!(split, whole, "{:?} in pieces of {size}", String::from_utf8_lossy(&bytes));
        }
    }
}
