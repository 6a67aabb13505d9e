//! Query strings and form fields. The result is JSON, from which an engine builds objects fastest.

use std::borrow::Cow;

use encoding_rs::Encoding;
use indexmap::IndexMap;
use percent_encoding::percent_decode;
use serde_json::Value;

use crate::{DEEPEST, Refusal, reaches_prototype};

#[derive(Clone, Copy)]
pub struct Limits {
    pub fields: usize,
    /// How deep brackets may nest, as in `a[b][c]`. At 0 they are part of the name.
    pub depth: usize,
}

/// A larger number in brackets is a key, such as an id, and not a place in a list.
const LARGEST_INDEX: usize = 20;

#[derive(Default)]
struct Node {
    values: Vec<String>,
    /// It was named with `[]`.
    is_list: bool,
    children: IndexMap<String, Node>,
}

/// Fields gathered one by one. A repeated name gives a list.
pub struct Form {
    root: Node,
    count: usize,
    limits: Limits,
}

/// `a[b][]` is `a`, `b` and an empty key. A name that is not of that form is one key.
fn keys(name: &str) -> Vec<&str> {
    let nested = name.strip_suffix(']').and_then(|name| name.split_once('[')).filter(|(first, _)| !first.is_empty());
    nested.map_or_else(|| vec![name], |(first, rest)| std::iter::once(first).chain(rest.split("][")).collect())
}

impl Form {
    pub fn new(limits: Limits) -> Self {
        Self { root: Node::default(), count: 0, limits: Limits { depth: limits.depth.min(DEEPEST), ..limits } }
    }

    pub fn add(&mut self, name: &str, value: String) -> Result<(), Refusal> {
        self.count += 1;
        if self.count > self.limits.fields {
            return Err(Refusal::too_large("parameters.too.many", "the form", self.limits.fields as u64, "fields"));
        }
        let keys = if self.limits.depth == 0 { vec![name] } else { keys(name) };
        if keys.len() - 1 > self.limits.depth {
            return Err(Refusal::too_deep("a field's name", self.limits.depth));
        }
        if std::iter::once(&"").chain(&keys).zip(&keys).any(|(parent, key)| reaches_prototype(parent, key)) {
            return Ok(());
        }
        let mut node = &mut self.root;
        for (level, key) in keys.into_iter().enumerate() {
            if key.is_empty() && level > 0 {
                node.is_list = true;
            } else {
                node = node.children.entry(key.into()).or_default();
            }
        }
        node.values.push(value);
        Ok(())
    }

    pub fn into_json(self) -> String {
        object(self.root.children).to_string()
    }
}

fn object(children: IndexMap<String, Node>) -> Value {
    children.into_iter().map(|(key, child)| (key, child.into_value())).collect()
}

impl Node {
    fn into_value(mut self) -> Value {
        let index = |key: &str| key.parse::<usize>().ok().filter(|index| index.to_string() == key);
        let last_place = LARGEST_INDEX.max(self.children.len());
        let is_indexed = self.children.keys().all(|key| index(key).is_some_and(|index| index <= last_place));
        let mut items: Vec<Value> = self.values.into_iter().map(Value::String).collect();
        if is_indexed {
            self.is_list |= !self.children.is_empty();
            self.children.sort_by_cached_key(|key, _| index(key));
            items.extend(self.children.into_values().map(Self::into_value));
        } else {
            items.push(object(self.children));
        }
        if items.len() == 1 && !self.is_list { items.swap_remove(0) } else { Value::Array(items) }
    }
}

fn decode(bytes: &[u8], charset: &'static Encoding) -> String {
    let spaced: Vec<u8> = bytes.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    charset.decode_without_bom_handling(&Cow::from(percent_decode(&spaced))).0.into_owned()
}

/// `application/x-www-form-urlencoded`, whose escapes stand for bytes of `charset`.
pub fn parse(bytes: &[u8], charset: &'static Encoding, limits: Limits) -> Result<String, Refusal> {
    let mut form = Form::new(limits);
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // A line end can only be that of the file that a client sent; a value's own would be escaped.
    for pair in bytes.trim_ascii().split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
        let (name, value) = memchr::memchr(b'=', pair).map_or((pair, &[][..]), |at| (&pair[..at], &pair[at + 1..]));
        form.add(&decode(name, charset), decode(value, charset))?;
    }
    Ok(form.into_json())
}
