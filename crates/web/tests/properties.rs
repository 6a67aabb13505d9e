//! Seeded properties of the parsers.

use encoding_rs::UTF_8;
use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rondo_web::conditional::{TagMaker, Validators, entity_tag};
use rondo_web::multipart::{Event, Parser, split_form_data};
use rondo_web::negotiation::{self, Subject};
use rondo_web::parameters::Parameterized;
use rondo_web::ranges::{self, Ranges};
use rondo_web::{Refusal, cookies, disposition, form, paths, xml};
use serde_json::{Value, json};

const LIMITS: form::Limits = form::Limits { fields: 1000, depth: 32 };

fn for_seeds(check: impl Fn(&mut Rng)) {
    (0..500).for_each(|seed| check(&mut Rng::with_seed(seed)));
}

fn text_of(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn awkward_text(random: &mut Rng) -> String {
    text_of(
        random,
        &["a", "é", "📚", " ", "\"", "\\", "%", "%41", "+", "&", "=", ";", ",", "<", ">", "'", "\n", "]]>"],
        12,
    )
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn parsed(json: Result<String, Refusal>) -> Value {
    serde_json::from_str(&json.unwrap()).unwrap()
}

fn read_parts(body: &[u8], random: &mut Rng) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let (mut parser, mut parts, mut rest) = (Parser::new("multipart/form-data; boundary=\"--ab\"")?, Vec::new(), body);
    let longest = random.usize(1..200);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(random.usize(1..=longest).min(rest.len()));
        parser.feed(piece, |event| {
            match event {
                Event::Start(part) => parts.push((part.name, Vec::new())),
                Event::Data(bytes) => parts.last_mut().unwrap().1.extend(bytes),
                Event::End => {}
            }
            Ok::<_, Refusal>(())
        })?;
    }
    parser.finish().map(|()| parts)
}

#[test]
fn multipart_gives_the_same_parts_however_it_is_cut() {
    for_seeds(|random| {
        let near_misses = ["\r", "\n", "\r\n", "-", "\r\n----a", "\r\n--", "x", "----a"];
        let parts: Vec<_> =
            (0..random.usize(..4)).map(|n| (format!("é{n}"), text_of(random, &near_misses, 20).into_bytes())).collect();
        let mut body = Vec::from(if random.bool() { "preamble\r\n" } else { "" });
        for (name, data) in &parts {
            body.extend(format!("----ab\r\ncontent-disposition: form-data; name=\"{name}\"\r\n\r\n").bytes());
            body.extend(data.iter().chain(b"\r\n"));
        }
        body.extend(b"----ab--");
        let whole = split_form_data(&body, b"--ab").unwrap().into_iter();
        assert_eq!(whole.map(|(part, place)| (part.name, body[place].to_vec())).collect::<Vec<_>>(), parts);
        assert_eq!(read_parts(&body, random), Ok(parts));
        let cut = random.usize(..body.len());
        assert_eq!(read_parts(&body[..cut], random).unwrap_err().status, 400);
    });
}

#[test]
fn encoded_text_comes_back_unchanged() {
    for_seeds(|random| {
        let (key, text) = (format!("k{}", awkward_text(random).replace(']', "")), awkward_text(random));
        let query = format!("{0}={1}&n[{0}][]={1}", escaped(&key), escaped(&text));
        assert_eq!(parsed(form::parse(query.as_bytes(), UTF_8, LIMITS)), json!({ &key: text, "n": { &key: [text] } }));
        let header = format!("a=1; b={}", escaped(&text));
        assert_eq!(cookies::parse(&header).last(), Some(("b", text.as_str().into())));
        let document = format!("<a>{}</a>", quick_xml::escape::escape(&text));
        assert_eq!(parsed(xml::parse(&document, 8)), json!({ "a": text }));
        let header = disposition::attachment(&text);
        assert!(header.bytes().all(|byte| matches!(byte, b' '..=b'~')));
        let header = Parameterized::parse(&header);
        assert_eq!(header.get_extended("filename*").or(header.get("filename").map(Into::into)), Some(text));
    });
}

