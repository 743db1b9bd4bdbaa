//! An entry with hindsight: whether it was undone or revealed since.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ids::Seq, tasks::Roll, wire::Line};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistoryPage {
    /// Oldest first.
    pub rows: Vec<Row>,
    /// Whether more rows pass the filters beyond these, in the direction of paging.
    pub more: bool,
    /// Where the log ends.
    pub seq: Seq,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// Whole, if it has been revealed.
    #[serde(flatten)]
    pub line: Line,
    /// The event's rolls, gathered in one place.
    pub rolls: Vec<Roll>,
    pub undone: Option<Undoing>,
    /// The entry that showed its secret part to everyone.
    pub revealed_at: Option<Seq>,
    pub interventions: Vec<Intervention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undoing {
    pub seq: Seq,
    pub by: String,
    pub reason: Option<String>,
}

/// A way in which someone, rather than the dice and the rules, decided what happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Intervention {
    Undo,
    Undone,
    ByHand,
    Windfall,
    /// Progress was set outright.
    Corrected,
    Rescored,
    ActingFor,
    Restored,
}
