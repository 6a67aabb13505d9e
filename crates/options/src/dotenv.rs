//! `.env` files.

use std::collections::BTreeMap;

const BLANKS: [char; 2] = [' ', '\t'];

/// The variables that `text` sets. A line that sets nothing is passed over.
pub fn parse(bytes: impl AsRef<[u8]>) -> BTreeMap<String, String> {
    let text = encoding_rs::UTF_8.decode(bytes.as_ref()).0.replace("\r\n", "\n").replace('\r', "\n");
    let mut variables = BTreeMap::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let line = first_line(rest).0;
        let Some((name, _)) = line.split_once('=').filter(|_| !line.trim_start_matches(BLANKS).starts_with('#')) else {
            rest = first_line(rest).1;
            continue;
        };
        let (value, after) = value(rest[name.len() + 1..].trim_start_matches(BLANKS));
        rest = after;
        let name = name.trim_matches(BLANKS);
        let name = name.strip_prefix("export ").unwrap_or(name).trim_start_matches(BLANKS);
        if !name.is_empty() {
            variables.insert(name.to_owned(), value);
        }
    }
    variables
}

fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// The value that starts `text`, and the lines after it.
fn value(text: &str) -> (String, &str) {
    let (line, after_line) = first_line(text);
    let Some(quote) = text.chars().next().filter(|first| "\"'`".contains(*first)) else {
        return (line.split('#').next().unwrap_or_default().trim_end_matches(BLANKS).into(), after_line);
    };
    match text[1..].split_once(quote) {
        Some((inside, after)) if quote == '"' => (inside.replace("\\n", "\n"), first_line(after).1),
        Some((inside, after)) => (inside.into(), first_line(after).1),
        None => (line.into(), after_line),
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    const FILE: &str = "A=1 # one\n\n # B=2\nexport C = \"x\\ny # z\" tail\nnoise\nD='a\nb'\nE=\n=5\nF=\"open\nA=2=3";

    #[test]
    fn reads_quotes_comments_and_repeats() {
        let found = parse(FILE);
        let found: Vec<_> = found.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        assert_eq!(found, [("A", "2=3"), ("C", "x\ny # z"), ("D", "a\nb"), ("E", ""), ("F", "\"open")]);
    }

    #[test]
    fn a_bom_and_other_line_ends_change_nothing() {
        assert_eq!(parse(FILE.replace('\n', "\r")), parse(FILE));
        assert_eq!(parse(format!("\u{feff}{}\r\n", FILE.replace('\n', "\r\n"))), parse(FILE));
    }
}
