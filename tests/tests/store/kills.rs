//! The sled store under a process that is killed, or that runs out of room.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rollbook_tests::records::{log, read_all, record, table};
use tempfile::TempDir;

use crate::folder::{open, raw};

const WRITER: &str = env!("CARGO_BIN_EXE_store-writer");

/// Lets the writer print `steps` lines after its first, and kills it `delay` later. Gives the last number printed, and
/// how long the last of those steps took.
fn kill(data: &Path, args: &[&str], steps: usize, delay: Duration) -> (u64, Duration) {
    let mut child = Command::new(WRITER).arg(data).args(args).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(|line| line.unwrap().parse().unwrap());
    let (mut last, mut took) = (0, Duration::ZERO);
    for _ in 0..=steps {
        let start = Instant::now();
        last = lines.next().expect("the writer runs");
        took = start.elapsed();
    }
    thread::sleep(delay);
    assert_eq!(child.try_wait().unwrap(), None, "the writer gave up");
    child.kill().unwrap();
    child.wait().unwrap();
    (lines.last().unwrap_or(last), took)
}

/// `count` moments, spread over the time that the writer takes for step number `step`.
fn moments(args: &[&str], step: usize, count: u32) -> impl Iterator<Item = Duration> + use<> {
    let (_, took) = kill(TempDir::new().unwrap().path(), args, step, Duration::ZERO);
    (0..count).map(move |moment| took * moment / count)
}

async fn assert_holds(data: &Path, acked: u64) {
    let records = read_all(&*open(data).await, table(1)).await.unwrap();
    assert!(records.len() as u64 >= acked, "{} of {acked}", records.len());
    assert!((1..).zip(records).all(|(seq, found)| found == record(0, seq, 4000)));
}

#[tokio::test]
async fn a_kill_during_the_first_start_recovers() {
    for delay in moments(&["append"], 1, 30) {
        let data = TempDir::new().unwrap();
        let (acked, _) = kill(data.path(), &["append"], 0, delay);
        assert_holds(data.path(), acked).await;
    }
}

#[tokio::test]
async fn kills_while_writing_and_while_recovering_lose_nothing() {
    let data = TempDir::new().unwrap();
    for delay in moments(&["append"], 1, 10) {
        let (acked, _) = kill(data.path(), &["append"], 20, delay / 10);
        let (more, _) = kill(data.path(), &["append"], 0, delay * 2);
        assert_holds(data.path(), acked.max(more)).await;
    }
}

#[tokio::test]
async fn a_killed_replace_is_all_or_nothing_and_leaves_no_litter() {
    let args = ["replace", "4000"];
    for delay in moments(&args, 2, 8) {
        let data = TempDir::new().unwrap();
        let (acked, _) = kill(data.path(), &args, 1, delay);
        let store = open(data.path()).await;
        let first = read_all(&*store, table(1)).await.unwrap();
        assert!(first == log(acked, 4000) || first == log(acked + 1, 4000));
        assert!(first == read_all(&*store, table(2)).await.unwrap());
        drop(store);
        let kept: usize = raw(data.path()).scan_prefix("r").values().map(|value| value.unwrap().len()).sum();
        assert_eq!(kept, 2 * 4000 * (8 + 32 + 400));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn after_a_failed_write_everything_fails_and_nothing_acked_is_lost() {
    let data = TempDir::new().unwrap();
    let limited = "trap '' XFSZ; ulimit -f 12000; exec \"$@\"";
    let output =
        Command::new("sh").args(["-c", limited, "sh", WRITER]).arg(data.path()).arg("append").output().unwrap();
    let cause = String::from_utf8(output.stderr).unwrap();
    assert!(cause.contains("stopped: cannot write to the data folder") && cause.contains("too large"), "{cause}");
    let acked = String::from_utf8(output.stdout).unwrap().lines().last().unwrap().parse().unwrap();
    assert!(acked > 0);
    assert_holds(data.path(), acked).await;
}
