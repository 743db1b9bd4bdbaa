//! Which entries a webhook is told of. Only open parts are ever read.

use std::sync::Arc;

use rollbook_protocol::{
    ids::Seq,
    ledger::{Entry, Viewer},
    refusal::Decided,
    table::{Event, Posts, State, TableEvent},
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
        news.extend(recap(app, state, &entry).await?);
        if is_news(&entry, posts) || takes_back_news(&entry, posts, &log).await? {
            news.push(entry.sentence());
        }
        if news.iter().map(String::len).sum::<usize>() >= NEWS_BYTES {
            break;
        }
    }
    Ok((news, reached))
}

/// Of the session that `entry` ends or, if the GM never ended it, the one that `entry` begins a successor to.
async fn recap(app: &Arc<App>, state: &State, entry: &Entry) -> Decided<Option<String>> {
    let (number, ended_now) = match (&*entry.open.event, state.session()) {
        (Event::Table(TableEvent::SessionEnded { number, .. }), _) => (*number, true),
        (_, Some(latest)) if latest.first_seq == entry.open.seq && latest.number > 1 => (latest.number - 1, false),
        _ => return Ok(None),
    };
    let recap = app.recap(app.archive(state).await?, Viewer::ANYONE, Some(number)).await?;
    Ok((ended_now || !recap.session.session.ended).then_some(recap.text))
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
