//! What the first release stored must open, whole, in every later one. Never make these samples again: add others.

use std::{
    collections::HashSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use flate2::read::GzDecoder;
use rollbook_protocol::ledger::{Replay, verify};
use rollbook_tests::{
    game::{GM, token},
    http::{Api, Seat},
    server::{self, Process},
};
use tempfile::TempDir;

use crate::roll;

/// All that there were in format 1.
const EVENT_KINDS: usize = 62;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/format-1").join(name)
}

fn export() -> String {
    fs::read_to_string(sample("export.jsonl")).unwrap()
}

/// That the server has every entry byte for byte, and that the GM's old link plays on.
async fn assert_serves_it(api: &Api) {
    let (kept, table) = (export(), Replay::open(export().as_bytes()).unwrap().header().table);
    let gm = Seat { id: GM.0, token: token(table, GM) };
    api.sit(&gm).await.act(roll("1d6")).await;
    let served = api.download(&format!("api/tables/{table}/export"), &gm.token).await;
    assert!(served.lines().skip(1).take(kept.lines().count() - 1).eq(kept.lines().skip(1)));
    let report = verify(served.as_bytes(), &[]);
    assert!(report.ok, "{report}");
}

#[test]
fn its_export_has_every_event_and_verifies() {
    let (export, mut kinds) = (export(), HashSet::new());
    let mut replay = Replay::open(export.as_bytes()).unwrap();
    while let Some(entry) = replay.step().unwrap() {
        kinds.extend([entry.open.event.kind(), entry.event().kind()]);
    }
    assert_eq!(kinds.len(), EVENT_KINDS);
    let report = verify(export.as_bytes(), &[]);
    assert!(report.ok, "{report}");
}

#[tokio::test]
async fn its_data_folder_opens() {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("data/store")).unwrap();
    for name in ["data/store.stamp", "data/store/conf"] {
        fs::copy(sample(name), folder.path().join(name)).unwrap();
    }
    let mut database = GzDecoder::new(File::open(sample("data/store/db.gz")).unwrap());
    io::copy(&mut database, &mut File::create(folder.path().join("data/store/db")).unwrap()).unwrap();
    assert_serves_it(&Process::start_in(Arc::new(folder), &[]).api).await;
}

#[tokio::test]
async fn its_backup_restores() {
    let api = server::start().await;
    assert_eq!(api.restore(&fs::read_to_string(sample("backup.jsonl")).unwrap(), false).await.0, 200);
    assert_serves_it(&api).await;
}
