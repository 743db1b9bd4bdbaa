//! What a client remembers, so that a host cannot show it another history later.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    ids::{CommandId, Hash, SeatId, Seq, TableId},
    limits,
    table::Command,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub table: TableId,
    pub seat: SeatId,
    /// The last entry seen.
    pub seq: Seq,
    pub hash: Hash,
    /// Oldest first.
    #[serde(default)]
    pub rolls: Vec<Sent>,
}

/// One of the seat's own commands, as it was sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    pub id: CommandId,
    pub promise: Option<Hash>,
    pub command: Command,
    /// From its `ack`. Null if none came.
    pub seq: Option<Seq>,
}

impl Receipt {
    /// Adds a command, or replaces the one with its id, and forgets the oldest past the limit.
    pub fn keep(&mut self, sent: Sent) {
        self.rolls.retain(|kept| kept.id != sent.id);
        self.rolls.push(sent);
        self.rolls.drain(..self.rolls.len().saturating_sub(limits::RECEIPT_ROLLS));
    }
}
