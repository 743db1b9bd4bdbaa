//! The Rollbook client.
