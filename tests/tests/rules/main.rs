//! The rules and the secrets, tested on tables in memory.

mod generated;
