//! Turns words into option values. Errors are worded as Node words them.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::slice::Iter;

use crate::table::{Group, Kind, Reach, Support, find};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Number(f64),
    Text(String),
    List(Vec<String>),
}

/// Where words come from, which decides the options that they may hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    CommandLine,
    NodeOptions,
    Worker,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    given: BTreeMap<&'static str, Value>,
    /// The words for V8. Only V8 can tell which of them are mistakes.
    pub engine_flags: Vec<String>,
    /// Diagnostics that were asked for and are not built.
    pub skipped: Vec<&'static str>,
}

const CHOICES: &[(&str, &[&str])] = &[
    ("--unhandled-rejections", &["throw", "strict", "warn", "warn-with-error-code", "none"]),
    ("--dns-result-order", &["verbatim", "ipv4first", "ipv6first"]),
    ("--disable-proto", &["delete", "throw"]),
    ("--test-isolation", &["process", "none"]),
];

const CONFLICTS: &[(&str, &str)] = &[
    ("--check", "--eval"),
    ("--test", "--check"),
    ("--test", "--eval"),
    ("--test", "--interactive"),
    ("--tls-min-v1.3", "--tls-max-v1.2"),
    ("--use-openssl-ca", "--use-bundled-ca"),
];

type Words<'a> = Peekable<Iter<'a, String>>;

impl Options {
    /// Reads the options that lead `words`, over those read before. Returns them apart from the rest.
    pub fn read<'a>(&mut self, words: &'a [String], origin: Origin) -> Result<(&'a [String], &'a [String]), String> {
        let mut rest = words.iter().peekable();
        while let Some(word) = rest.next_if(|word| word.starts_with('-') && *word != "-" && *word != "--") {
            self.read_one(word, &mut rest, origin)?;
        }
        let (options, rest) = words.split_at(words.len() - rest.len());
        let has_separator = rest.first().is_some_and(|word| word == "--");
        if has_separator && origin == Origin::NodeOptions {
            return Err("-- is not allowed in NODE_OPTIONS".into());
        }
        self.check()?;
        Ok((options, &rest[usize::from(has_separator)..]))
    }

    /// The value given, or else the default. `--no-NAME` gives the opposite of `--NAME`.
    pub fn get(&self, name: &str) -> Option<Value> {
        if let Some(positive) = name.strip_prefix("--no-") {
            return Some(Value::Switch(!self.is_on(&format!("--{positive}"))));
        }
        let (name, group) = find(name)?;
        self.given.get(name).cloned().or(match group.kind {
            Kind::Switch(default) => Some(Value::Switch(default)),
            Kind::Number(default) => Some(Value::Number(default)),
            Kind::Text(default) => Some(Value::Text(default.into())),
            Kind::List => Some(Value::List(Vec::new())),
            Kind::OptionalText | Kind::Engine => None,
        })
    }

    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        self.given.keys().copied()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(Value::Switch(true))
    }

    pub fn list(&self, name: &str) -> &[String] {
        if let Some(Value::List(items)) = self.given.get(name) { items } else { &[] }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Some(Value::Text(text)) = self.given.get(name) { Some(text) } else { None }
    }

    fn read_one(&mut self, word: &str, rest: &mut Words, origin: Origin) -> Result<(), String> {
        let (typed, attached) = match word.split_once('=') {
            Some((typed, value)) if word.starts_with("--") => (typed, Some(value)),
            _ => (word, None),
        };
        let spelling = typed.replace('_', "-");
        let positive = spelling.strip_prefix("--no-").map(|name| format!("--{name}"));
        let found = find(positive.as_ref().unwrap_or(&spelling));
        let reach = found.map_or(Reach::Command, |(_, group)| group.reach);
        let typed = if attached.is_some() { &word[..=typed.len()] } else { typed };
        match origin {
            Origin::NodeOptions if reach < Reach::Process => {
                return Err(format!("{typed} is not allowed in NODE_OPTIONS"));
            }
            Origin::Worker if matches!(reach, Reach::Command | Reach::Process) => return Err(word.into()),
            _ => {}
        }
        let Some((name, group)) = found.filter(|(_, group)| group.kind != Kind::Engine) else {
            self.engine_flags.push(word.into());
            return Ok(());
        };
        if positive.is_some() {
            if !matches!(group.kind, Kind::Switch(_) | Kind::OptionalText) {
                return Err(format!("{word} is an invalid negation because it is not a boolean option"));
            }
            self.given.insert(name, Value::Switch(false));
            return Ok(());
        }
        let value =
            self.take_value(name, group, attached, rest).ok_or_else(|| format!("{typed} requires an argument"))?;
        match group.support {
            Support::Refused => return Err(format!("{name} is not built into Rondo")),
            Support::Skipped => self.skipped.push(name),
            Support::Built | Support::Moot => {}
        }
        if matches!(value, Value::Number(number) if !number.is_finite() || number < 0.0) {
            return Err(format!("invalid value for {name}"));
        }
        self.given.insert(name, value);
        Ok(())
    }

    fn take_value(&mut self, name: &str, group: &Group, attached: Option<&str>, rest: &mut Words) -> Option<Value> {
        let mut text = || match attached {
            Some(text) => (!text.is_empty()).then(|| text.to_owned()),
            // A backslash lets a value start with a dash.
            None => rest
                .next_if(|word| !word.starts_with('-'))
                .map(|word| word[usize::from(word.starts_with("\\-"))..].to_owned()),
        };
        if name == "--print" {
            self.given.extend(text().map(|script| ("--eval", Value::Text(script))));
            return Some(Value::Switch(true));
        }
        Some(match group.kind {
            Kind::OptionalText if attached.is_some() => Value::Text(text()?),
            Kind::Switch(_) | Kind::OptionalText | Kind::Engine => Value::Switch(true),
            Kind::Number(_) => Value::Number(text()?.parse().unwrap_or(f64::NAN)),
            Kind::Text(_) => Value::Text(text()?),
            Kind::List => Value::List([self.list(name), &[text()?]].concat()),
        })
    }

    fn check(&self) -> Result<(), String> {
        for (name, choices) in CHOICES {
            if self.text(name).is_some_and(|text| !choices.contains(&text)) {
                return Err(format!("invalid value for {name}"));
            }
        }
        let is_set = |name| self.given.get(name).is_some_and(|value| *value != Value::Switch(false));
        match CONFLICTS.iter().find(|(one, other)| is_set(one) && is_set(other)) {
            Some((one, other)) => Err(format!("either {one} or {other} can be used, not both")),
            None => Ok(()),
        }
    }
}