#[test]
fn no_key_reaches_a_prototype() {
    for_seeds(|random| {
        let query = text_of(
            random,
            &["__proto__", "[__proto__]", "constructor", "[constructor]", "[prototype]", "[]", "a", "=", "&"],
            12,
        );
        let json = form::parse(query.as_bytes(), UTF_8, LIMITS).unwrap();
        assert!(!json.contains("\"__proto__\":") && !json.contains("\"constructor\":{\"prototype\":"), "{query}");
    });
}

#[test]
fn a_confined_path_stays_below_its_folder() {
    for_seeds(|random| {
        let url = text_of(random, &["/", "..", ".", "a", "%2e", "%2f", "%00", "%", "\\"], 10);
        if let Ok(path) = paths::decode(&url).and_then(|path| paths::confine(&path, false)) {
            let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains('\0');
            assert!(path.is_empty() || path.split('/').all(is_plain), "{url}");
        }
    });
}

#[test]
fn combined_ranges_cover_exactly_what_was_asked() {
    for_seeds(|random| {
        let size = random.u64(..40);
        let asked: Vec<_> = (0..random.usize(1..5)).map(|_| (random.u64(..50), random.u64(..50))).collect();
        let header = format!(
            "bytes={}",
            asked.iter().map(|(first, last)| format!("{first}-{last}")).collect::<Vec<_>>().join(", ")
        );
        let expected: Vec<_> =
            (0..size).filter(|at| asked.iter().any(|(first, last)| (first..=last).contains(&at))).collect();
        match ranges::parse(&header, size, true) {
            Ranges::Wanted(_, found) => assert_eq!(found.into_iter().flatten().collect::<Vec<_>>(), expected),
            other => assert_eq!((other, expected), (Ranges::Unsatisfiable, vec![])),
        }
    });
}

#[test]
fn a_tag_depends_only_on_the_bytes() {
    assert_eq!(&entity_tag(b""), b"\"99aa06d3014798d86001c324468d497f\"");
    for_seeds(|random| {
        let bytes: Vec<u8> = (0..random.usize(..2000)).map(|_| random.u8(..)).collect();
        let mut maker = TagMaker::default();
        bytes.chunks(random.usize(1..300)).for_each(|piece| maker.add(piece));
        assert_eq!(maker.finish(), entity_tag(&bytes));
    });
}

#[test]
fn any_input_gives_an_answer_within_bounds() {
    let pieces = [
        "<a>",
        "</a>",
        "<",
        "&",
        "&#",
        ";",
        "\"",
        "\\",
        "=",
        "q=",
        ",",
        "*",
        "/",
        "-",
        "é",
        "9",
        "<![CDATA[",
        "<!DOCTYPE",
        "[",
        "]",
        "'",
        "\r\n",
        "----ab",
    ];
    for_seeds(|random| {
        let text = text_of(random, &pieces, 16);
        for json in [xml::parse(&text, 4), form::parse(text.as_bytes(), UTF_8, LIMITS)].into_iter().flatten() {
            assert!(parsed(Ok(json)).is_object());
        }
        for subject in [Subject::MediaType, Subject::Charset, Subject::Encoding, Subject::Language] {
            assert!(negotiation::choose(subject, &text, &["a/b", &text], false).is_none_or(|index| index < 2));
        }
        if let Ranges::Wanted(_, found) = ranges::parse(&text, 10, false) {
            assert!(found.iter().all(|range| *range.end() < 10));
        }
        assert!(!Validators { tag: Some("\"x\""), modified: None }.allows_range(&text));
        assert!(
            read_parts(text.as_bytes(), random).map_or_else(|refusal| refusal.status == 400, |parts| parts.is_empty())
        );
    });
}
