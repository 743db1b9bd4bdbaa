//! The links that people pass around. The secret is in the fragment, which a browser never sends.

use std::{fmt, str::FromStr};

use crate::ids::TableId;

/// A token is its table's id, a dot, and a random secret.
pub fn table_of(token: &str) -> Option<TableId> {
    token.split_once('.')?.0.parse().ok()
}

#[derive(Clone, PartialEq, Eq)]
pub struct Link {
    /// The server's address, ending in `/`.
    pub base: String,
    pub opens: Opens,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Opens {
    /// `#host=KEY`
    Host { key: String },
    /// `#join=TABLE.CODE`, for the invite code or the watch code.
    Invite { table: TableId, code: String },
    /// `#seat=TOKEN`
    Seat { token: String },
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.opens {
            Opens::Host { key } => write!(f, "{}#host={key}", self.base),
            Opens::Invite { table, code } => write!(f, "{}#join={table}.{code}", self.base),
            Opens::Seat { token } => write!(f, "{}#seat={token}", self.base),
        }
    }
}

impl FromStr for Link {
    type Err = &'static str;

    /// Reads a link as pasted from a chat, with whatever brackets, quotes or full stop came along.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || "<>()\"'“”.,".contains(c));
        let cut = "that is not a whole Rollbook link; copy all of it, with the part after the #";
        let (base, (kind, value)) = text.split_once('#').and_then(|(a, b)| Some((a, b.split_once('=')?))).ok_or(cut)?;
        let opens = match (kind, table_of(value), value.split_once('.')) {
            ("host", ..) => Opens::Host { key: value.into() },
            ("join", Some(table), Some((_, code))) => Opens::Invite { table, code: code.into() },
            ("seat", Some(_), _) => Opens::Seat { token: value.into() },
            _ => return Err(cut),
        };
        Ok(Self { base: format!("{}/", base.trim_end_matches('/')), opens })
    }
}
