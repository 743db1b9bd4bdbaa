//! Reading a log back: audit, statistics, recaps and exports, each made only from what the asking seat may see.

mod archive;
mod document;
mod index;
mod query;
mod recap;
mod row;
mod search;
mod stats;
mod tally;
mod words;

pub use archive::Archive;
pub use document::Document;
pub use query::{ExportQuery, Format, HistoryQuery, RecapQuery, StateQuery, StatsQuery};
pub use recap::{ClueFound, Recap, Recapper, SeatLuck, SessionList, SessionSummary, TaskRecap};
pub use row::{Hindsight, HistoryPage, Intervention, Row, Undoing};
pub use search::Matches;
pub use stats::{DieFigures, Fairness, Figures, Luck, SeatFigures, SessionFigures, Statistics, Verdict};
