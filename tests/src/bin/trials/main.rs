//! Fault trials that take too long for `cargo test`, or need root. Linux only. `docs/hosting.md` has the results.

mod disk;
mod soak;

use anyhow::Result;
use clap::Parser;
use rollbook_tests::{faults, server::Process};

#[derive(Parser)]
enum Trial {
    /// `kill -9` under load and during recovery
    Kills { count: usize },
    /// Copy the image of a mounted file system under load, and carry on from the copy. Needs root
    PowerCuts { count: usize },
    /// Fill a real file system, then make room. Needs root
    FullDisk,
    /// Send generated bad frames
    BadFrames { count: usize },
    /// Let tables and sockets come and go, and watch the server's memory
    Soak { minutes: u64 },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (trial, seed) = (Trial::parse(), fastrand::u64(..));
    println!("seed {seed}");
    let whole = |entries| println!("nothing lost or repeated in {entries} entries");
    match trial {
        Trial::Kills { count } => whole(faults::kills(count, seed).await?),
        Trial::PowerCuts { count } => whole(disk::power_cuts(count, seed).await?),
        Trial::FullDisk => whole(disk::full_disk().await?),
        Trial::BadFrames { count } => {
            let server = Process::start(&[]);
            faults::bad_frames(&server.api, count, seed).await?;
            println!("{count} refused, no entry made, and the server is still up");
        }
        Trial::Soak { minutes } => soak::run(minutes).await,
    }
    Ok(())
}
