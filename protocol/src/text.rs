//! People's words on the way in, and small pieces of English on the way out.

use std::fmt::Display;

use itertools::Itertools;

use crate::{limits, refusal::Decided, require};

/// Whether a character would command a terminal or reorder the text around it, rather than show.
pub fn is_command_char(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{feff}')
}

fn tidy(text: &str) -> String {
    let shown: String = text.chars().filter(|&c| c.is_whitespace() || !is_command_char(c)).collect();
    shown.split_whitespace().join(" ")
}

fn bounded(what: &str, text: String, limit: usize) -> Decided<String> {
    require!(!text.is_empty(), BadValue, "The {what} is empty. Type a few words.");
    let length = text.chars().count();
    require!(length <= limit, OverLimit, "The {what} has {length} characters. Shorten it to {limit}.");
    Ok(text)
}

/// One line with single spaces, not empty.
pub fn line(what: &str, text: &str, limit: usize) -> Decided<String> {
    bounded(what, tidy(text), limit)
}

/// As [`line`], but blank means absent.
pub fn optional(what: &str, text: Option<&str>, limit: usize) -> Decided<Option<String>> {
    text.map(tidy).filter(|text| !text.is_empty()).map(|text| bounded(what, text, limit)).transpose()
}

pub fn name(what: &str, text: &str) -> Decided<String> {
    line(what, text, limits::NAME_CHARS)
}

pub fn reason(text: &Option<String>) -> Decided<Option<String>> {
    optional("reason", text.as_deref(), limits::REASON_CHARS)
}

/// Text that keeps its line breaks, not empty.
pub fn message(what: &str, text: &str) -> Decided<String> {
    bounded(what, text.lines().map(tidy).join("\n").trim().into(), limits::MESSAGE_CHARS)
}

/// Whether two names are the same to a person: case and spacing aside.
pub fn same(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// What [`same`] compares.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)
}

/// "1 Step", "3 Steps".
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// "Mira", "Mira and Sam", "Mira, Sam and Jo".
pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Ends a sentence, with its reason if it has one.
pub fn because(reason: &Option<String>) -> String {
    reason.as_ref().map_or(".".into(), |reason| format!(": {}", stop(reason)))
}

/// Adds a full stop unless the words bring their own.
pub fn stop(words: &str) -> String {
    let unquoted = words.trim_end_matches(['"', '\'', '”', '’']);
    if unquoted.ends_with(['.', '!', '?', '…']) { words.into() } else { format!("{words}.") }
}

/// What something adds to an entry or a view.
pub fn json_bytes(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).expect("its maps all have string keys").len()
}

/// For `skip_serializing_if`: stored entries leave out what is false, zero or empty.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
