//! The Rollbook client: a library that connects, resumes and retries, and the `rollbook` program built on it.

pub mod client;
