//! The exports that people read, written a row at a time.

mod csv;
mod html;
mod markdown;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Format, Row, SessionSummary};
use crate::{ids::Millis, ledger::Header, table::Role, tasks::Modifier};

/// How one format writes each piece.
trait Layout: Sync {
    fn begin(&self, header: &Header, sessions: &[SessionSummary], out: &mut String);
    /// Starts a session, or with `None` the entries between two.
    fn section(&self, session: Option<&SessionSummary>, out: &mut String);
    fn row(&self, row: &Row, out: &mut String);
    fn end(&self, header: &Header, out: &mut String);
}

pub struct Document {
    layout: &'static dyn Layout,
    header: Header,
    sessions: Vec<SessionSummary>,
    /// The session of the row before, once there has been a row.
    section: Option<Option<u32>>,
}

impl Document {
    /// `None` for JSON Lines, which holds records rather than rows.
    pub fn begin(format: Format, header: Header, sessions: Vec<SessionSummary>, out: &mut Vec<u8>) -> Option<Self> {
        let layout: &dyn Layout = match format {
            Format::Jsonl => return None,
            Format::Csv => &csv::Csv,
            Format::Md => &markdown::Markdown,
            Format::Html => &html::Html,
        };
        append(out, |text| layout.begin(&header, &sessions, text));
        Some(Self { layout, header, sessions, section: None })
    }

    pub fn row(&mut self, row: &Row, out: &mut Vec<u8>) {
        let number = row.line.session;
        if self.section.replace(number) != Some(number) {
            let session = number.and_then(|number| self.sessions.get(number as usize - 1));
            append(out, |text| self.layout.section(session, text));
        }
        append(out, |text| self.layout.row(row, text));
    }

    pub fn end(&self, out: &mut Vec<u8>) {
        append(out, |text| self.layout.end(&self.header, text));
    }
}

fn append(out: &mut Vec<u8>, write: impl FnOnce(&mut String)) {
    let mut text = String::with_capacity(512);
    write(&mut text);
    out.extend(text.as_bytes());
}

impl Header {
    /// Such as `rollbook-the-sunken-halls.csv`: safe in an HTTP header, and on any disk.
    pub fn file_name(&self, format: Format) -> String {
        let words = self.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        format!("{}.{format}", ["rollbook"].into_iter().chain(words).join("-").to_lowercase())
    }
}

impl Format {
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Jsonl => "application/jsonl; charset=utf-8",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Md => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
        }
    }
}

const OUTSIDE_SESSIONS: &str = "Outside a session";

/// In UTC, as `2026-03-14 19:30:05`.
fn time(at: Millis) -> String {
    Timestamp::from_millisecond(at).unwrap_or_default().strftime("%Y-%m-%d %H:%M:%S").to_string()
}

fn introduction(header: &Header) -> String {
    let role = match header.role {
        Role::Gm => "a GM, secrets included",
        Role::Player => "a player",
        Role::Spectator => "a spectator",
    };
    format!("Entries 1 to {}, as seen by seat {}, {role}. Times are in UTC.", header.seq, header.seat)
}

fn closing(header: &Header) -> String {
    let Header { table, seq, hash, .. } = header;
    format!("Table {table}. Entry {seq} has the hash {hash}. To check the dice, run rollbook verify on a jsonl export.")
}

impl Row {
    /// Each once, though a run of time units has them on every roll.
    fn modifiers(&self) -> impl Iterator<Item = String> {
        let told = |Modifier { value, source, by, unstacked }: &Modifier| {
            format!("{source} {value:+} (by {by}{})", if *unstacked { ", does not stack" } else { "" })
        };
        self.rolls.iter().flat_map(|roll| &roll.modifiers).map(told).unique()
    }

    fn secrecy(&self) -> Option<String> {
        match (self.revealed_at, &self.line.audience) {
            (Some(seq), _) => Some(format!("Secret until #{seq}")),
            (None, Some(_)) => Some("Secret".into()),
            (None, None) => None,
        }
    }

    /// What the sentence does not say.
    fn notes(&self) -> Vec<String> {
        let title = self.line.event.title().filter(|title| !self.line.text.contains(title));
        let undone = self.undone.as_ref().map(|undo| {
            let reason = undo.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
            format!("Undone by {} at #{}{reason}", undo.by, undo.seq)
        });
        let modifiers = self.modifiers().map(|modifier| format!("Modifier: {modifier}"));
        title
            .map(|title| format!("Task: {title}"))
            .into_iter()
            .chain(modifiers)
            .chain(self.secrecy())
            .chain(undone)
            .collect()
    }
}
