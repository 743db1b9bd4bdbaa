//! The chain of entries and the fair dice. `docs/ledger.md` specifies both.

mod entry;
mod fair;
mod record;

pub use entry::{Audience, Dice, Entry, Open, RULES, Secret, Viewer};
pub use fair::{Draw, FairDice, TableSecret, promise_of};
pub use record::{Record, genesis};
