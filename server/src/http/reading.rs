//! Reads that need no pass over the whole log.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
};
use rollbook_protocol::{
    api::Entries,
    ids::{SeatId, Seq},
    limits, require, text,
};
use serde::Deserialize;

use super::{caller::Seated, failure::Answer};
use crate::app::App;

const ENTRIES_PER_READ: Seq = 50;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    after: Option<Seq>,
    before: Option<Seq>,
    limit: Option<usize>,
    #[serde(rename = "as")]
    seen_as: Option<SeatId>,
}

pub async fn entries(
    State(app): State<Arc<App>>,
    seated: Seated,
    Query(asked): Query<Stretch>,
) -> Answer<Json<Entries>> {
    let (limit, most) = (asked.limit.unwrap_or(100), limits::PAGE_ENTRIES);
    require!((1..=most).contains(&limit), OverLimit, "A page holds 1 to {most} entries, not {limit}.");
    let (log, seq) = (app.log(seated.state().table), seated.state().seq);
    let last = asked.before.map_or(seq, |before| before.saturating_sub(1).min(seq));
    let mut after = asked.after.unwrap_or(last.saturating_sub(limit as Seq));
    let mut until = last.min(after.saturating_add(limit as Seq));
    let (forward, eyes) = (asked.after.is_some(), seated.eyes(asked.seen_as)?);
    let (mut entries, mut bytes) = (Vec::new(), 0);
    // From the end that was asked for, so that a page which is cut short leaves no gap.
    'page: while after < until {
        let step = (until - after).min(ENTRIES_PER_READ);
        let from = if forward { after } else { until - step };
        let mut lines = Vec::new();
        while (lines.len() as Seq) < step {
            lines.extend(log.lines(from + lines.len() as Seq, from + step, &eyes).await?);
        }
        if forward {
            after += step;
        } else {
            until -= step;
            lines.reverse();
        }
        for line in lines {
            bytes += text::json_bytes(&line);
            entries.push(line);
            if bytes > limits::PAGE_BYTES {
                break 'page;
            }
        }
    }
    entries.sort_by_key(|line| line.seq);
    Ok(Json(Entries { entries, seq }))
}
