//! A copy of whole tables, secrets and links included, that any store can take back.
//!
//! It is JSON Lines: a header, then for each table a line that names it and a line for each of its entries,
//! and last a checksum, since the hash chain does not cover the private parts. The table secret is left out: a restore
//! makes a new one, so a backup never tells anyone the dice to come.

use std::{io, mem, sync::Arc};

use axum::body::{Body, Bytes};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rollbook_protocol::{
    api::Listed,
    ids::{Hash, Seq, TableId},
    ledger::{Record, TableSecret, genesis},
    limits,
    refusal::{Code, Decided, Refusal},
    require,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt},
    sync::mpsc,
};
use tokio_util::io::StreamReader;

use crate::{
    app::App,
    book::Book,
    live::{Errand, Message, Purpose},
    log::{self, Kept, Private, take_turns},
    store::{Head, Stored},
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    RollbookBackup {
        format: u32,
    },
    Table(TableId),
    Entry {
        hash: Hash,
        #[serde(borrow)]
        open: &'a RawValue,
        #[serde(default, borrow, skip_serializing_if = "Option::is_none")]
        secret: Option<&'a RawValue>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        private: Option<Box<Private>>,
    },
    /// Of every line before it, without their line ends.
    Checksum(Hash),
}

#[derive(Default)]
struct Writer {
    chunk: Vec<u8>,
    sum: Sha256,
}

impl Writer {
    fn line(&mut self, line: &Line) {
        let start = self.chunk.len();
        serde_json::to_writer(&mut self.chunk, line).expect("plain fields encode");
        self.sum.update(&self.chunk[start..]);
        self.chunk.push(b'\n');
    }

    fn entry(&mut self, seq: Seq, Kept { record, private }: Kept) -> Decided<()> {
        let raw = |part| serde_json::from_str::<&RawValue>(part).map_err(|_| log::damaged(seq, "it is not JSON"));
        let (open, secret) = (raw(&record.open)?, record.secret.as_deref().map(raw).transpose()?);
        let private = private.map(|private| Box::new(Private { secret: None, ..*private }));
        self.line(&Line::Entry { hash: record.hash, open, secret, private });
        Ok(())
    }
}

/// Each table up to the head given for it. A failure breaks the stream off, so the copy never gets its checksum.
pub fn write(app: Arc<App>, tables: Vec<(TableId, Head)>) -> impl Stream<Item = Decided<Bytes>> {
    let (chunks, mut ready) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut writer = Writer::default();
        writer.line(&Line::RollbookBackup { format: FORMAT });
        for (table, head) in tables {
            if let Err(refusal) = write_table(&app, table, head, &mut writer, &chunks).await {
                tracing::error!(%table, "a backup broke off: {refusal}");
                return drop(chunks.send(Err(refusal)).await);
            }
        }
        writer.line(&Line::Checksum(Hash(writer.sum.clone().finalize().into())));
        let _ = chunks.send(Ok(writer.chunk.into())).await;
    });
    stream::poll_fn(move |context| ready.poll_recv(context)).fuse()
}

async fn write_table(
    app: &App,
    table: TableId,
    head: Head,
    writer: &mut Writer,
    chunks: &mpsc::Sender<Decided<Bytes>>,
) -> Decided<()> {
    writer.line(&Line::Table(table));
    let (log, mut seq, mut hash) = (app.log(table), 0, genesis(table));
    while seq < head.seq {
        for kept in log.kept(seq, head.seq).await? {
            (seq, hash) = (seq + 1, kept.record.hash_after(hash));
            if hash != kept.record.hash {
                return Err(log::damaged(seq, "its hash is wrong"));
            }
            writer.entry(seq, kept)?;
            take_turns(seq).await;
        }
        let taken = chunks.send(Ok(mem::take(&mut writer.chunk).into())).await.is_ok();
        require!(taken, TryAgain, "The client stopped reading.");
    }
    Ok(())
}

#[derive(Default)]
struct Reader {
    begun: bool,
    ended: bool,
    sum: Sha256,
    tables: Vec<(Book, Vec<Stored>)>,
}

