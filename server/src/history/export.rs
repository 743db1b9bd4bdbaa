//! Exports, sent as they are made.

use std::{io, mem, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::stream;
use rollbook_protocol::{
    history::{Document, ExportQuery, Format, Hindsight},
    ids::Seq,
    ledger::{Header, Record},
    limits,
    refusal::Decided,
    table,
};
use tokio::sync::mpsc;

use super::cursor::Cursor;
use crate::{
    app::App,
    http::{caller::Seated, failure::Answer},
    log,
};

/// A client that stops reading gives up its place after this long.
const PATIENCE: Duration = Duration::from_secs(limits::SILENCE_SECONDS);

struct Export {
    header: Header,
    /// Absent for JSON Lines, which needs no archive.
    document: Option<(Document, Hindsight)>,
    unsent: Vec<u8>,
}

impl Export {
    async fn begin(app: &Arc<App>, seated: &Seated, format: Format) -> Decided<Self> {
        let mut unsent = Vec::new();
        if format == Format::Jsonl {
            let header = Header::new(seated.state(), &seated.seat);
            header.write_line(&mut unsent);
            return Ok(Self { header, document: None, unsent });
        }
        let (archive, seat) = app.archive_for(seated).await?;
        let header = Header::new(archive.state(), &seat);
        let document = Document::begin(format, header.clone(), archive.sessions().sessions, &mut unsent);
        Ok(Self { header, document: document.zip(Some(archive.hindsight().clone())), unsent })
    }

    fn add(&mut self, seq: Seq, record: Record) -> Decided<()> {
        let viewer = self.header.viewer();
        match &mut self.document {
            Some((document, hindsight)) => {
                document.row(&hindsight.row(log::read(seq, &record)?, viewer), &mut self.unsent)
            }
            None => record.seen_by(viewer).write_line(seq, &mut self.unsent),
        }
        Ok(())
    }

    /// Sends each piece, then `None` to say that there was no other.
    async fn send(mut self, app: Arc<App>, pieces: mpsc::Sender<Option<Vec<u8>>>) -> anyhow::Result<()> {
        let mut cursor = Cursor::after(&app, &table::State::new(self.header.table), self.header.seq);
        while !cursor.is_done() {
            (self, _) = cursor.step(self, Self::add).await?;
            if let Some((document, _)) = self.document.as_ref().filter(|_| cursor.is_done()) {
                document.end(&mut self.unsent);
            }
            pieces.send_timeout(Some(mem::take(&mut self.unsent)), PATIENCE).await?;
        }
        Ok(pieces.send_timeout(None, PATIENCE).await?)
    }
}

pub async fn export(
    State(app): State<Arc<App>>,
    seated: Seated,
    Query(ExportQuery { format }): Query<ExportQuery>,
) -> Answer<Response> {
    let place = app.begin_export(seated.state().table)?;
    let export = Export::begin(&app, &seated, format).await?;
    let headers = [
        (header::CONTENT_TYPE, format.content_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", export.header.file_name(format))),
    ];
    let (sender, mut pieces) = mpsc::channel(1);
    tokio::spawn(async move {
        if let Err(error) = export.send(app, sender).await {
            tracing::debug!(%error, "an export broke off");
        }
        drop(place);
    });
    // An error breaks the connection, so that no client takes part of an export for the whole.
    let next =
        |piece: Option<Option<Vec<u8>>>| piece.ok_or_else(|| io::Error::other("the export broke off")).transpose();
    let body = stream::poll_fn(move |context| pieces.poll_recv(context).map(next));
    Ok((headers, Body::from_stream(body)).into_response())
}
