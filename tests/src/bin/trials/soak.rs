//! Tables and sockets coming and going.

use std::time::{Duration, Instant};

use reqwest::Method;
use rollbook_tests::{http::HOST_KEY, server::Process};
use serde_json::{Value, json};

/// Steady, so that as many tables are waiting to be unloaded in one minute as in the next.
const TABLE_EVERY: Duration = Duration::from_millis(100);

pub async fn run(minutes: u64) {
    let server = Process::start(&[]);
    let (api, began, mut pace) = (&server.api, Instant::now(), tokio::time::interval(TABLE_EVERY));
    let mut tables = 0;
    for minute in 1..=minutes {
        while began.elapsed() < Duration::from_secs(minute * 60) {
            pace.tick().await;
            let table = api.table().await;
            let mut sockets = vec![api.sit(&table.gm).await];
            let task =
                sockets[0].act(json!({"type": "open_complex_task", "title": "Hunt", "difficulty": "mythic"})).await;
            for name in ["Ana", "Bo", "Cy", "Di", "Ed"] {
                let mut socket = api.resume(&api.player(&table, name).await, json!({"after": 0})).await;
                socket.act(json!({"type": "spend_time", "task": task})).await;
                socket.act(json!({"type": "roll_dice", "dice": "4d6kh3", "mode": "gm"})).await;
                sockets.push(socket);
            }
            api.download(&table.path("/stats"), &table.gm.token).await;
            tables += 1;
            if tables % 2 == 0 {
                api.call(Method::DELETE, &table.path(""), HOST_KEY, &Value::Null).await;
            }
        }
        println!("minute {minute}: {tables} tables and {} sockets so far, {:.1} MiB", tables * 6, server.memory());
    }
}
