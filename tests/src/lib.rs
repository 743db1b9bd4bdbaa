//! What the suites share.

pub mod game;
pub mod postgres;
pub mod records;
