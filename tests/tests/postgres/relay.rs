//! A TCP relay in front of a test's database, which can swallow what passes without closing anything.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use rollbook_tests::postgres::Postgres;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

pub struct Relay {
    pub url: String,
    /// For requests, and for replies.
    swallowing: [Arc<AtomicBool>; 2],
}

impl Relay {
    pub async fn start(postgres: &Postgres) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let relay =
            Self { url: Postgres::url_at(listener.local_addr().unwrap().port()), swallowing: Default::default() };
        let (port, [requests, replies]) = (postgres.port(), relay.swallowing.clone());
        tokio::spawn(async move {
            while let Ok((node, _)) = listener.accept().await {
                let Ok(database) = TcpStream::connect(("127.0.0.1", port)).await else { continue };
                let ((from_node, to_node), (from_database, to_database)) = (node.into_split(), database.into_split());
                tokio::spawn(pass(from_node, to_database, requests.clone()));
                tokio::spawn(pass(from_database, to_node, replies.clone()));
            }
        });
        relay
    }

    pub fn swallow_requests(&self, on: bool) {
        self.swallowing[0].store(on, SeqCst);
    }

    pub fn swallow_replies(&self, on: bool) {
        self.swallowing[1].store(on, SeqCst);
    }
}

/// A connection that has lost some bytes never passes any more.
async fn pass(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, swallowing: Arc<AtomicBool>) {
    let (mut buffer, mut broken) = (vec![0; 1 << 16], false);
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        broken |= swallowing.load(SeqCst);
        if !broken && to.write_all(&buffer[..length]).await.is_err() {
            return;
        }
    }
}
