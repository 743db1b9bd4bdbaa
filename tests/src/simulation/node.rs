//! One life of one server, reached through streams in memory.

use std::{net::Ipv4Addr, sync::Arc};

use rollbook_server::{Config, Server};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio_util::sync::CancellationToken;

use super::{Sim, disk::Disk};
use crate::http::HOST_KEY;

#[derive(Clone)]
pub(super) struct Node {
    pub server: Server,
    pub crashed: CancellationToken,
}

impl Node {
    pub fn start(sim: &Arc<Sim>, place: usize) -> Self {
        let (store, crashed) = (sim.stores[place % sim.stores.len()].clone(), CancellationToken::new());
        let disk = Arc::new(Disk { sim: sim.clone(), store, crashed: crashed.clone() });
        let config = Config { rate_limits: false, ..Config::new(HOST_KEY) };
        Self { server: Server::new(config, disk, sim.clone()), crashed }
    }

    /// From now on nothing that it does reaches the store or a device.
    pub fn crash(&self) {
        self.crashed.cancel();
    }

    pub fn connect(&self) -> DuplexStream {
        let ((ours, theirs), server) = (duplex(1 << 20), self.server.clone());
        tokio::spawn(async move { server.serve_connection(theirs, Ipv4Addr::LOCALHOST.into()).await });
        ours
    }

    /// The body of a successful reply to a GET, or to a POST of `body`. HTTP/1.0 ends it by closing, with no chunks.
    pub async fn http(&self, path: &str, bearer: &str, body: Option<Value>) -> Option<String> {
        let (method, body) = body.map_or(("GET", String::new()), |body| ("POST", body.to_string()));
        let request = format!(
            "{method} {path} HTTP/1.0\r\nAuthorization: Bearer {bearer}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let (mut stream, mut reply) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).await.ok()?;
        stream.read_to_string(&mut reply).await.ok()?;
        let (head, body) = reply.split_once("\r\n\r\n")?;
        head.split(' ').nth(1)?.starts_with('2').then(|| body.into())
    }
}
