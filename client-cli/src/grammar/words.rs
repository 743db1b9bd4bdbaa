//! Splitting a line into words. Unlike a shell's, this never fails: a quote with no partner is an apostrophe.

use rollbook_protocol::text::is_command_char;

const DOUBLE_QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// Without its quotes.
    pub value: String,
    pub typed: String,
}

impl Word {
    pub fn from_shell(value: String) -> Self {
        Self { typed: value.clone(), value }
    }
}

pub(super) fn split(line: &str) -> Vec<Word> {
    let line: String = line.chars().filter(|&c| c.is_whitespace() || !is_command_char(c)).collect();
    let (mut rest, mut words) = (line.trim(), Vec::new());
    while !rest.is_empty() {
        let plain = rest.find(char::is_whitespace).unwrap_or(rest.len());
        // A quote opens at the start of a word, or of the value in `--name="two words"`.
        let openings = [Some(0), rest[..plain].find('=').map(|equals| equals + 1)].into_iter().flatten();
        let found = openings.filter_map(|start| Some((start, quoted(&rest[start..])?))).next();
        let (value, end) = match found {
            Some((start, (inside, length))) => (format!("{}{inside}", &rest[..start]), start + length),
            None => (rest[..plain].to_owned(), plain),
        };
        words.push(Word { value, typed: rest[..end].into() });
        rest = rest[end..].trim_start();
    }
    words
}

/// What is inside the quotes that `text` starts with, and their whole length, if they close at the end of a word.
fn quoted(text: &str) -> Option<(&str, usize)> {
    let quotes = [&DOUBLE_QUOTES[..], &SINGLE_QUOTES].into_iter().find(|quotes| text.starts_with(*quotes))?;
    let body = text.strip_prefix(quotes)?;
    body.match_indices(quotes).find_map(|(place, quote)| {
        let after = &body[place + quote.len()..];
        after.chars().next().is_none_or(char::is_whitespace).then(|| (&body[..place], text.len() - after.len()))
    })
}
