//! `--share`: a Cloudflare quick tunnel, run by the host's own `cloudflared`.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, bail};
use reqwest::Url;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};

use super::options::web_address;

const PATIENCE: Duration = Duration::from_secs(60);

/// Closed when dropped.
pub struct Tunnel {
    pub url: Url,
    _program: Child,
}

impl Tunnel {
    pub async fn open(local: &Url) -> anyhow::Result<Self> {
        let mut command = Command::new("cloudflared");
        command.args(["tunnel", "--no-autoupdate", "--url", local.as_str().trim_end_matches('/')]);
        command.env_remove("ROLLBOOK_HOST_KEY").env_remove("ROLLBOOK_STORE");
        let program =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let mut program =
            program.context("--share needs Cloudflare's `cloudflared` program, installed and on the PATH")?;
        let mut lines = BufReader::new(program.stderr.take().expect("it was piped")).lines();

        let mut last = String::new();
        let announced = async {
            while let Some(line) = lines.next_line().await? {
                if let Some(url) = line.split_whitespace().find_map(tunnel_address) {
                    return Ok(url);
                }
                last = line;
            }
            bail!("it stopped")
        };
        let url = timeout(PATIENCE, announced).await.map_err(Into::into).flatten();
        let url = url.with_context(|| format!("cloudflared opened no tunnel; its last words were {last:?}"))?;

        // It would block on a full pipe.
        tokio::spawn(async move {
            while let Ok(Some(_)) = lines.next_line().await {}
            tracing::error!("cloudflared has stopped, so the shared links no longer work; restart to get new ones");
        });
        Ok(Self { url, _program: program })
    }
}

/// Its log also names its terms of use, and on failure the service that hands tunnels out.
fn tunnel_address(word: &str) -> Option<Url> {
    let url = web_address(word).ok()?;
    let name = url.host_str()?.strip_suffix(".trycloudflare.com")?;
    (name != "api" && url.path() == "/").then_some(url)
}
