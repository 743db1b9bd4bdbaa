//! Reads that need no pass over the whole log.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Query, State},
};
use rollbook_protocol::{
    api::Entries,
    ids::{SeatId, Seq},
    limits, require,
};
use serde::Deserialize;

use super::{caller::Seated, failure::Answer};
use crate::app::App;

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
    let after = asked.after.unwrap_or(last.saturating_sub(limit as Seq));
    let until = last.min(after.saturating_add(limit as Seq));
    let (mut entries, eyes) = (Vec::new(), seated.eyes(asked.seen_as)?);
    while after + (entries.len() as Seq) < until {
        entries.extend(log.lines(after + entries.len() as Seq, until, &eyes).await?);
    }
    Ok(Json(Entries { entries, seq }))
}
