//! The payload of a `NOTIFY`: who changed what, at which tables. It only saves waiting for the next poll.

use std::fmt::Write;

use rollbook_protocol::ids::TableId;

/// As many as fit in PostgreSQL's 8,000 bytes.
pub const MAX_TABLES: usize = 240;

/// Random, and new at each start.
pub type Node = i64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Log,
    Presence,
}

/// Tables past [`MAX_TABLES`] are left to the poll.
pub fn encode(node: Node, topic: Topic, tables: impl Iterator<Item = TableId>) -> String {
    let mut payload = format!("{node} {}", if topic == Topic::Log { "log" } else { "presence" });
    for table in tables.take(MAX_TABLES) {
        write!(payload, " {table}").expect("a string has room");
    }
    payload
}

pub fn decode(payload: &str) -> Option<(Node, Topic, impl Iterator<Item = TableId>)> {
    let mut words = payload.split(' ');
    let node = words.next()?.parse().ok()?;
    let topic = if words.next()? == "log" { Topic::Log } else { Topic::Presence };
    Some((node, topic, words.filter_map(|word| word.parse().ok())))
}
