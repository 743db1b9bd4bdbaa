//! A stand-in for Discord on loopback, which a test answers by hand.

use axum::{
    Json, Router,
    extract::State,
    response::{IntoResponse, Response},
};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    time::timeout,
};

use crate::{
    http::{Api, Table, text},
    socket::PATIENCE,
};

pub const WEBHOOK_TOKEN: &str = "s3cret-webhook-token";

type Post = (Value, oneshot::Sender<Response>);

pub struct Discord {
    pub origin: String,
    posts: mpsc::UnboundedReceiver<Post>,
}

impl Discord {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (origin, (sender, posts)) =
            (format!("http://{}", listener.local_addr().unwrap()), mpsc::unbounded_channel());
        let take = async |State(sender): State<mpsc::UnboundedSender<Post>>, Json(message)| {
            let (reply, response) = oneshot::channel();
            let _ = sender.send((message, reply));
            response.await.unwrap_or_default()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(take).with_state(sender)).into_future());
        Self { origin, posts }
    }

    /// Gives the status of the GM's request.
    pub async fn connect(&self, api: &Api, table: &Table, posts: &str) -> u16 {
        let webhook = json!({"url": format!("{}/api/webhooks/1/{WEBHOOK_TOKEN}", self.origin), "posts": posts});
        api.call(Method::PUT, &table.path("/webhook"), &table.gm.token, &webhook).await.0
    }

    /// The next message's text, and the means to answer it.
    pub async fn hold(&mut self) -> (String, oneshot::Sender<Response>) {
        let (message, reply) = timeout(PATIENCE, self.posts.recv()).await.expect("nothing was posted").unwrap();
        let content = text(&message["content"]);
        assert!(content.encode_utf16().count() <= 2_000);
        assert_eq!(message["allowed_mentions"], json!({"parse": []}));
        (content, reply)
    }

    pub async fn answer(&mut self, response: impl IntoResponse) -> String {
        let (content, reply) = self.hold().await;
        let _ = reply.send(response.into_response());
        content
    }

    /// Takes messages until one holds `last`, and gives all their text.
    pub async fn until(&mut self, last: &str) -> String {
        let mut all = String::new();
        while !all.contains(last) {
            all += &(self.answer(()).await + "\n");
        }
        all
    }
}
