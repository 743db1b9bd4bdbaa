//! Checking an export, offline.

mod receipt;
mod report;

use std::io::BufRead;

pub use receipt::{Receipt, Sent};
pub use report::{Counts, Report};

use super::Reader;

/// Checks all that an export lets its holder check, and stops at the first flaw.
pub fn verify(export: impl BufRead, _receipts: &[Receipt]) -> Report {
    let mut counts = Counts::default();
    let mut reader = match Reader::open(export) {
        Ok(reader) => reader,
        Err(flaw) => return Report::new(None, counts, Some(flaw)),
    };
    let flaw = loop {
        match reader.next_record() {
            Ok(Some(_)) => counts.entries += 1,
            end => break end.err(),
        }
    };
    Report::new(Some(reader.header().clone()), counts, flaw)
}
