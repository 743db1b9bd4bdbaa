//! Everything that Rollbook's server and clients must agree on. Nothing here touches a clock, a disk or a socket.

pub mod dice;
pub mod ids;
