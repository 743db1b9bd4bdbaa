//! Reading a log back: verifying, replaying, auditing, counting and exporting.

mod audit;
mod cheats;
mod documents;
mod files;
mod honest;
mod hosted;
mod recap;
mod receipts;
mod routes;
mod secrets;
mod specification;
mod stats;
mod support;
