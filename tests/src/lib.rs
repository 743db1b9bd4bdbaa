//! What the suites share.

pub mod records;
