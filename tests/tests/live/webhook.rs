//! Posting to Discord, against a stand-in.

use std::time::{Duration, Instant};

use axum::{Json, http::StatusCode, response::IntoResponse};
use rollbook_tests::{
    discord::{Discord, WEBHOOK_TOKEN},
    http::Table,
    server::{self, Process},
    socket::Socket,
};
use serde_json::json;

use crate::{roll, say};

async fn posting(posts: &str) -> (Discord, Process, Table, Socket) {
    let mut discord = Discord::start().await;
    let server = Process::start(&["--allow-webhook", &discord.origin]);
    let table = server.api.table().await;
    assert_eq!(discord.connect(&server.api, &table, posts).await, 204);
    discord.until("posted to Discord").await;
    let gm = server.api.sit(&table.gm).await;
    (discord, server, table, gm)
}

#[tokio::test]
async fn another_address_is_refused_unless_the_host_allows_it() {
    let api = server::start().await;
    assert_eq!(Discord::start().await.connect(&api, &api.table().await, "rolls").await, 400);
}

#[tokio::test]
async fn open_rolls_are_posted_in_order_as_plain_text_while_play_never_waits() {
    let (mut discord, server, table, mut gm) = posting("rolls").await;
    gm.act(roll("1d6 first")).await;
    let (_, slow) = discord.hold().await;
    gm.act(json!({"type": "roll_dice", "dice": "1d6 the butler", "mode": "gm"})).await;
    gm.act(json!({"type": "open_complex_task", "title": "the butler", "difficulty": "hard", "secrecy": "gm_only"}))
        .await;
    for number in 0..80 {
        gm.act(roll(&format!("1d6 roll {number} of many"))).await;
    }
    gm.act(roll("1d6 # @everyone **last**")).await;
    slow.send(().into_response()).unwrap();

    let posted = discord.until("last").await;
    let numbers =
        posted.lines().filter_map(|line| line.split_once(" of many")?.0.rsplit(' ').next()?.parse::<u32>().ok());
    assert!(numbers.eq(0..80), "{posted}");
    assert!(posted.contains(r"\@everyone \*\*last\*\*") && !posted.contains("butler"), "{posted}");
    let export = server.api.download(&table.path("/export"), &table.gm.token).await;
    assert!(![export, json!(gm.heard).to_string(), server.log()].concat().contains(WEBHOOK_TOKEN));
}

#[tokio::test]
async fn outcomes_posts_endings_their_undoing_and_the_recap() {
    let (mut discord, _server, _, mut gm) = posting("outcomes").await;
    gm.act(roll("1d6 idle")).await;
    gm.act(say("idle")).await;
    let task =
        gm.act(json!({"type": "open_complex_task", "title": "The plant", "difficulty": "effort", "steps": 1})).await;
    let finish = json!({"type": "spend_time", "task": task, "faces": [4, 4]});
    let seq = gm.act(finish.clone()).await;
    gm.act(json!({"type": "undo", "seq": seq})).await;
    gm.act(finish).await;
    gm.act(json!({"type": "end_session"})).await;
    let posted = discord.until("Game time").await;
    assert!(posted.contains("undoes") && posted.contains("The plant") && !posted.contains("idle"), "{posted}");
}

#[tokio::test]
async fn it_waits_as_told_tells_the_gm_of_trouble_and_carries_on_after_a_restart() {
    let (mut discord, mut server, table, mut gm) = posting("rolls").await;
    gm.act(roll("1d6 once")).await;
    let first = discord.answer((StatusCode::TOO_MANY_REQUESTS, Json(json!({"retry_after": 0.3})))).await;
    let asked = Instant::now();
    assert_eq!(discord.answer(StatusCode::BAD_GATEWAY).await, first);
    assert!(asked.elapsed() >= Duration::from_millis(300));
    let notice = gm.until(|frame| frame["type"] == "notice").await.unwrap();
    assert!(notice["text"].as_str().unwrap().contains("502"), "{notice}");

    server.kill();
    server.resume();
    let mut gm = server.api.sit(&table.gm).await;
    assert_eq!(discord.answer(StatusCode::NOT_FOUND).await, first);
    gm.until(|frame| frame["text"].as_str().is_some_and(|text| text.contains("no longer exists"))).await.unwrap();
    gm.act(roll("1d6 unheard")).await;
    assert_eq!(discord.connect(&server.api, &table, "rolls").await, 204);
    assert!(!discord.until("posted to Discord").await.contains("unheard"));
}
