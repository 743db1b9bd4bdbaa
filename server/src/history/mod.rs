//! The routes that look back over a log. Their work is done on the blocking pool, a megabyte of log at a time.

mod archives;
mod cursor;
mod export;

use std::sync::Arc;

pub use archives::Archives;
use axum::{
    Json, Router,
    extract::{Query, State},
    response::{IntoResponse, Response},
    routing::get,
};
use rollbook_protocol::{
    history::{HistoryPage, HistoryQuery, Recap, RecapQuery, SessionList, StateQuery, StatsQuery},
    ledger::Viewer,
    refusal::Decided,
    require,
};

use self::{archives::Shared, cursor::Cursor};
use crate::{
    app::App,
    http::{caller::Seated, failure::Answer},
    log,
};

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/tables/{table}/state", get(state))
        .route("/api/tables/{table}/history", get(history))
        .route("/api/tables/{table}/stats", get(stats))
        .route("/api/tables/{table}/sessions", get(sessions))
        .route("/api/tables/{table}/recap", get(recap))
        .route("/api/tables/{table}/export", get(export::export))
}

async fn state(State(app): State<Arc<App>>, seated: Seated, Query(query): Query<StateQuery>) -> Answer<Response> {
    let eyes = seated.eyes(query.as_seat)?;
    let viewer = seated.state().seated(query.as_seat.unwrap_or(seated.seat.id))?.viewer();
    let present = seated.book.table.state(viewer.gm);
    let at = query.at.unwrap_or(present.seq);
    require!(at <= present.seq, NotFound, "There is no entry #{at}. The log ends at #{}.", present.seq);
    let start = if at == present.seq { present.clone() } else { app.archive(present).await?.checkpoint(at, viewer) };
    let state = Cursor::after(&app, &start, at)
        .fold(start, move |state, seq, record| log::read(seq, &eyes(record)).map(|entry| state.apply(&entry)))
        .await?;
    Ok(app.archives.work(move || Json(state.view(viewer.seat, viewer.gm)).into_response()).await)
}

async fn history(State(app): State<Arc<App>>, seated: Seated, Query(query): Query<HistoryQuery>) -> Answer<Response> {
    let (archive, seat) = app.archive_for(&seated).await?;
    let (viewer, hindsight, seq) = (seat.viewer(), archive.hindsight().clone(), archive.seq());
    let found = app.archives.work(move || archive.search(viewer, &query)).await?;
    let records = app.log(seated.state().table).pick(&found.seqs).await?;
    let page = move || {
        let row = |(&seq, record)| Ok(hindsight.row(log::read(seq, record)?, viewer));
        let rows = found.seqs.iter().zip(&records).map(row).collect::<Decided<_>>()?;
        Ok(Json(HistoryPage { rows, more: found.more, seq }).into_response())
    };
    app.archives.work(page).await
}

async fn stats(State(app): State<Arc<App>>, seated: Seated, Query(query): Query<StatsQuery>) -> Answer<Response> {
    let (archive, seat) = app.archive_for(&seated).await?;
    app.archives.work(move || Ok(Json(archive.statistics(seat.viewer(), &query)?).into_response())).await
}

async fn sessions(State(app): State<Arc<App>>, seated: Seated) -> Answer<Json<SessionList>> {
    Ok(Json(app.archive(seated.state()).await?.sessions()))
}

async fn recap(State(app): State<Arc<App>>, seated: Seated, Query(query): Query<RecapQuery>) -> Answer<Json<Recap>> {
    let (archive, seat) = app.archive_for(&seated).await?;
    Ok(Json(app.recap(archive, seat.viewer(), query.session).await?))
}

impl App {
    /// Of a session, by default the latest, from [`App::archive`].
    pub async fn recap(self: &Arc<Self>, archive: Shared, viewer: Viewer, session: Option<u32>) -> Decided<Recap> {
        let recapper = self.archives.work(move || archive.recap(viewer, session)).await?;
        let recapper = Cursor::after(self, recapper.state(), recapper.last_seq())
            .fold(recapper, move |recapper, seq, record| {
                log::read(seq, &record.seen_by(viewer)).map(|entry| recapper.push(&entry))
            })
            .await?;
        Ok(self.archives.work(|| recapper.finish()).await)
    }
}
