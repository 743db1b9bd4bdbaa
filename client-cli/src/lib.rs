//! The Rollbook client: a library that connects, resumes and retries, and the `rollbook` program built on it.

pub mod client;
mod commands;
pub mod grammar;
mod home;
pub mod moves;
mod play;
mod program;
mod reel;
pub mod show;
mod sitting;
pub mod tui;

pub use program::run;
