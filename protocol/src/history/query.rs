//! What the history routes take. Each is flat, to fit a query string.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::IntoDeserializer};

use crate::ids::{SeatId, Seq, TaskId};

/// `GET /api/tables/{table}/state`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StateQuery {
    /// By default, the last entry.
    pub at: Option<Seq>,
    /// For a GM: see it as this seat does.
    #[serde(rename = "as")]
    pub as_seat: Option<SeatId>,
}

/// `GET /api/tables/{table}/history`. A row must pass every filter that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HistoryQuery {
    /// The page is the newest rows before this `seq`. With neither this nor `after`, it is the newest of all.
    pub before: Option<Seq>,
    /// The page is the oldest rows after this `seq`.
    pub after: Option<Seq>,
    /// By default 50.
    pub limit: Option<usize>,
    pub session: Option<u32>,
    /// Sent by this seat, or by the GM for it.
    pub seat: Option<SeatId>,
    /// A name that someone acted under.
    pub character: Option<String>,
    pub task: Option<TaskId>,
    /// Event types with commas between them. `roll` stands for any entry that shows dice.
    pub kind: Option<String>,
    /// The first day, as `2026-03-14`, or a time, as `2026-03-14T19:30`.
    pub from: Option<String>,
    /// The last day, or time, that is included.
    pub to: Option<String>,
    /// Minutes east of UTC, for a `from` or `to` that gives no offset. By default 0.
    pub utc_offset: Option<i32>,
    /// Words that must all be in the row's sentence, in any order or case.
    pub text: Option<String>,
    /// Only rows with an intervention.
    pub interventions: Option<bool>,
}

/// `GET /api/tables/{table}/stats`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatsQuery {
    pub session: Option<u32>,
    pub seat: Option<SeatId>,
    /// Only dice with this many sides.
    pub sides: Option<u32>,
}

/// `GET /api/tables/{table}/recap`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecapQuery {
    /// By default, the latest.
    pub session: Option<u32>,
}

/// `GET /api/tables/{table}/export`
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportQuery {
    #[serde(default, deserialize_with = "typed_format")]
    pub format: Format,
}

/// In any case, and the default if it is left empty.
fn typed_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Format, D::Error> {
    match String::deserialize(deserializer)?.trim() {
        "" => Ok(Format::default()),
        typed => Format::deserialize(typed.to_lowercase().into_deserializer()),
    }
}

/// Each displays as its file name's extension.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    #[default]
    Jsonl,
    Csv,
    Md,
    Html,
}
