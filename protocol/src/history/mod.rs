//! Reading a log back: audit, statistics, recaps and exports, each made only from what the asking seat may see.

mod query;
mod recap;
mod row;
mod stats;

pub use query::{ExportQuery, Format, HistoryQuery, RecapQuery, StateQuery, StatsQuery};
pub use recap::{ClueFound, Recap, SeatLuck, SessionList, SessionSummary, TaskRecap};
pub use row::{HistoryPage, Intervention, Row, Undoing};
pub use stats::{DieFigures, Fairness, Figures, Luck, SeatFigures, SessionFigures, Statistics, Verdict};