/// Splits at spaces. Double quotes keep spaces, and inside them a backslash escapes.
pub fn split_node_options(text: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => word.push(characters.next().ok_or("invalid value for NODE_OPTIONS (invalid escape)")?),
            ' ' if !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    if is_quoted {
        return Err("invalid value for NODE_OPTIONS (unterminated string)".into());
    }
    Ok(words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str, origin: Origin) -> Result<(Options, Vec<String>), String> {
        let (mut options, words) = (Options::default(), split_node_options(line)?);
        let rest = options.read(&words, origin)?.1.to_vec();
        Ok((options, rest))
    }

    #[test]
    fn options_end_at_the_script() {
        let (options, rest) = read("-r a --require=b --no_warnings --foo app.js -e", Origin::CommandLine).unwrap();
        assert_eq!(options.list("--require"), ["a", "b"]);
        assert!(options.is_on("--no-warnings"));
        assert_eq!(options.engine_flags, ["--foo"]);
        assert_eq!(rest, ["app.js", "-e"]);
    }

    #[test]
    fn print_takes_a_script_in_each_form() {
        for line in ["-p 1", "-pe 1", "-p -e 1", "--eval=1 --print"] {
            let (options, _) = read(line, Origin::CommandLine).unwrap();
            assert_eq!((options.is_on("--print"), options.text("--eval")), (true, Some("1")), "{line}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (line, origin, message) in [
            ("--eval", Origin::CommandLine, "--eval requires an argument"),
            ("--title=", Origin::CommandLine, "--title= requires an argument"),
            ("--permission", Origin::CommandLine, "--permission is not built into Rondo"),
            ("--max-http-header-size=x", Origin::CommandLine, "invalid value for --max-http-header-size"),
            ("-c -e 1", Origin::CommandLine, "either --check or --eval can be used, not both"),
            ("-p 1", Origin::NodeOptions, "-p is not allowed in NODE_OPTIONS"),
            ("--title=x", Origin::Worker, "--title=x"),
            ("-r \"a", Origin::NodeOptions, "invalid value for NODE_OPTIONS (unterminated string)"),
        ] {
            assert_eq!(read(line, origin).unwrap_err(), message);
        }
    }
}
