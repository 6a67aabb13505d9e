//! `multipart/form-data` (RFC 7578), in pieces of any size and in constant memory.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::{self, Finder};

use crate::Refusal;
use crate::parameters::Parameterized;

const LONGEST_HEAD: usize = 16 << 10;
/// RFC 2046 allows 70.
const LONGEST_BOUNDARY: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    /// Present for a file. It is the client's text, from which an upload has any folders cut off.
    pub file_name: Option<String>,
    pub content_type: Option<String>,
    pub transfer_encoding: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event<'a> {
    Start(Part),
    Data(&'a [u8]),
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Preamble,
    /// After a delimiter: the end of its line, and the part's headers.
    Head,
    Body,
    Epilogue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// A stranger's, on its way to disk: heads are bounded, and file names are made harmless.
    Upload,
    /// As the Fetch standard reads a body that is in memory: every name comes back as a form wrote it.
    FormData,
}

pub struct Parser {
    dialect: Dialect,
    /// CRLF, two dashes and the boundary. Its only CR is its first byte.
    delimiter: Finder<'static>,
    state: State,
    /// How many bytes of the delimiter ended the input so far.
    matched: usize,
    head: Vec<u8>,
}

impl Parser {
    pub fn new(content_type: &str) -> Result<Self, Refusal> {
        let is_usable =
            |boundary: &str| (1..=LONGEST_BOUNDARY).contains(&boundary.len()) && !boundary.contains(['\r', '\n']);
        let boundary = Parameterized::parse(content_type).get("boundary").filter(|boundary| is_usable(boundary));
        let boundary =
            boundary.ok_or_else(|| Refusal::malformed("the multipart Content-Type has no valid boundary"))?;
        Ok(Self::with_boundary(boundary.as_bytes(), Dialect::Upload))
    }

    fn with_boundary(boundary: &[u8], dialect: Dialect) -> Self {
        let delimiter = Finder::new(&[b"\r\n--", boundary].concat()).into_owned();
        // The first delimiter needs no line end before it.
        Self { dialect, delimiter, state: State::Preamble, matched: 2, head: Vec::new() }
    }

    pub fn feed<E: From<Refusal>>(
        &mut self,
        mut input: &[u8],
        mut emit: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<(), E> {
        while !input.is_empty() {
            input = match self.state {
                State::Preamble | State::Body => self.read_to_delimiter(input, &mut emit)?,
                State::Head => self.read_head(input, &mut emit)?,
                State::Epilogue => break,
            };
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<(), Refusal> {
        let is_complete = self.state == State::Epilogue;
        if is_complete {
            Ok(())
        } else {
            Err(Refusal::malformed("the multipart body ends before its closing boundary"))
        }
    }

    fn read_to_delimiter<'a, E>(
        &mut self,
        input: &'a [u8],
        emit: &mut impl FnMut(Event) -> Result<(), E>,
    ) -> Result<&'a [u8], E> {
        let delimiter = self.delimiter.needle();
        let is_in_part = self.state == State::Body;
        let mut pass_on =
            |bytes: &[u8]| if is_in_part && !bytes.is_empty() { emit(Event::Data(bytes)) } else { Ok(()) };
        let (held, missing) = delimiter.split_at(std::mem::take(&mut self.matched));
        let end = if input.starts_with(missing) {
            missing.len()
        } else if missing.starts_with(input) {
            self.matched = held.len() + input.len();
            return Ok(&[]);
        } else {
            pass_on(held)?;
            let Some(start) = self.delimiter.find(input) else {
                let tail = &input[input.len().saturating_sub(delimiter.len())..];
                let last_line = memchr::memrchr(b'\r', tail).map_or(&[][..], |at| &tail[at..]);
                self.matched = if delimiter.starts_with(last_line) { last_line.len() } else { 0 };
                return pass_on(&input[..input.len() - self.matched]).map(|()| &[][..]);
            };
            pass_on(&input[..start])?;
            start + delimiter.len()
        };
        if is_in_part {
            emit(Event::End)?;
        }
        self.state = State::Head;
        Ok(&input[end..])
    }

    fn read_head<'a, E: From<Refusal>>(
        &mut self,
        input: &'a [u8],
        emit: &mut impl FnMut(Event) -> Result<(), E>,
    ) -> Result<&'a [u8], E> {
        let line = memchr::memchr(b'\n', input).map_or(input, |end| &input[..=end]);
        let longest = if self.dialect == Dialect::Upload { LONGEST_HEAD } else { usize::MAX };
        self.head.extend_from_slice(&line[..line.len().min(longest.saturating_add(1))]);
        if self.head.starts_with(b"--") {
            self.state = State::Epilogue;
        } else if self.head.len() > longest {
            return Err(
                Refusal::too_large("entity.too.large", "the head of a part", LONGEST_HEAD as u64, "bytes").into()
            );
        } else if self.head.ends_with(b"\r\n\r\n") {
            emit(Event::Start(parse_head(&self.head, self.dialect)?))?;
            self.head.clear();
            self.state = State::Body;
        }
        Ok(&input[line.len()..])
    }
}

