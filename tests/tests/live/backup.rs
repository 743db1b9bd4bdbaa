//! Backup and restore.

use reqwest::Method;
use rollbook_protocol::ledger::verify;
use rollbook_tests::{
    crowd::Crowd,
    http::HOST_KEY,
    server::{self, Process},
};
use serde_json::{Value, json};

use crate::{roll, say};

#[tokio::test]
async fn a_backup_taken_under_load_restores_with_every_hash_and_link() {
    let mut old = Process::start(&[]);
    let (api, mut backup) = (old.api.clone(), String::new());
    let mut crowd = Crowd::gather(&api, 3, 3).await;
    let take = async {
        backup = api.download("api/backup", HOST_KEY).await;
        old.kill();
    };
    crowd.play_until(&api, 200, take).await;
    old.resume();

    let new = Process::start(&[]);
    let (status, listed) = new.api.restore(&backup, false).await;
    assert_eq!((status, listed.as_array().unwrap().len()), (200, 3));
    for (table, players) in &crowd.tables {
        let mut restored = new.api.entries(table, &players[1].seat).await;
        assert_eq!(restored.pop().unwrap()["event"]["type"], "restored");
        assert_eq!(restored, old.api.entries(table, &players[1].seat).await[..restored.len()]);
        new.api.sit(&new.api.player(table, "Newcomer").await).await.act(roll("1d6")).await;
        new.api.sit(&players[2].seat).await.act(roll("1d6")).await;
        let report = verify(new.api.download(&table.path("/export"), &table.gm.token).await.as_bytes(), &[]);
        assert!(report.ok, "{report}");
    }
}

#[tokio::test]
async fn going_back_needs_saying_and_never_brings_the_same_dice_round_again() {
    let api = server::start().await;
    let (table, other) = (api.table().await, api.table().await);
    let backup = api.download(&format!("api/backup?table={}", table.id), HOST_KEY).await;
    assert!(!backup.contains(&other.id) && !backup.contains("\"secret\""));
    let press = async |socket: &mut rollbook_tests::socket::Socket| {
        socket.press(&"7".repeat(32), &roll("20d100")).await.unwrap();
        let seq = socket.answer().await.unwrap()["seq"].as_u64().unwrap();
        socket.event(seq).await
    };
    let mut gm = api.sit(&table.gm).await;
    let first = press(&mut gm).await;

    assert_eq!(api.restore(&backup, false).await.0, 409);
    assert_eq!(api.restore(&backup, true).await.0, 200);
    assert_eq!(gm.end().await, Some(1012));
    let mut gm = api.resume(&table.gm, json!({"after": first["seq"], "hash": first["hash"]})).await;
    assert_eq!(gm.heard[0]["resync"], true);
    assert_ne!(press(&mut gm).await["event"], first["event"]);
}

async fn two_tables() -> String {
    let api = server::start().await;
    for _ in 0..2 {
        api.sit(&api.table().await.gm).await.act(say("north")).await;
    }
    api.download("api/backup", HOST_KEY).await
}

#[tokio::test]
async fn a_bad_backup_gives_its_line_and_cause_and_restores_nothing() {
    let (backup, api) = (two_tables().await, server::start().await);
    let lines: Vec<_> = backup.lines().collect();
    let token = backup.rfind("\"token\":\"").unwrap() + 9;
    let cases = [
        (String::new(), "Line 1: the file ends"),
        ("name,total\n".into(), "Line 1: this is not a backup"),
        (backup.replacen("\"format\":1", "\"format\":2", 1), "upgrade the server"),
        (lines[..7].join("\n"), "Line 8: the file ends"),
        (backup[..backup.len() - 150].into(), "Line 7: it is cut short"),
        (backup.replace("north", "south"), "Line 4: entry 2"),
        (format!("{}{}{}", &backup[..token], "0".repeat(64), &backup[token + 64..]), "Line 8: the checksum is wrong"),
        (backup.repeat(2), "Line 9: two files"),
    ];
    for (file, cause) in cases {
        let (status, refusal) = api.restore(&file, false).await;
        assert!(status == 400 && refusal["message"].as_str().unwrap().contains(cause), "{cause}: {refusal}");
        assert_eq!(api.get("api/tables", HOST_KEY).await, json!([]));
    }
    assert_eq!(api.restore(&format!("\u{feff}{}", backup.replace('\n', "\r\n\r\n")), false).await.0, 200);
}

#[tokio::test]
async fn a_backup_of_a_table_that_is_not_there_is_refused() {
    let api = server::start().await;
    let path = format!("api/backup?table={}", "0".repeat(32));
    assert_eq!(api.call(Method::GET, &path, HOST_KEY, &Value::Null).await.0, 404);
}
