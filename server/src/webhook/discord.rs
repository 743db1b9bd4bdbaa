//! Discord's side: which addresses are its own, how a message is written, and what its answers mean.

use std::{sync::LazyLock, time::Duration};

use reqwest::{Client, Response, StatusCode, Url, redirect};
use rollbook_protocol::{
    limits,
    refusal::{Code, Decided},
    require,
};
use serde_json::{Value, json};

const HOSTS: [&str; 4] = ["discord.com", "discordapp.com", "ptb.discord.com", "canary.discord.com"];
/// Discord's limit, counted in UTF-16 units, which are never fewer than the characters.
const MESSAGE_UNITS: usize = 2_000;
const SUPPRESS_EMBEDS: u32 = 1 << 2;
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE_SECONDS: f64 = 3_600.0;

/// A redirect could lead anywhere, the host's own network included.
static CLIENT: LazyLock<Option<Client>> = LazyLock::new(|| {
    crate::tls::provider();
    let client = Client::builder().redirect(redirect::Policy::none()).timeout(PATIENCE);
    let client = client.user_agent(concat!("Rollbook/", env!("CARGO_PKG_VERSION"))).build();
    client.inspect_err(|error| tracing::error!(?error, "webhooks cannot be sent")).ok()
});

/// The address, if it is one of Discord's webhooks or at an origin that the host allows. A refusal never repeats it.
pub fn checked(text: &str, allowed: &[Url]) -> Decided<Url> {
    require!(text.len() <= limits::REASON_CHARS, OverLimit, "That is too long to be a webhook's address.");
    let is_discord = |url: &Url| {
        let path: Vec<_> = url.path().trim_matches('/').split('/').collect();
        let (["api", "webhooks", id, _] | ["api", _, "webhooks", id, _]) = path[..] else { return false };
        let own = url.scheme() == "https" && url.port().is_none() && url.host_str().is_some_and(|h| HOSTS.contains(&h));
        own && id.parse::<u64>().is_ok()
    };
    let url = Url::parse(text.trim().trim_matches(['<', '>'])).ok();
    let url = url.filter(|url| is_discord(url) || allowed.iter().any(|other| other.origin() == url.origin()));
    url.ok_or_else(|| {
        Code::BadValue.because(
            "That is not a Discord webhook. In the channel's settings, open Integrations, then Webhooks, and copy the \
             URL. The host can allow other addresses with --allow-webhook.",
        )
    })
}

/// Packs lines into as few messages as hold them, with nothing left that Discord would take for formatting. Only a
/// line that is longer than a whole message is split.
pub fn messages(lines: &[String]) -> Vec<String> {
    let is_markup = |c: char| "\\*_~`|>#-[]<@".contains(c);
    let units = |c: char| c.len_utf16() + usize::from(is_markup(c));
    let (mut messages, mut room) = (Vec::<String>::new(), 0);
    for line in lines.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty()) {
        match messages.last_mut() {
            Some(last) if line.chars().map(units).sum::<usize>() < room => {
                last.push('\n');
                room -= 1;
            }
            _ => room = 0,
        }
        for c in line.chars() {
            if units(c) > room {
                messages.push(String::new());
                room = MESSAGE_UNITS;
            }
            room -= units(c);
            messages
                .last_mut()
                .expect("one was just begun")
                .extend(is_markup(c).then_some('\\').into_iter().chain([c]));
        }
    }
    messages
}

pub enum Reply {
    /// With how long to wait before the next.
    Posted(Duration),
    TooFast(Duration),
    /// This message will never be taken, but others may be.
    Rejected,
    /// The webhook was deleted. Discord bans those who keep trying one.
    Gone,
    /// With the cause, which does not hold the address.
    Failed(String),
}

pub async fn post(mut url: Url, content: &str) -> Reply {
    let Some(client) = &*CLIENT else { return Reply::Failed("the server cannot set up TLS".into()) };
    // Without this, Discord may answer before it has the message, and so put two out of order.
    url.query_pairs_mut().append_pair("wait", "true");
    let message = json!({"content": content, "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS});
    let mut response = match client.post(url).json(&message).send().await {
        Ok(response) => response,
        Err(error) if error.is_timeout() => return Reply::Failed("it takes too long to answer".into()),
        Err(_) => return Reply::Failed("it cannot be reached".into()),
    };
    match response.status() {
        status if status.is_success() => {
            let used_up = header(&response, "x-ratelimit-remaining") == Some(0.0);
            Reply::Posted(pause(header(&response, "x-ratelimit-reset-after").filter(|_| used_up).unwrap_or(0.0)))
        }
        StatusCode::TOO_MANY_REQUESTS => {
            let body =
                response.chunk().await.ok().flatten().and_then(|body| serde_json::from_slice::<Value>(&body).ok());
            let asked = body.and_then(|body| body["retry_after"].as_f64()).or(header(&response, "retry-after"));
            Reply::TooFast(pause(asked.unwrap_or(5.0)))
        }
        StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND => Reply::Gone,
        StatusCode::BAD_REQUEST => Reply::Rejected,
        status => Reply::Failed(format!("it answers {status}")),
    }
}

fn header(response: &Response, name: &str) -> Option<f64> {
    response.headers().get(name)?.to_str().ok()?.parse().ok()
}

fn pause(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.min(LONGEST_PAUSE_SECONDS)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_discords_webhooks_and_allowed_origins_pass() {
        let allowed = [Url::parse("http://hooks.example:8080/").unwrap()];
        let cases = [
            ("https://discord.com/api/webhooks/123/abc", true),
            (" <HTTPS://Discord.com/api/v10/webhooks/123/abc?thread_id=5>\n", true),
            ("http://hooks.example:8080/anything", true),
            ("http://hooks.example:8081/anything", false),
            ("http://discord.com/api/webhooks/123/abc", false),
            ("https://discord.com:444/api/webhooks/123/abc", false),
            ("https://discord.com.example/api/webhooks/123/abc", false),
            ("https://discord.com@example.org/api/webhooks/123/abc", false),
            ("https://discord.com/api/webhooks/123/../../users/me", false),
            ("https://discord.com/channels/123/456", false),
            ("", false),
        ];
        for (address, passes) in cases {
            assert_eq!(checked(address, &allowed).is_ok(), passes, "{address}");
        }
    }

    #[test]
    fn messages_fit_and_lose_nothing() {
        let lines = ["*🎲".repeat(1_200), "short".into(), "x".repeat(2_000), "# a\n> b".into()];
        let packed = messages(&lines);
        assert!(packed.iter().all(|message| message.encode_utf16().count() <= 2_000 && !message.ends_with('\\')));
        assert_eq!(packed.concat().replace(['\\', '\n'], ""), lines.concat().replace('\n', ""));
        assert_eq!(packed[packed.len() - 2..], ["x".repeat(2_000), "\\# a\n\\> b".into()]);
    }
}