impl Reader {
    /// Replays each entry, so that what is restored is sure to load.
    fn line(&mut self, text: &str) -> Result<(), String> {
        let line = serde_json::from_str(text);
        match (line, self.begun, self.ended) {
            (Ok(Line::RollbookBackup { format: FORMAT }), false, _) => self.begun = true,
            (Ok(Line::RollbookBackup { format }), false, _) => {
                return Err(format!("it is in format {format}, and this server reads {FORMAT}; upgrade the server"));
            }
            (_, false, _) => {
                return Err("this is not a backup; `rollbook backup` makes one, and an export is not one".into());
            }
            (_, _, true) | (Ok(Line::RollbookBackup { .. }), ..) => return Err("two files have been joined".into()),
            (Err(error), ..) => return Err(format!("it is cut short or changed, at column {}", error.column())),
            (Ok(Line::Table(table)), ..) => self.tables.push((Book::new(table), Vec::new())),
            (Ok(Line::Entry { hash, open, secret, private }), ..) => {
                let (book, log) = self.tables.last_mut().ok_or("this entry belongs to no table")?;
                let record = Record::new(hash, open.get().into(), secret.map(|secret| secret.get().into()));
                let (kept, seq) = (Kept { record, private }, log.len() + 1);
                book.replay(&kept).map_err(|_| format!("entry {seq} of its table is changed or out of place"))?;
                log.push(kept.encode());
            }
            (Ok(Line::Checksum(sum)), ..) if sum.0[..] == self.sum.clone().finalize()[..] => self.ended = true,
            (Ok(Line::Checksum(_)), ..) => return Err("the checksum is wrong, so some line was changed or lost".into()),
        }
        self.sum.update(text);
        Ok(())
    }
}

async fn read(body: Body) -> Decided<Vec<(Book, Vec<Stored>)>> {
    let bytes = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    let mut lines = bytes.take(limits::RESTORE_BYTES as u64).lines();
    let (mut reader, mut number) = (Reader::default(), 0);
    let mut outcome = Ok(());
    while outcome.is_ok() {
        number += 1;
        outcome = match lines.next_line().await {
            Ok(None) if reader.ended => return Ok(reader.tables),
            Ok(None) => Err("the file ends before its checksum, so it was cut short".into()),
            Ok(Some(line)) => match line.trim_start_matches('\u{feff}').trim() {
                "" => Ok(()),
                line => reader.line(line),
            },
            Err(error) => Err(error.to_string()),
        };
        take_turns(number).await;
    }
    // A client that is still sending would not see the refusal.
    let _ = tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await;
    let most = limits::RESTORE_BYTES >> 20;
    require!(lines.get_ref().limit() > 0, OverLimit, "A restore takes {most} MiB. Back up and restore table by table.");
    Err(Code::BadValue.because(format!("Nothing was restored. Line {number}: {}.", outcome.unwrap_err())))
}

/// Checks the whole file, and then stores all of it or none.
pub async fn restore(app: &Arc<App>, body: Body, replace: bool) -> Result<Vec<Listed>, Refusal> {
    let (mut logs, mut listed) = (Vec::new(), Vec::new());
    for (book, mut log) in read(body).await? {
        let (table, name) = (book.whole().table, book.whole().settings.name.clone());
        require!(
            replace || app.store.head(table).await? == Head::default(),
            AlreadyDone,
            "Nothing was restored: “{name}” is here already. Ask to replace it, if you mean to lose what it has gained since."
        );
        let private = Private { secret: Some(TableSecret(app.world.random())), ..Private::default() };
        let (kept, entry) = Errand { purpose: Purpose::Restore, private }.decide(&book, app.world.now())?;
        log.push(kept.encode());
        logs.push((table, log));
        listed.push(Listed { table, name, entries: entry.open.seq, last_entry_at: entry.open.at });
    }
    app.store.replace(logs).await?;
    for Listed { table, name, .. } in &listed {
        app.tables.tell(*table, Message::Poke);
        if app.log(*table).name().await.is_ok_and(|first| first != *name) {
            app.log(*table).note_name(name).await;
        }
        tracing::info!(%table, "restored a table");
    }
    Ok(listed)
}