/// The parts of a whole body, each with the place of its content.
pub fn split_form_data(body: &[u8], boundary: &[u8]) -> Result<Vec<(Part, Range<usize>)>, Refusal> {
    let mut parser = Parser::with_boundary(boundary, Dialect::FormData);
    let first = memmem::find(body, &parser.delimiter.needle()[2..]);
    let first = first.ok_or_else(|| Refusal::malformed("no boundary found in multipart body"))?;
    let mut parts = Vec::new();
    parser.feed(&body[first..], |event| {
        match event {
            Event::Start(part) => parts.push((part, 0..0)),
            // Fed all at once, a part's content is one slice of the body.
            Event::Data(content) => {
                if let (Some((_, place)), Some(start)) = (parts.last_mut(), body.element_offset(&content[0])) {
                    *place = start..start + content.len();
                }
            }
            Event::End => {}
        }
        Ok::<_, Refusal>(())
    })?;
    parser.finish().map(|()| parts)
}

fn parse_head(head: &[u8], dialect: Dialect) -> Result<Part, Refusal> {
    let padding = &head[..memmem::find(head, b"\r\n").unwrap_or(0)];
    if !padding.trim_ascii().is_empty() {
        return Err(Refusal::malformed("a multipart boundary is followed by other text"));
    }
    let text = String::from_utf8_lossy(head);
    let is_upload = dialect == Dialect::Upload;
    let (mut disposition, mut content_type, mut transfer_encoding) = (None, None, None);
    for (name, value) in text.split("\r\n").filter_map(|line| line.split_once(':')) {
        let field = match name.trim_ascii() {
            name if name.eq_ignore_ascii_case("content-disposition") => &mut disposition,
            name if name.eq_ignore_ascii_case("content-type") => &mut content_type,
            name if name.eq_ignore_ascii_case("content-transfer-encoding") => &mut transfer_encoding,
            _ => continue,
        };
        // Of a repeated field, multer takes the first and `formData()` the last.
        *field = field.filter(|_| is_upload).or(Some(value.trim_ascii()));
    }
    let disposition = disposition.map(if is_upload { Parameterized::parse } else { Parameterized::parse_literally });
    let disposition = disposition.filter(|it| it.value.eq_ignore_ascii_case("form-data"));
    let parameter = |name| Some(unescape(disposition?.get(name)?, dialect));
    let name = parameter("name")
        .ok_or_else(|| Refusal::malformed("a part has no Content-Disposition: form-data with a name"))?;
    let file_name = disposition.and_then(|it| it.get_extended("filename*")).or_else(|| parameter("filename"));
    Ok(Part {
        name,
        file_name: file_name.map(|path| if is_upload { last_name(&path) } else { path }),
        content_type: content_type.map(Into::into),
        transfer_encoding: transfer_encoding.map(str::to_ascii_lowercase),
    })
}

fn unescape(text: Cow<str>, dialect: Dialect) -> String {
    // The first three are all that browsers make.
    let escapes = [("%22", "\""), ("%0D", "\r"), ("%0A", "\n"), ("%0d", "\r"), ("%0a", "\n")];
    let known = escapes.iter().take(if dialect == Dialect::Upload { 3 } else { escapes.len() });
    let text = text.into_owned();
    if text.contains('%') { known.fold(text, |text, (escape, meaning)| text.replace(escape, meaning)) } else { text }
}

fn last_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().replace('\0', "");
    if matches!(&*name, "." | "..") { String::new() } else { name }
}
