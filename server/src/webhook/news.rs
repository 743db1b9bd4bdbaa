//! Which entries a webhook is told of. Only open parts are ever read.

use std::sync::Arc;

use rollbook_protocol::{
    ids::Seq,
    ledger::{Entry, Viewer},
    refusal::Decided,
    table::{Event, Posts, TableEvent},
};

use crate::{
    app::App,
    book::Book,
    log::{self, Log},
};

/// About one message's worth, so that little is posted twice after a crash.
const NEWS_BYTES: usize = 1_500;
const ENTRIES_PER_READ: Seq = 200;

/// Some of what has happened after entry `after`, and the entry that it reaches.
pub async fn gather(app: &Arc<App>, book: &Book, after: Seq) -> Decided<(Vec<String>, Seq)> {
    let state = book.table.state(false);
    let (log, posts) = (app.log(state.table), state.webhook.unwrap_or(Posts::Outcomes));
    let (mut news, mut reached) = (Vec::new(), after);
    for record in log.records(after, state.seq.min(after + ENTRIES_PER_READ)).await? {
        reached += 1;
        let entry = log::read(reached, &record.seen_by(Viewer::ANYONE))?;
        if is_news(&entry, posts) || takes_back_news(&entry, posts, &log).await? {
            news.push(entry.sentence());
        }
        if news.iter().map(String::len).sum::<usize>() >= NEWS_BYTES {
            break;
        }
    }
    Ok((news, reached))
}

fn is_news(entry: &Entry, posts: Posts) -> bool {
    match &*entry.open.event {
        Event::Task(event) => posts == Posts::Rolls || event.ends(),
        Event::Table(TableEvent::DiceRolled(_) | TableEvent::Revealed { .. }) => posts == Posts::Rolls,
        Event::Table(TableEvent::WebhookSet { .. } | TableEvent::SessionStarted { .. }) => true,
        Event::Table(_) => false,
    }
}

async fn takes_back_news(entry: &Entry, posts: Posts, log: &Log) -> Decided<bool> {
    let Event::Table(TableEvent::Undone { target, .. }) = &*entry.open.event else { return Ok(false) };
    Ok(is_news(&log.entry(*target).await?, posts))
}
