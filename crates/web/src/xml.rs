//! XML as JSON. Only XML's five entities and character references are known; nothing is ever fetched.
//!
//! An element with only text is that text. Any other is an object: attributes under `$`, text under
//! `_`, and children under their names, as a list where a name repeats.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use crate::{DEEPEST, Refusal, reaches_prototype};

#[derive(Default)]
struct Element {
    name: String,
    members: Map<String, Value>,
    text: String,
}

type Failure = Box<dyn std::error::Error>;

fn name_of(bytes: &[u8]) -> Result<String, Failure> {
    let name = str::from_utf8(bytes)?;
    let is_name_start =
        |character: char| !character.is_ascii() || character.is_ascii_alphabetic() || "_:".contains(character);
    let is_valid = name.starts_with(is_name_start)
        && name.chars().all(|it| is_name_start(it) || it.is_ascii_digit() || "-.".contains(it));
    if is_valid { Ok(name.into()) } else { Err(format!("`{name:.40}` is not a valid name").into()) }
}

impl Element {
    fn open(tag: &BytesStart) -> Result<Self, Failure> {
        let mut attributes = Map::new();
        // The reader's own check for repeats takes quadratic time.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let name = name_of(attribute.key.as_ref())?;
            let value = str::from_utf8(&attribute.value)?.replace(['\t', '\n'], " ");
            if !reaches_prototype("$", &name) && attributes.insert(name, unescape(&value)?.into()).is_some() {
                return Err("an attribute is repeated".into());
            }
        }
        let members = (!attributes.is_empty()).then(|| ("$".into(), attributes.into())).into_iter().collect();
        Ok(Self { name: name_of(tag.name().as_ref())?, members, text: String::new() })
    }

    fn adopt(&mut self, mut child: Self) -> Result<(), Failure> {
        if reaches_prototype(&self.name, &child.name) {
            return Ok(());
        }
        let value = if child.members.is_empty() {
            child.text.into()
        } else {
            if !child.text.trim_ascii().is_empty() && child.members.insert("_".into(), child.text.into()).is_some() {
                return Err("an element has both text and a child named `_`".into());
            }
            Value::Object(child.members)
        };
        match self.members.entry(child.name) {
            Entry::Vacant(place) => drop(place.insert(value)),
            Entry::Occupied(mut place) => match place.get_mut() {
                Value::Array(siblings) => siblings.push(value),
                first => *first = Value::Array(vec![first.take(), value]),
            },
        }
        Ok(())
    }
}

/// Applies one event to the open elements, of which the first is the document. False at the end.
fn apply(event: Event, open: &mut Vec<Element>) -> Result<bool, Failure> {
    let is_outside = open.len() == 1;
    let current = open.last_mut().ok_or("nothing is open")?;
    match event {
        Event::Start(_) if is_outside && !current.text.is_empty() => {
            return Err("there is more than one root element".into());
        }
        Event::Start(tag) => {
            // The document's text marks that it has its root.
            current.text.extend(is_outside.then_some('.'));
            open.push(Element::open(&tag)?);
        }
        Event::End(_) => {
            let child = open.pop().ok_or("nothing is open")?;
            open.last_mut().ok_or("an end tag has no start")?.adopt(child)?;
        }
        Event::Text(text) if is_outside && text.trim_ascii().is_empty() => {}
        Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if is_outside => {
            return Err("there is text outside the root element".into());
        }
        Event::Text(text) => current.text += str::from_utf8(&text)?,
        Event::CData(text) => current.text += str::from_utf8(&text)?,
        Event::GeneralRef(name) => current.text += &unescape(&format!("&{};", str::from_utf8(&name)?))?,
        Event::DocType(rules) if memchr::memmem::find(&rules, b"<!ENTITY").is_some() => {
            return Err("entity declarations are not allowed".into());
        }
        Event::Eof if !is_outside => return Err(format!("<{:.40}> is not closed", current.name).into()),
        Event::Eof if current.text.is_empty() => return Err("there is no root element".into()),
        Event::Eof => return Ok(false),
        _ => {}
    }
    Ok(true)
}

pub fn parse(text: &str, depth: usize) -> Result<String, Refusal> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let depth = depth.min(DEEPEST);
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![Element::default()];
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().map_err(Failure::from).and_then(|event| apply(event, &mut open)) {
            Ok(true) if open.len() - 1 > depth => return Err(Refusal::too_deep("the XML document", depth)),
            Ok(true) => {}
            Ok(false) => return Ok(Value::Object(open.swap_remove(0).members).to_string()),
            Err(cause) => {
                let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
                return Err(Refusal::malformed(format!("invalid XML at line {line}: {cause:.200}")));
            }
        }
    }
}

/// The charset that a document's declaration names.
pub fn declared_charset(bytes: &[u8]) -> Option<Vec<u8>> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes.trim_ascii_start()).read_event() else { return None };
    Some(declaration.encoding()?.ok()?.into_owned())
}
